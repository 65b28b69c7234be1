package io.restitch.rdma.ud;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.MemoryNetwork;
import io.restitch.rdma.ud.UdEndpoint.Result;
import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Allocation;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Two real interfaces. The model is a counter: message n of a connection must be the n-th out. */
class ExchangeTest {
  @Test
  void aMillionMessagesCrossALossyLinkOnceEachAndInOrder() {
    var pair = new Pair(network(1, 0.1).build(), 1024);
    pair.a.connect(pair.b);
    pair.run(1_000_000, 0);

    assertThat(pair.b.streams.getFirst().received).isEqualTo(1_000_000);
    assertThat(pair.network.lost()).isGreaterThan(100_000);
    assertThat(pair.b.ud.dropped(UdDrop.DUPLICATE)).isGreaterThan(100_000);
    assertThat(pair.a.ud.keptPackets() + pair.b.ud.keptPackets()).isZero();
  }

  @Property(seed = "3", tries = 150)
  void everyConnectionDeliversBothWays(
      @ForAll long seed,
      @ForAll @IntRange(max = 25) int lossPercent,
      @ForAll @IntRange(max = 8) int holdWindow,
      @ForAll @IntRange(min = 1, max = 40) int queueDepth,
      @ForAll @IntRange(min = 1, max = 5) int connectsFromA,
      @ForAll @IntRange(max = 5) int connectsFromB) {
    var pair =
        new Pair(network(seed, lossPercent / 100.0).queueDepth(queueDepth).build(), holdWindow);
    for (int i = 0; i < connectsFromA; i++) {
      pair.a.connect(pair.b);
    }
    for (int i = 0; i < connectsFromB; i++) {
      pair.b.connect(pair.a);
    }
    pair.run(100, 60);

    int connections = Math.max(connectsFromA, connectsFromB);
    assertThat(pair.a.streams).hasSize(connections).allMatch(stream -> stream.received == 60);
    assertThat(pair.b.streams).hasSize(connections).allMatch(stream -> stream.received == 100);
    assertThat(pair.a.ud.keptPackets() + pair.b.ud.keptPackets()).isZero();
  }

  @Test
  void peersThatUseUpTheHoldingMemoryStopNoOtherConnection() {
    var pair = new Pair(network(3, 0.1).build(), 1024);
    Link hoarder = pair.network.attach();
    while (pair.b.ud.dropped(UdDrop.HOLD_LIMIT) == 0) {
      UdEndpoint victim = pair.b.ud.createEndpoint();
      victim.connectTo(hoarder.address(), 1);
      for (int psn = 2; psn <= 1024; psn++) {
        hoarder.send(
            pair.b.link.address(), Packets.segment(Packets.message(victim.id(), psn, 0, 0)), 0, 9);
        pair.b.ud.poll(0);
        hoarder.poll((_, _, _, _) -> {}, 64);
      }
    }
    assertThat(pair.b.ud.keptPackets()).isEqualTo((16 << 20) / 256);
    hoarder.close();
    pair.a.connect(pair.b);
    pair.run(2000, 2000);

    assertThat(pair.b.streams.getFirst().received).isEqualTo(2000);
  }

  @Property(seed = "4", tries = 1000)
  void aPeerThatSendsDamagedPacketsBreaksNothing(@ForAll long seed) throws IOException {
    var random = new Random(seed);
    byte[] input = UdInterfaceFuzz.seeds().get(random.nextInt(3));
    for (int changes = random.nextInt(12); changes > 0; changes--) {
      input[random.nextInt(input.length)] ^= (byte) (1 << random.nextInt(8));
    }
    UdInterfaceFuzz.fuzzerTestOneInput(input);
  }

  @Test
  void makesNoGarbageOnceWarm() {
    var pair = new Pair(network(2, 0.1).build(), 1024);
    pair.a.connect(pair.b);
    int[] total = {20_000};
    pair.run(total[0], total[0]);

    assertThat(Allocation.onceWarm(() -> pair.run(total[0] += 2000, total[0]))).isZero();
  }

