package io.restitch.rdma.verbs;

import io.restitch.rdma.interop.Program;
import io.restitch.rdma.interop.Testbed;
import io.restitch.testing.Allocation;
import java.util.function.Consumer;

/**
 * Prints what posting and polling cost, beside the same loops in C, for {@code bin/interop --cost}.
 * Each figure is the least of ten rounds.
 */
public final class Cost {
  private static final int DEPTH = 1024;
  private static final int BATCH = 16;
  private static final int ROUNDS = 10;

  private final ProtectionDomain domain;
  private final CompletionQueue completions;
  private final MemoryRegion region;
  private final String inC;

  private Cost(ProtectionDomain domain, CompletionQueue completions, MemoryRegion region) {
    this.domain = domain;
    this.completions = completions;
    this.region = region;
    Port port = domain.device().activePort();
    String gid = "" + port.preferredGid().index();
    inC = Program.run(Program.peer("verbs-cost"), domain.device().name(), "" + port.number(), gid);
  }

  public static void main(String[] args) {
    try (Device device = Testbed.open(0);
        ProtectionDomain domain = device.protectionDomain();
        CompletionQueue completions = device.completionQueue(2 * DEPTH);
        MemoryRegion region = domain.allocate(4096, Access.REMOTE_WRITE)) {
      Cost cost = new Cost(domain, completions, region);
      System.out.printf("%-28s %10s %10s %8s%n", device.name(), "ns, Java", "ns, C", "garbage");
      cost.measure("poll an empty queue", 500, queuePair -> cost.pollEmpty());
      cost.measure("post a receive", 500, cost::postReceives);
      cost.measure("write and poll", 30, queuePair -> cost.write(queuePair, 1));
      cost.measure("write and poll, 16 a batch", 30, queuePair -> cost.write(queuePair, BATCH));
    }
  }

  private void measure(String name, int warmUps, Consumer<QueuePair> work) {
    long leastNs = Long.MAX_VALUE;
    long garbage = Long.MAX_VALUE;
    for (int round = -warmUps; round < ROUNDS; round++) {
      try (QueuePair queuePair =
          domain.queuePair(QueuePair.Type.RC, completions).depth(DEPTH, DEPTH).build()) {
        queuePair.connect(Peer.at(queuePair.address()).ackTimeout(17, 7));
        long[] tookNs = new long[1];
        long bytes =
            Allocation.once(
                () -> {
                  long startNs = System.nanoTime();
                  work.accept(queuePair);
                  tookNs[0] = System.nanoTime() - startNs;
                });
        if (round >= 0) {
          leastNs = Math.min(leastNs, tookNs[0]);
          garbage = Math.min(garbage, bytes);
        }
      }
    }
    String peer = inC.lines().filter(line -> line.startsWith(name + ":")).findFirst().orElseThrow();
    String peerNs = peer.substring(name.length() + 2);
    System.out.printf("%-28s %10.1f %10s %6d B%n", name, (double) leastNs / DEPTH, peerNs, garbage);
  }

  private void pollEmpty() {
    for (int i = 0; i < DEPTH; i++) {
      if (completions.poll(Completion::orThrow, 32) != 0) {
        throw new AssertionError("a completion from nowhere");
      }
    }
  }

  private void postReceives(QueuePair queuePair) {
    for (int i = 0; i < DEPTH; i++) {
      queuePair.receives().receive(i, region, 0, 8).post();
    }
  }

  private void write(QueuePair queuePair, int batch) {
    SendQueue sends = queuePair.sends();
    for (int done = 0; done < DEPTH; done += batch) {
      for (int i = 1; i < batch; i++) {
        sends.write(i, region, 0, 8, region.address() + 64, region.rkey()).unsignaled();
      }
      sends.write(0, region, 0, 8, region.address() + 64, region.rkey()).post();
      while (completions.poll(Completion::orThrow, 32) == 0) {
        Thread.onSpinWait();
      }
    }
  }
}
