package io.restitch.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.restitch.rdma.dapl.DaplAddress;
import io.restitch.rdma.dapl.DaplAgreement;
import io.restitch.rdma.dapl.DaplSettings;
import io.restitch.rdma.dapl.ScmConnection;
import io.restitch.rdma.link.Address;
import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.Gid;
import io.restitch.rdma.verbs.Completion;
import io.restitch.rdma.verbs.CompletionQueue;
import io.restitch.rdma.verbs.Device;
import io.restitch.rdma.verbs.MemoryRegion;
import io.restitch.rdma.verbs.Peer;
import io.restitch.rdma.verbs.ProtectionDomain;
import io.restitch.rdma.verbs.QueuePair;
import io.restitch.rdma.verbs.VerbsException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.Arrays;

/**
 * Bounces a message between two RC queue pairs, which meet through DAPL's scm handshake on TCP.
 *
 * <pre>
 * bin/example PingPong server HOST PORT [DEVICE]
 * bin/example PingPong client HOST PORT [DEVICE]
 * </pre>
 */
public final class PingPong {
  private static final int ROUNDS = 1000;
  private static final int BYTES = 64;
  private static final long SPIN_NS = 100_000;
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private final CompletionQueue completions;
  private final MemoryRegion region; // The message to send, then the one received.
  private final QueuePair queuePair;

  private PingPong(CompletionQueue completions, MemoryRegion region, QueuePair queuePair) {
    this.completions = completions;
    this.region = region;
    this.queuePair = queuePair;
  }

  /** Runs one end. */
  public static void main(String[] args) {
    if (args.length < 3 || !args[0].matches("server|client") || !args[2].matches("\\d{1,5}")) {
      System.err.println("usage: PingPong server|client HOST PORT [DEVICE]");
      System.exit(2);
    }
    try (Device device = args.length > 3 ? Device.open(args[3]) : Device.open()) {
      var address = new InetSocketAddress(args[1], Integer.parseInt(args[2]));
      if (address.isUnresolved()) {
        throw new IOException("unknown host " + args[1]);
      }
      System.out.println(run(device, args[0].equals("server"), address));
    } catch (IOException | IllegalArgumentException | VerbsException e) {
      System.err.println("PingPong: " + e.getMessage());
      System.exit(1);
    }
  }

  static String run(Device device, boolean server, InetSocketAddress address) throws IOException {
    try (ProtectionDomain domain = device.protectionDomain();
        CompletionQueue completions = device.completionQueue(128);
        MemoryRegion region = domain.allocate(2 * BYTES);
        QueuePair queuePair =
            domain.queuePair(QueuePair.Type.RC, completions).inlineBytes(BYTES).build()) {
      var end = new PingPong(completions, region, queuePair);
      var settings = DaplSettings.of(queuePair.port().mtu());
      return server ? end.serve(address, settings) : end.ping(address, settings);
    }
  }

  private String serve(InetSocketAddress address, DaplSettings settings) throws IOException {
    try (var listener = ServerSocketChannel.open().bind(address);
        var scm = ScmConnection.over(listener.accept(), settings, TIMEOUT)) {
      connect(scm, scm.awaitRequest().orElseThrow());
      scm.accept(local(), Bytes.EMPTY).orElseThrow();
      for (int round = 0; round < ROUNDS; round++) {
        send(receive());
      }
      scm.awaitDisconnect(TIMEOUT); // The last answer may still have to be sent again.
      return "answered " + ROUNDS + " pings";
    }
  }

  private String ping(InetSocketAddress address, DaplSettings settings) throws IOException {
    try (var scm = ScmConnection.connect(address, settings, TIMEOUT)) {
      DaplAgreement agreed = scm.request(local(), Bytes.EMPTY).orElseThrow();
      connect(scm, agreed);
      scm.confirm().orElseThrow();
      long[] timesNs = new long[ROUNDS];
      for (int round = 0; round < ROUNDS; round++) {
        long startNs = System.nanoTime();
        send(round);
        if (receive() != round) {
          throw new IOException("ping " + round + " came back changed");
        }
        timesNs[round] = System.nanoTime() - startNs;
      }
      Arrays.sort(timesNs);
      return "%d round trips of %d bytes at MTU %d, median %.1f us"
          .formatted(ROUNDS, BYTES, agreed.mtuBytes(), timesNs[ROUNDS / 2] / 1e3);
    }
  }

  private DaplAddress local() {
    Address own = queuePair.address();
    return DaplAddress.rc(own.lid(), new Gid(own.gidHigh(), own.gidLow()), own.qp());
  }

  private void connect(ScmConnection scm, DaplAgreement agreed) {
    DaplAddress peer = scm.peer().orElseThrow().source();
    queuePair.receives().receive(0, region, BYTES, BYTES).post();
    queuePair.connect(
        Peer.at(
                new Address()
                    .lid(peer.lid())
                    .gid(peer.gid().high(), peer.gid().low())
                    .qp(peer.qp()))
            .mtu(agreed.mtuBytes())
            .psns(ScmConnection.FIRST_PSN, ScmConnection.FIRST_PSN));
  }

  private void send(long number) {
    region.memory().set(JAVA_LONG, 0, number);
    queuePair.sends().send(0, region, 0, BYTES).unsignaled().post();
  }

  private long receive() throws IOException {
    // Spin while an answer is likely, and then sleep: the peer may need this core.
    long sleepAtNs = System.nanoTime() + SPIN_NS;
    while (completions.poll(Completion::orThrow, 1) == 0) {
      if (System.nanoTime() - sleepAtNs > 0 && !completions.await(TIMEOUT)) {
        throw new IOException("the peer has gone quiet");
      }
    }
    long number = region.memory().get(JAVA_LONG, BYTES);
    queuePair.receives().receive(0, region, BYTES, BYTES).post();
    return number;
  }
}