  private static MemoryNetwork.Builder network(long seed, double loss) {
    var faults = FaultSchedule.builder(seed).loss(loss).reordering(0.1, 8).duplication(0.1);
    return MemoryNetwork.builder().mtu(256).faults(faults.build());
  }

  private static int lengthOf(int number) {
    return 8 + number % 100;
  }

  private static final class Stream {
    final UdEndpoint endpoint;
    int sent;
    int received;

    Stream(UdEndpoint endpoint) {
      this.endpoint = endpoint;
    }
  }

  private static final class Side {
    final Link link;
    final UdInterface ud;
    final List<Stream> streams = new ArrayList<>();
    final IdentityHashMap<UdEndpoint, Stream> byEndpoint = new IdentityHashMap<>();
    final MemorySegment payload = MemorySegment.ofArray(new byte[128]);

    Side(Link link, int holdWindow) {
      this.link = link;
      ud =
          UdInterface.builder(link)
              .holdWindow(holdWindow)
              .peerTimeoutNs(3_600_000 * Rig.MS)
              .onAccept(this::add)
              .onMessage(9, this::check)
              .build();
    }

    void connect(Side other) {
      add(ud.connect(other.link.address()));
    }

    void add(UdEndpoint endpoint) {
      streams.add(new Stream(endpoint));
      byEndpoint.put(endpoint, streams.getLast());
    }

    void check(UdEndpoint from, MemorySegment buffer, long offset, int length) {
      int number = byEndpoint.get(from).received++;
      if (length != lengthOf(number)
          || buffer.get(JAVA_INT_UNALIGNED, offset) != number
          || buffer.get(JAVA_INT_UNALIGNED, offset + length - 4) != from.peerId()) {
        throw new AssertionError("wrong message " + number + " on " + from);
      }
    }

    /** Sends what fits, and tells whether all {@code count} are acknowledged on every stream. */
    boolean send(int count) {
      boolean done = true;
      for (int i = 0; i < streams.size(); i++) {
        Stream stream = streams.get(i);
        while (stream.sent < count && sendNext(stream)) {
          stream.sent++;
        }
        assertOpen(stream.endpoint);
        done &= stream.sent == count && stream.endpoint.flush() == Result.OK;
      }
      return done;
    }

    private boolean sendNext(Stream stream) {
      int length = lengthOf(stream.sent);
      payload.set(JAVA_INT_UNALIGNED, 0, stream.sent);
      payload.set(JAVA_INT_UNALIGNED, length - 4, stream.endpoint.id());
      return stream.endpoint.send(9, payload, 0, length) == Result.OK;
    }

    private static void assertOpen(UdEndpoint endpoint) {
      if (endpoint.state() == UdEndpoint.State.CLOSED) {
        throw new AssertionError("closed: " + endpoint);
      }
    }
  }

  private static final class Pair {
    final MemoryNetwork network;
    final Side a;
    final Side b;
    long nowNs;

    Pair(MemoryNetwork network, int holdWindow) {
      this.network = network;
      a = new Side(network.attach(), holdWindow);
      b = new Side(network.attach(), holdWindow);
    }

    /** Runs to the end. Whenever the network is quiet, time jumps to the interfaces' deadline. */
    void run(int fromA, int fromB) {
      for (long turn = 0; turn < 1000L * (fromA + fromB); turn++) {
        long sentBefore = network.sent();
        boolean doneA = a.send(fromA);
        if (b.send(fromB) && doneA) {
          return;
        }
        if (a.ud.poll(nowNs) + b.ud.poll(nowNs) == 0 && network.sent() == sentBefore) {
          nowNs = Math.max(nowNs, Math.min(a.ud.deadlineNs(), b.ud.deadlineNs()));
        }
      }
      throw new AssertionError("stalled: " + a.byEndpoint.keySet() + " " + b.byEndpoint.keySet());
    }
  }
}
