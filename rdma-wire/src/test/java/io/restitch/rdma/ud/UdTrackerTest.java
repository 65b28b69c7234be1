package io.restitch.rdma.ud;

import static io.restitch.rdma.ud.Packets.crep;
import static io.restitch.rdma.ud.Packets.creq;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketSink;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Allocation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class UdTrackerTest {
  private final Tap tap = new Tap(16);

  @Property(seed = "5", tries = 60)
  void yieldsWhatASetWouldFromAnyStart(
      @ForAll long seed, @ForAll @IntRange(min = 64_000, max = 66_000) int first) {
    assertYieldsEachOnce(seed, first, 1000);
  }

  @Test
  void followsAStreamThroughSeveralWraps() {
    assertYieldsEachOnce(1, 1, 140_000);
  }

  @Test
  void reportsWhatNeverCameButNotAPutOrABareAck() {
    tap.out(message(1, 65534)).out(Packets.put(1, 65535, 0, new byte[0])).out(message(1, 2));
    tap.out(Packets.ack(1, 3, 0, 0)).out(message(1, 3)).tracker.finish();

    assertThat(tap.psns).containsExactly(65534, 2, 3);
    assertThat(tap.events).containsExactly("1 CLOSED [0..1]");
    assertThat(tap.tracker.counters().puts()).isOne();
  }

  @Test
  void aNewConnectionMayReuseBothEndpointIds() {
    for (byte[] request : List.of(creq(1, 0), creq(1, 1), creq(1, 0, 99))) {
      tap.out(request).back(crep(1, 2, 1)).out(message(2, 2)).back(message(1, 2));
      tap.out(request).back(crep(1, 2, 1)).out(message(2, 2)).back(message(1, 2));
    }

    assertThat(tap.psns).hasSize(6);
    assertThat(tap.events).containsExactly("1 restart", "2 restart", "1 restart", "2 restart");
  }

  @Test
  void aLateRequestOfAnEarlierConnectionRepeatsNothing() {
    tap.out(creq(1, 1)).back(crep(1, 2, 1)).back(message(1, 2));
    tap.out(creq(1, 0)).back(message(1, 2));

    assertThat(tap.psns).containsExactly(2);
  }

  @Test
  void oneDirectionShowsARestartByItsReplyOrAFarPsn() {
    tap.back(crep(1, 2, 1)).back(message(1, 2)).back(crep(1, 3, 1)).back(message(1, 2));
    tap.back(message(1, 30_000));

    assertThat(tap.psns).containsExactly(2, 2, 30_000);
    assertThat(tap.events).containsExactly("1 restart", "1 restart");
  }

  @Test
  void aConnectionThatWasUnderWayAtTheStartMayBeReplaced() {
    tap.out(message(2, 5)).back(message(1, 5)).out(creq(1, 7)).back(crep(1, 2, 1));
    IntStream.rangeClosed(2, 5).forEach(psn -> tap.out(message(2, psn)).back(message(1, psn)));

    assertThat(tap.psns).containsExactly(5, 5, 2, 2, 3, 3, 4, 4, 5, 5);
    assertThat(tap.events).containsExactly("1 restart", "2 restart");
  }

  @Test
  void aHandshakeThatIsRepeatedAtTheStartIsNoRestart() {
    tap.back(message(1, 2)).out(creq(1, 0)).back(crep(1, 2, 1)).back(message(1, 2));

    assertThat(tap.psns).containsExactly(2);
    assertThat(tap.events).isEmpty();
  }

  @Test
  void theRequestersDirectionAloneShowsThatAnIdIsReused() {
    for (int connSn = 0; connSn < 3; connSn++) {
      tap.out(creq(1, connSn));
      IntStream.rangeClosed(2, 6).forEach(psn -> tap.out(message(2, psn)));
      tap.out(creq(1, connSn)).out(message(2, 2)).out(message(2, 6));
    }

    assertThat(tap.psns).hasSize(15);
    assertThat(tap.events).containsExactly("2 restart", "2 restart");
  }

  @Test
  void aLateFirstMessageAfterAnotherConnectionsHandshakeIsARepeat() {
    IntStream.rangeClosed(2, 6).forEach(psn -> tap.out(message(2, psn)));
    tap.out(creq(8, 1)).back(crep(8, 9, 1)).out(message(2, 2));

    assertThat(tap.psns).hasSize(5);
  }

  @Test
  void aConnectionsFirstMessageIsMissedLikeAnyOther() {
    tap.out(creq(1, 0)).back(crep(1, 2, 1)).out(message(2, 3)).back(message(1, 3));
    tap.tracker.finish();

    assertThat(tap.events).containsExactlyInAnyOrder("1 CLOSED [2]", "2 CLOSED [2]");
  }

  @Test
  void aFloodOfStreamsLeavesABusyOneItsHistory() {
    tap.out(message(1, 1)).out(message(1, 3));
    for (int i = 0; i < 50_000; i++) {
      tap.out(message(100 + i, 7)).out(message(0, i)).out(message(0, i));
    }

    assertThat(tap.psns).hasSize(2 + 2 * 50_000);
    assertThat(tap.events).containsExactly("1 FLOW_LIMIT [2]");
    assertThat(tap.tracker.counters().evictedStreams()).isEqualTo(50_002 - 16);
  }

  @Test
  void aFloodOfRequestsWithExtremeFieldsLeavesABusyStreamItsHistory() {
    int[] extremes = {Integer.MIN_VALUE, Integer.MAX_VALUE, -1};
    for (int i = 0; i < 30_000; i++) {
      tap.out(creq(100 + i, extremes[i % 3], extremes[i / 3 % 3]));
      tap.back(crep(100 + i, extremes[i % 3], i)).out(message(0, i)).out(message(0, i));
    }

    assertThat(tap.psns).hasSize(30_000);
    assertThat(tap.tracker.counters().requests()).isEqualTo(30_000);
    assertThat(tap.tracker.counters().malformed()).isEqualTo(30_000);
  }

  @Test
  void aCutMessageKeepsItsWireLength() {
    var seen = new ArrayList<String>();
    var tracker = UdTracker.create(m -> seen.add(m + " has " + m.length() + " " + m.isCut()));
    var packet = new Packet();
    PacketSink cutting =
        (buffer, offset, length) -> {
          packet.wrapIp(buffer, offset, length - 44, length, 1, 0);
          tracker.onPacket(packet);
        };
    var bytes = Packets.segment(Arrays.copyOf(message(1, 1), 108));
    Tap.writer(1, 2, cutting).send(bytes, 0, 108);
    Tap.writer(1, 2, cutting).send(bytes, 0, 44);

    assertThat(seen).containsExactly("dst 1 psn 1 apsn 0 -- am 3 len 100 has 60 true");
    assertThat(tracker.counters().malformed()).isOne();
  }

  @Property(seed = "6", tries = 300)
  void damagedCapturesBreakNothing(@ForAll long seed) throws IOException {
    var random = new Random(seed);
    byte[] input = UdTrackerFuzz.seeds().getFirst();
    for (int changes = random.nextInt(20); changes > 0; changes--) {
      input[random.nextInt(input.length)] ^= (byte) (1 << random.nextInt(8));
    }
    UdTrackerFuzz.fuzzerTestOneInput(input);
  }

  @Test
  void makesNoGarbageOnceWarm() {
    var tracker = UdTracker.create(_ -> {});
    PacketWriter wire = Tap.writer(1, 2, PacketSink.parsing(Fabric.ROCE_V2, tracker));
    var packet = Packets.segment(message(1, 0));
    var neth = new NethWriter().wrap(packet, 0);
    int[] sent = {0};
    Runnable burst =
        () -> {
          for (int i = 0; i < 1000; i++) {
            neth.psn(sent[0]++ ^ 1);
            wire.send(packet, 0, 9);
          }
        };

    assertThat(Allocation.onceWarm(burst)).isZero();
    assertThat(tracker.counters().messages()).isEqualTo(sent[0]);
  }

  private static void assertYieldsEachOnce(long seed, int first, int count) {
    var faults = FaultSchedule.builder(seed).loss(0.01).reordering(0.2, 100).duplication(0.2);
    List<Integer> wire =
        faults.build().apply(IntStream.range(first, first + count).boxed().toList());
    var tap = new Tap(16);
    wire.forEach(number -> tap.out(message(1, number)));

    assertThat(tap.psns).isEqualTo(wire.stream().distinct().map(n -> n & 0xFFFF).toList());
  }

  private static byte[] message(int destId, int psn) {
    return Packets.message(destId, psn, 0, 0);
  }
}
