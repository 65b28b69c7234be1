package io.restitch.rdma.cm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.cm.Wire.Script;
import io.restitch.rdma.cm.Wire.Sent;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.value.Bytes;
import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Allocation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CmTrackerTest {
  private static final long TIMEOUT_NS = TimeUnit.SECONDS.toNanos(120);
  private static final Script FIRST = new Script(Wire.A, 17, Wire.B, 18, 1);

  private final CmTracker tracker = CmTracker.builder().build();
  private final Wire wire = Wire.to(tracker);

  @Test
  void aConnectionOpensAtTheRepAndEndsAtTheDrep() {
    wire.send(FIRST.req(), FIRST.rep());
    assertThat(wire.events).containsExactly("connect 1");

    wire.send(FIRST.rtu(), FIRST.dreq());
    assertThat(tracker.counters().open()).isOne();

    wire.send(FIRST.drep());
    assertThat(wire.events).containsExactly("connect 1", "DISCONNECTED 1");
    assertThat(tracker.counters().messages(CmVerdict.NEW)).isEqualTo(5);

    tracker.expire(TIMEOUT_NS);
    assertThat(tracker).hasToString("waiting=0 open=0 closed=0 commIds=0 queuePairs=0");
  }

  @Test
  void repeatsAtAnyTimeOpenNoSecondConnection() {
    var sent = new ArrayList<Sent>();
    for (Sent next : List.of(FIRST.req(), FIRST.rep(), FIRST.rtu(), FIRST.dreq(), FIRST.drep())) {
      assertThat(wire.send(next)).isEqualTo(CmVerdict.NEW);
      sent.add(next);
      assertThat(sent).allSatisfy(old -> assertThat(wire.send(old)).isEqualTo(CmVerdict.REPEATED));
    }
    tracker.finish();

    assertThat(wire.events).containsExactly("connect 1", "DISCONNECTED 1");
  }

  @Test
  void aRepWaitsForItsLateReq() {
    assertThat(wire.send(FIRST.rep())).isEqualTo(CmVerdict.UNMATCHED);
    assertThat(wire.send(FIRST.rtu(), FIRST.req())).isEqualTo(CmVerdict.NEW);
    assertThat(wire.events).containsExactly("connect 1");
  }

  @Test
  void halvesOfHandshakesAndUnansweredDreqsTimeOutButOpenConnectionsDoNot() {
    var leaving = new Script(Wire.A, 19, Wire.B, 20, 2);
    wire.send(FIRST.req(), FIRST.rep(), leaving.req(), leaving.rep(), leaving.dreq());
    wire.send(
        new Script(Wire.A, 21, Wire.B, 22, 3).req(), new Script(Wire.A, 23, Wire.B, 24, 4).rep());
    wire.events.clear();

    tracker.expire(TIMEOUT_NS - 1);
    assertThat(wire.events).isEmpty();
    tracker.expire(Long.MAX_VALUE);
    assertThat(wire.events).containsExactly("DISCONNECTED 2", "REQ TIMED_OUT", "REP TIMED_OUT");
    tracker.finish();
    assertThat(wire.events).endsWith("FINISHED 1");
  }

  @Test
  void anMraGivesTheAttemptMoreTime() {
    wire.send(FIRST.req());
    wire.nowNs = TIMEOUT_NS - 1;
    wire.send(new Sent(Wire.B, Wire.A, new Mra(-1, 1, 0, 24, Bytes.EMPTY)));
    wire.nowNs = 2 * TIMEOUT_NS - 2;
    wire.send(FIRST.rep());

    assertThat(wire.events).containsExactly("connect 1");
  }

  @Test
  void aRejectedRequestMayBeMadeAgainAndALateRejectionEndsNothing() {
    Sent rejection = rej(Wire.B, Wire.A, 0, 1, Rej.BAD_SERVICE_ID);
    wire.send(FIRST.req(), rejection, FIRST.req(), FIRST.rep());

    assertThat(wire.send(rejection)).isEqualTo(CmVerdict.UNMATCHED);
    assertThat(wire.events).containsExactly("REQ REJECTED", "connect 1");
  }

  @ParameterizedTest
  @CsvSource({"-1, 28", "0, 4"})
  void theActiveSideMayRejectTheReplyOrGiveUpWithoutSeeingIt(int remoteCommId, int reason) {
    wire.send(FIRST.req(), FIRST.rep(), rej(Wire.A, Wire.B, 1, remoteCommId, reason), FIRST.rep());

    assertThat(wire.events).containsExactly("connect 1", "REJECTED 1");
  }

  @Test
  void thePassiveSideMayDisconnect() {
    wire.send(FIRST.req(), FIRST.rep());

    assertThat(wire.send(new Sent(Wire.B, Wire.A, new Dreq(-1, 1, 17, Bytes.EMPTY))))
        .isEqualTo(CmVerdict.NEW);
    wire.send(new Sent(Wire.A, Wire.B, new Drep(1, -1, Bytes.EMPTY)));
    assertThat(wire.events).containsExactly("connect 1", "DISCONNECTED 1");
  }

  @Test
  void aWrongQueuePairCommIdOrHostEndsNothing() {
    wire.send(FIRST.req(), FIRST.rep());
    wire.send(
        new Sent(Wire.A, Wire.B, new Dreq(1, -1, 17, Bytes.EMPTY)),
        new Sent(Wire.B, Wire.A, new Drep(5, 1, Bytes.EMPTY)),
        new Sent(Wire.C, Wire.A, FIRST.drep().message()),
        new Sent(Wire.C, Wire.A, FIRST.rep().message()));
    tracker.expire(TIMEOUT_NS);

    assertThat(tracker.counters().messages(CmVerdict.UNMATCHED)).isEqualTo(4);
    assertThat(wire.events).containsExactly("connect 1");
  }

  @Test
  void commIdsAreUniqueOnOneNodeOnly() {
    var other = new Script(Wire.C, 17, Wire.B, 19, 1);
    wire.send(FIRST.req(), other.req(), other.rep(), FIRST.rep(), other.dreq(), other.drep());

    assertThat(wire.events).containsExactly("connect 1", "connect 1", "DISCONNECTED 1");
  }

  @Test
  void aNodeMayConnectToItself() {
    var loop = new Script(Wire.A, 17, Wire.A, 18, 1);
    wire.send(loop.req(), loop.rep(), loop.rtu(), loop.dreq(), loop.drep());

    assertThat(wire.events).containsExactly("connect 1", "DISCONNECTED 1");
  }

  @ParameterizedTest
  @CsvSource({"17, 18", "17, 28", "27, 18"})
  void aNewHandshakeOnAKnownQueuePairEndsTheStaleConnection(int activeQp, int passiveQp) {
    var second = new Script(Wire.A, activeQp, Wire.B, passiveQp, 2);
    wire.send(FIRST.req(), FIRST.rep(), second.req());
    assertThat(wire.events).containsExactly("connect 1");

    wire.send(second.rep(), FIRST.req(), FIRST.rep(), FIRST.dreq(), FIRST.drep());
    assertThat(wire.events).containsExactly("connect 1", "STALE 1", "connect 2");
  }

  @Test
  void aLateRepOfAnAbandonedAttemptLeavesTheNewerConnectionAlone() {
    var second = new Script(Wire.A, 17, Wire.B, 28, 2);
    wire.send(FIRST.req(), second.req(), second.rep(), FIRST.rep());

    assertThat(wire.events).containsExactly("connect 2", "REQ STALE");
  }

  @Test
  void aCommIdMayBeUsedAgainWithOrWithoutADisconnect() {
    var second = new Script(Wire.A, 27, Wire.B, 28, 1);
    var third = new Script(Wire.A, 37, Wire.B, 38, 1);
    wire.send(FIRST.req(), FIRST.rep(), FIRST.dreq(), FIRST.drep(), second.req(), second.rep());
    wire.send(third.req());
    assertThat(wire.events).containsExactly("connect 1", "DISCONNECTED 1", "connect 1");

    wire.send(third.rep());
    assertThat(wire.events).hasSize(5).endsWith("STALE 1", "connect 1");
  }

  @Test
  void aFloodOfRequestsStaysWithinTheLimitWhileHonestConnectionsComeAndGo() {
    CmTracker limited = CmTracker.builder().maxHandshakes(100).build();
    var flooded = new Wire(limited);
    flooded.send(FIRST.req(), FIRST.rep());
    for (int round = 0; round < 400; round++) {
      var honest = new Script(Wire.A, 100 + round, Wire.B, 100 + round, 100 + round);
      flooded.send(honest.req());
      for (int i = 0; i < 50; i++) {
        flooded.send(new Script(Wire.C, 17, Wire.B, 18, 1 + round * 50 + i).req());
      }
      flooded.send(honest.rep(), honest.dreq(), honest.drep());
    }

    assertThat(limited.counters().disconnects(CmEnd.DISCONNECTED)).isEqualTo(400);
    assertThat(limited.counters().failures(CmEnd.EVICTED)).isEqualTo(20_000 - 99);
    assertThat(limited).hasToString("waiting=99 open=1 closed=100 commIds=200 queuePairs=2");
  }

  @Test
  void aListenerThatThrowsLosesNoReport() {
    tracker.addListener(
        new CmListener() {
          @Override
          public void onDisconnect(CmConnection connection, CmEnd end) {
            throw new IllegalStateException();
          }
        });
    var last = new Wire(tracker);
    tracker.addListener(last);
    var second = new Script(Wire.A, 17, Wire.B, 18, 2);
    wire.send(FIRST.req(), FIRST.rep(), second.req());

    assertThatIllegalStateException().isThrownBy(() -> wire.send(second.rep()));
    wire.send(second.rtu());

    assertThat(last.events)
        .containsExactly("connect 1", "STALE 1", "connect 2")
        .isEqualTo(wire.events);
  }

  @Test
  void aCutMadIsReportedAndAWrongIcrcIsLeftOut() {
    var mad = MemorySegment.ofArray(new byte[Mad.LENGTH]);
    new CmMad(1, FIRST.request()).encode(mad, 0);
    wire.sendMad(Wire.A, Wire.B, mad.asSlice(0, 100));
    new Wire(
            packet -> {
              BigEndian.put8(packet.buffer(), packet.payloadOffset() + 200, 1);
              tracker.onPacket(packet);
            })
        .send(FIRST.req());

    assertThat(wire.events).containsExactly("TRUNCATED");
    assertThat(tracker.counters())
        .hasToString("messages=0 malformed=1 connections=0 open=0 failures=0");
  }

  @Test
  void otherPacketsMakeNoGarbage() {
    var payload = MemorySegment.ofArray(new byte[Mad.LENGTH]);
    PacketWriter data = wire.writer(Wire.A, Wire.B, 18);
    PacketWriter mads = wire.writer(Wire.A, Wire.B, Mad.GSI_QP).datagram(Mad.GSI_QKEY, Mad.GSI_QP);

    assertThat(
            Allocation.onceWarm(
                () -> {
                  data.send(payload, 0, Mad.LENGTH);
                  mads.send(payload, 0, Mad.LENGTH);
                }))
        .isZero();
  }

  @Property(seed = "32", tries = 300)
  void underAnyFaultsTheTrackerAgreesWithAPlainReadingOfEachConnection(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 6) int count) {
    var scripts = new ArrayList<Script>();
    var sent = new ArrayList<Sent>();
    for (int i = 1; i <= count; i++) {
      var script = new Script(i % 2 == 0 ? Wire.A : Wire.B, 10 + i, Wire.A, 20 + i, i);
      scripts.add(script);
      sent.addAll(List.of(script.req(), script.rep(), script.rtu(), script.dreq(), script.drep()));
    }
    List<Sent> arrived =
        FaultSchedule.builder(seed)
            .loss(0.15)
            .duplication(0.3)
            .reordering(0.3, 8)
            .build()
            .apply(sent);
    CmTracker fresh = CmTracker.builder().build();
    Wire faulty = Wire.to(fresh);

    arrived.forEach(faulty::send);
    fresh.finish();

    for (Script script : scripts) {
      assertThat(faulty.events)
          .filteredOn(event -> event.endsWith(" " + script.number()))
          .isEqualTo(model(script, arrived));
    }
  }

  @Property(seed = "33", tries = 150)
  void anyMixOfMessagesKeepsTheInvariants(@ForAll long seed) {
    byte[] input = new byte[400];
    new Random(seed).nextBytes(input);
    CmFuzz.fuzzerTestOneInput(input);
  }

  /** From its first REQ or REP to the next DREP, a connection needs one of each. */
  private static List<String> model(Script script, List<Sent> arrived) {
    List<Sent> handshake = List.of(script.req(), script.rep());
    List<Sent> rest = arrived.stream().dropWhile(sent -> !handshake.contains(sent)).toList();
    if (!rest.stream()
        .takeWhile(sent -> !sent.equals(script.drep()))
        .toList()
        .containsAll(handshake)) {
      return List.of();
    }
    boolean left = rest.contains(script.dreq()) || rest.contains(script.drep());
    return List.of(
        "connect " + script.number(), (left ? "DISCONNECTED " : "FINISHED ") + script.number());
  }

  private static Sent rej(Host from, Host to, int localCommId, int remoteCommId, int reason) {
    return new Sent(
        from, to, new Rej(localCommId, remoteCommId, 0, reason, 0, Bytes.EMPTY, Bytes.EMPTY));
  }
}
