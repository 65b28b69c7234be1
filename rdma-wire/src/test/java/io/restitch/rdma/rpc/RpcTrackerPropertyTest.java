package io.restitch.rdma.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.rpc.Connection.End;
import io.restitch.rdma.rpc.Observer.MessageId;
import io.restitch.rdma.rpc.Observer.Seen;
import io.restitch.sequencing.FaultSchedule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/**
 * Generated exchanges go through the writers, a fault schedule and the trackers. Up to four
 * connections of two hosts use equal XIDs and R_Keys, with three exchanges under way on each.
 */
class RpcTrackerPropertyTest {
  private static final int DEPTH = 3;
  private static final int FIRST_XID = 0x4000_0000;

  /** What memory a caller offers. */
  enum Memory {
    /** The same R_Keys again, at addresses that hold the XID. */
    NAMED_BY_XID,
    FRESH,
    REUSED
  }

  /** What a capture lacks, besides order. */
  enum Damage {
    LOSS,
    LATE_START,
    CLIENTS_ONLY,
    SERVER_ONLY,
    SNAP_LENGTH
  }

  @Property(tries = 100, seed = "8166", edgeCases = EdgeCasesMode.NONE)
  void everyMessageComesBackOnceAndWhole(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 4) int connections,
      @ForAll Memory memory,
      @ForAll boolean announced,
      @ForAll @IntRange(min = 1, max = 300) int maxDelay) {
    var run = new Run(seed, connections, memory, announced);
    run.observer.see(run.warmUp());
    run.observer.see(faults(seed, maxDelay).build().apply(run.traffic(12)));
    int beforeTheEnd = run.observer.messages.size();
    run.observer.finish();

    assertThat(run.observer.incomplete).isEmpty();
    assertThat(run.observer.others).isEmpty();
    assertThat(run.observer.messages).hasSize(2 * run.exchanges.size()).hasSize(beforeTheEnd);
    for (Exchange exchange : run.exchanges) {
      assertThat(run.only(exchange.caller, exchange, true).bytes())
          .isEqualTo(exchange.call.whole());
      Seen reply = run.only(exchange.responder, exchange, false);
      assertThat(reply.bytes()).isEqualTo(exchange.reply.whole());
      assertThat(reply.paired()).isTrue();
    }
    assertThat(run.observer.tracker.counters().unclaimed()).isZero();
    assertThat(run.observer.tracker.heldBytes()).isZero();
  }

  @Property(tries = 300, seed = "8267", edgeCases = EdgeCasesMode.NONE)
  void aDamagedCaptureYieldsNoWrongByteAndAllThatItHolds(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 4) int connections,
      @ForAll Memory memory,
      @ForAll Damage damage,
      @ForAll @IntRange(min = 1, max = 60) int maxDelay) {
    // With no responses in sight, only a known MTU says that the PSNs after a READ are no gap.
    boolean announced = memory != Memory.NAMED_BY_XID && damage == Damage.SERVER_ONLY;
    var run = new Run(seed, connections, memory, announced);
    run.callsBack = damage != Damage.SNAP_LENGTH;
    List<byte[]> start = run.warmUp();
    List<byte[]> rest = run.traffic(12);
    var faults = faults(seed, maxDelay);
    switch (damage) {
      case LOSS -> {
        faults.loss(0.01).bursts(0.005, 1 + maxDelay / 2);
        faults.reordering(maxDelay % 2 == 0 ? 0.1 : 0, maxDelay);
      }
      case LATE_START -> {
        start.clear();
        rest.subList(0, run.random.nextInt(rest.size() / 2)).clear();
      }
      case CLIENTS_ONLY, SERVER_ONLY -> {
        start.removeIf(packet -> isFromServer(packet) == (damage == Damage.CLIENTS_ONLY));
        rest.removeIf(packet -> isFromServer(packet) == (damage == Damage.CLIENTS_ONLY));
      }
      case SNAP_LENGTH -> run.observer.snapLength = 60 + run.random.nextInt(260);
    }
    start.addAll(faults.build().apply(rest));
    run.observer.see(start).finish();

    Set<byte[]> captured = Collections.newSetFromMap(new IdentityHashMap<>());
    captured.addAll(start);
    for (Exchange exchange : run.exchanges) {
      boolean hasCall = captured.containsAll(exchange.callSend);
      boolean hasReply = captured.containsAll(exchange.replySend);
      boolean wholeCall = hasCall && captured.containsAll(exchange.callData);
      boolean wholeReply = hasReply && captured.containsAll(exchange.replyData);
      // Where memory may be another exchange's, a gap leaves room for doubt.
      boolean provable =
          memory == Memory.NAMED_BY_XID
              || damage == Damage.SERVER_ONLY
              || (hasCall && hasReply && damage == Damage.LATE_START)
              || (hasCall && hasReply && memory == Memory.FRESH && maxDelay % 2 != 0);
      Seen call = run.check(exchange, true, hasCall, wholeCall, provable, damage);
      Seen reply = run.check(exchange, false, hasReply, wholeReply, provable, damage);
      if (call != null && reply != null && reply.paired() && damage != Damage.SNAP_LENGTH) {
        assertThat(reply.loose()).isEmpty();
      }
    }
    assertThat(run.observer.tracker.heldBytes()).isZero();
  }

  @Property(tries = 40, seed = "8167", edgeCases = EdgeCasesMode.NONE)
  void callsSentAgainOnANewConnectionAreAnsweredThere(
      @ForAll long seed,
      @ForAll boolean announced,
      @ForAll @IntRange(min = 1, max = 60) int delay) {
    var old = new Run(seed, 1, Memory.REUSED, announced);
    old.observer.see(old.warmUp());
    List<byte[]> broken = old.traffic(6);
    broken.subList(old.random.nextInt(broken.size()), broken.size()).clear();
    var again = new Connection(0, 30);
    if (announced) {
      again.announce(old.observer.transport);
    }
    var exchanges = new ArrayList<Exchange>();
    for (int n = 9; n < 15; n++) { // the same XIDs and R_Keys
      var exchange =
          new Exchange(again.client, again.server, FIRST_XID + n, 100 * (n % DEPTH), seed + n);
      exchanges.add(exchange);
      while (!exchange.isDone()) {
        broken.addAll(exchange.next());
      }
      if (n == 9) { // the first exchange shows the new connection's PSNs
        old.observer.see(broken);
        broken.clear();
      }
    }
    old.observer.see(faults(seed, delay).build().apply(broken)).finish();

    for (Exchange exchange : exchanges) {
      assertThat(old.only(again.client, exchange, true).bytes()).isEqualTo(exchange.call.whole());
      Seen reply = old.only(again.server, exchange, false);
      assertThat(reply.bytes()).isEqualTo(exchange.reply.whole());
      assertThat(reply.paired()).isTrue();
    }
  }

  private static FaultSchedule.Builder faults(long seed, int maxDelay) {
    return FaultSchedule.builder(seed).reordering(0.1, maxDelay).duplication(0.05);
  }

  private static boolean isFromServer(byte[] packet) {
    return packet[12] == (byte) 0xC0; // the first byte of the IPv4 source
  }

  private static final class Run {
    final Observer observer = new Observer(settings -> settings.binding(Exchange.BINDING));
    final List<Exchange> exchanges = new ArrayList<>();
    final Random random;
    private final List<Connection> connections = new ArrayList<>();
    private final Memory memory;
    boolean callsBack = true;
    private int nextXid;

    Run(long seed, int connectionCount, Memory memory, boolean announced) {
      random = new Random(seed);
      this.memory = memory;
      for (int i = 0; i < connectionCount; i++) {
        connections.add(new Connection(i % 2, 17 + i / 2));
        if (announced) {
          connections.getLast().announce(observer.transport);
        }
      }
    }

    /** Returns enough exchanges to show whether each connection reuses its memory. */
    List<byte[]> warmUp() {
      return traffic(9);
    }

    /** Returns the packets of more exchanges on each connection, one in eight a callback. */
    List<byte[]> traffic(int count) {
      var lanes = new ArrayList<List<Exchange>>();
      for (Connection connection : connections) {
        for (int lane = 0; lane < DEPTH; lane++) {
          lanes.add(new ArrayList<>());
          for (int xid = nextXid + lane; xid < nextXid + count; xid += DEPTH) {
            lanes.getLast().add(exchange(connection, xid, memory == Memory.FRESH ? xid : lane));
          }
        }
      }
      nextXid += count;
      var packets = new ArrayList<byte[]>();
      while (!lanes.isEmpty()) {
        List<Exchange> lane = lanes.get(random.nextInt(lanes.size()));
        packets.addAll(lane.getFirst().next());
        lane.removeIf(Exchange::isDone);
        lanes.removeIf(List::isEmpty);
      }
      return packets;
    }

    Seen only(End from, Exchange exchange, boolean isCall) {
      List<Seen> found = find(key(from, exchange, isCall));
      assertThat(found).hasSize(1);
      return found.getFirst();
    }

    /** Checks what became of one message, and returns it if it was delivered. */
    Seen check(
        Exchange exchange,
        boolean isCall,
        boolean sent,
        boolean whole,
        boolean provable,
        Damage damage) {
      MessageId key = key(isCall ? exchange.caller : exchange.responder, exchange, isCall);
      XdrBytes expected = isCall ? exchange.call : exchange.reply;
      List<Seen> found = find(key);
      int outcomes = found.size() + Collections.frequency(observer.incompleteKeys, key);
      if (damage == Damage.SNAP_LENGTH) { // a header that is cut cannot be read
        assertThat(outcomes).as("%s", key).isLessThanOrEqualTo(1);
        assertThat(observer.incomplete).allMatch(line -> line.contains("SNAP_LENGTH"));
      } else {
        assertThat(outcomes).as("%s", key).isEqualTo(sent ? 1 : 0);
        if (!whole || provable) {
          assertThat(found).as("%s %s", key, observer.incomplete).hasSize(whole ? 1 : 0);
        }
      }
      found.forEach(seen -> checkBytes(seen, expected, damage == Damage.SNAP_LENGTH));
      return found.isEmpty() ? null : found.getFirst();
    }

    private static void checkBytes(Seen seen, XdrBytes expected, boolean mayBeCut) {
      assertThat(seen.wireLength()).isEqualTo(expected.whole().length);
      assertThat(mayBeCut || !seen.cut()).isTrue();
      checkStart(
          seen.bytes(), seen.loose().isEmpty() ? expected.whole() : expected.reduced(), seen);
      for (int i = 0; i < seen.loose().size(); i++) {
        checkStart(seen.loose().get(i), expected.chunks.get(i).data(), seen);
      }
    }

    private static void checkStart(byte[] bytes, byte[] expected, Seen seen) {
      assertThat(bytes)
          .as("%s", seen.key())
          .isEqualTo(seen.cut() ? Arrays.copyOf(expected, bytes.length) : expected);
    }

    private Exchange exchange(Connection connection, int number, int keys) {
      boolean back = callsBack && number % 8 == 7;
      End caller = back ? connection.server : connection.client;
      End responder = back ? connection.client : connection.server;
      // A callback has the XID of a call that is under way in the other direction.
      int xid = FIRST_XID + (back ? number - 1 : number);
      long address = memory == Memory.NAMED_BY_XID ? (long) xid << 32 : 0;
      var exchange = new Exchange(caller, responder, xid, 100 * keys, address, random.nextLong());
      exchanges.add(exchange);
      return exchange;
    }

    private List<Seen> find(MessageId key) {
      return observer.messages.stream().filter(seen -> seen.key().equals(key)).toList();
    }

    private static MessageId key(End from, Exchange exchange, boolean isCall) {
      return new MessageId(from.host, from.other, from.destQp, exchange.call.xid, isCall);
    }
  }
}
