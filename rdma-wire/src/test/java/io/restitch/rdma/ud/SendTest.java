package io.restitch.rdma.ud;

import static io.restitch.rdma.ud.Packets.ack;
import static io.restitch.rdma.ud.Packets.message;
import static io.restitch.rdma.ud.Packets.segment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.link.MemoryNetwork;
import io.restitch.rdma.ud.UdEndpoint.Result;
import io.restitch.rdma.ud.UdEndpoint.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SendTest {
  private static final int LONG = 500;

  private final Rig rig = new Rig();

  @Test
  void startsWithTwoPacketsAndGrowsByOneForEachAckUpToTheCap() {
    UdEndpoint endpoint = rig.connected();

    assertThat(fill(endpoint, 1))
        .containsExactly("dst 5 psn 1 apsn 0 -- am 3 len 1", "dst 5 psn 2 apsn 0 r- am 3 len 1");
    assertThat(rig.warmed(40).congestionWindow()).isEqualTo(40);
    assertThat(rig.warmed(1100).congestionWindow()).isEqualTo(1024);
  }

  @Test
  void asksForAnAckAtAQuarterAndAtTheEndOfAWindowThatSpansTheWrap() {
    var rig = new Rig(settings -> settings.maxWindow(15));
    UdEndpoint endpoint = rig.warmed(65_530);
    while (rig.send(endpoint, 0) == Result.OK) {}

    assertThat(rig.at(0))
        .hasSize(15)
        .filteredOn(line -> line.contains(" r- "))
        .containsExactly(
            "dst 5 psn 65533 apsn 0 r- am 3 len 0", "dst 5 psn 8 apsn 0 r- am 3 len 0");
  }

  @Test
  void anAckForWhatWasNeverSentOrAStaleOneMovesNothing() {
    UdEndpoint endpoint = rig.connected();
    rig.receive(ack(endpoint.id(), 1, 3, 0), message(endpoint.id(), 1, 65535, 0));

    assertThat(rig.drops).containsExactly(UdDrop.UNSENT_ACK, UdDrop.STALE_ACK);
    assertThat(rig.delivered).containsExactly(1);
    assertThat(fill(endpoint, 1)).hasSize(2).first().asString().contains("psn 1 ");
  }

  @Test
  void aNackStartsNoResendButPermitsOneInHalfTheWindow() {
    UdEndpoint endpoint = rig.warmed(9);
    assertThat(fill(endpoint, LONG)).hasSize(9);

    assertThat(rig.receive(ack(endpoint.id(), 1, 8, Neth.NACK))).isEmpty();
    assertThat(rig.at(9)).isEmpty();
    assertThat(rig.at(10)).containsExactly("dst 5 psn 18 apsn 0 r- ACK");
    rig.receive(message(endpoint.id(), 1, 8, 0));
    assertThat(rig.at(30))
        .containsExactly(
            "dst 5 psn 9 apsn 1 r- am 3 len 500",
            "dst 5 psn 10 apsn 1 -- am 3 len 500",
            "dst 5 psn 11 apsn 1 -- am 3 len 500",
            "dst 5 psn 12 apsn 1 r- am 3 len 500",
            "dst 5 psn 18 apsn 1 r- ACK");
    assertThat(rig.send(endpoint, 1)).isEqualTo(Result.BACK_PRESSURED);

    // As in the lossy capture, the resend goes on when an ack advances and a NACK permits it.
    assertThat(rig.receive(ack(endpoint.id(), 2, 9, 0))).isEmpty();
    assertThat(rig.receive(ack(endpoint.id(), 2, 12, Neth.NACK))).hasSize(5);
    assertThat(endpoint.resent()).isEqualTo(9);
  }

  @Test
  void withoutANackAResendStopsAtTheFirstLongPacket() {
    UdEndpoint endpoint = rig.warmed(9);
    List.of(1, LONG, 1).forEach(length -> rig.send(endpoint, length));
    rig.at(0);
    rig.at(10);

    assertThat(rig.at(30))
        .containsExactly("dst 5 psn 9 apsn 0 r- am 3 len 1", "dst 5 psn 12 apsn 0 r- ACK");
  }

  @Test
  void theTimerDoublesUpToAThirdOfThePeerTimeout() {
    var rig = new Rig(settings -> settings.peerTimeoutNs(300 * Rig.MS));
    rig.send(rig.connected(), LONG);
    rig.at(0);
    var probes = new StringBuilder();
    for (int ms = 1; rig.closed.isEmpty(); ms++) {
      probes.append(rig.at(ms).isEmpty() ? "" : ms + " ");
    }

    assertThat(probes).hasToString("10 30 70 150 250 ");
    assertThat(rig.nowNs).isEqualTo(300 * Rig.MS);
    assertThat(rig.closed).containsExactly("TIMED_OUT 1");
    assertThat(rig.ud.keptPackets()).isZero();
  }

  @Test
  void aSteadyTrickleOfSendsDoesNotPutAResendOff() {
    UdEndpoint endpoint = rig.warmed(1000);
    for (int ms = 0; ms <= 30; ms += 5) {
      assertThat(endpoint.resent()).isZero();
      rig.send(endpoint, LONG);
      rig.inject(rig.peer, ack(endpoint.id(), 1, 999, Neth.NACK));
      rig.at(ms);
    }

    assertThat(endpoint.resent()).isEqualTo(7);
  }

  @Test
  void aLatePollAsksForAnAckBeforeItResendsOrShrinksTheWindow() {
    UdEndpoint endpoint = rig.warmed(20);
    rig.send(endpoint, 1);
    rig.at(0);

    assertThat(rig.at(500)).containsExactly("dst 5 psn 21 apsn 0 r- ACK");
    assertThat(endpoint.congestionWindow()).isEqualTo(20);
  }

  @Test
  void eachOfManyEndpointsTimesOutAtItsOwnTime() {
    var rig = new Rig(settings -> settings.peerTimeoutNs(300 * Rig.MS));
    var endpoints = new ArrayList<>(Stream.generate(rig::connected).limit(1000).toList());
    Collections.shuffle(endpoints, new Random(1));
    for (int ms = 0; ms < 900; ms++) {
      rig.send(endpoints.get(ms), 1);
      if (ms % 3 == 0) {
        endpoints.get(ms / 3 * 2).close();
      }
      rig.at(ms);
      if (ms >= 300) {
        assertThat(endpoints.get(ms - 300).state()).isEqualTo(State.CLOSED);
      }
      if (ms >= 300 && ms % 2 == 0) {
        assertThat(endpoints.get(ms - 299).state()).isEqualTo(State.CONNECTED);
      }
    }
    rig.ud.close();

    assertThat(rig.closed).hasSize(1000);
  }

  @Test
  void aPauseBeforeASendIsNoTimeout() {
    UdEndpoint endpoint = rig.warmed(3);
    rig.send(endpoint, 1);

    assertThat(rig.at(100_000)).hasSize(1);
    assertThat(rig.closed).isEmpty();
  }

  @Test
  void flushAsksOnceAndThenWaits() {
    UdEndpoint endpoint = rig.connected();
    endpoint.put(0x10, segment(new byte[3]), 0, 3);

    assertThat(endpoint.flush()).isEqualTo(Result.BACK_PRESSURED);
    assertThat(rig.at(0))
        .containsExactly("dst 5 psn 1 apsn 0 -- PUT: 0x10 len 3", "dst 5 psn 2 apsn 0 r- ACK");
    assertThat(endpoint.flush()).isEqualTo(Result.BACK_PRESSURED);
    assertThat(rig.receive(ack(endpoint.id(), 1, 1, 0))).isEmpty();
    assertThat(endpoint.flush()).isEqualTo(Result.OK);
  }

  @Test
  void aStalledPeerCannotTakeTheLastBuffer() {
    var rig = new Rig(settings -> settings.maxSentBytes(4 * 1024));
    UdEndpoint stalled = rig.warmed(20);
    while (rig.send(stalled, 1) == Result.OK) {}
    UdEndpoint other = rig.connected();

    assertThat(stalled.inFlight()).isEqualTo(4);
    assertThat(rig.send(other, 1)).isEqualTo(Result.OK);
    assertThat(rig.send(other, 1)).isEqualTo(Result.BACK_PRESSURED);
    assertThat(rig.at(0).getLast()).isEqualTo("dst 5 psn 1 apsn 0 r- am 3 len 1");
  }

  @Test
  void aFullLinkUsesNoPsnAndDelaysARequestOnlyUntilItHasRoom() {
    var rig = new Rig(MemoryNetwork.builder().queueDepth(1).build(), settings -> settings);
    UdEndpoint endpoint = rig.connected();
    rig.send(endpoint, 1);

    assertThat(rig.send(endpoint, 1)).isEqualTo(Result.BACK_PRESSURED);
    assertThat(endpoint.inFlight()).isOne();
    rig.ud.connect(rig.peer.address());
    assertThat(rig.at(0)).singleElement().asString().contains("am 3");
    assertThat(rig.at(0)).singleElement().asString().contains("CREQ");
  }

  @Test
  void closingReportsWhatWasNotAcknowledged() {
    UdEndpoint endpoint = rig.connected();
    fill(endpoint, 1);
    rig.ud.close();
    rig.ud.close();

    assertThat(rig.closed).containsExactly("CLOSED 2");
    assertThat(endpoint.flush()).isEqualTo(Result.CLOSED);
    assertThat(rig.ud.keptPackets()).isZero();
    assertThatIllegalStateException().isThrownBy(() -> rig.at(0));
  }

  @Test
  void aCloseHandlerThatThrowsLeavesNoEndpointOpen() {
    var rig =
        new Rig(settings -> settings.onClose((ended, _, _) -> ended.connectTo(ended.peer(), 1)));
    rig.send(rig.connected(), 1);
    rig.send(rig.connected(), 1);

    assertThatIllegalStateException().isThrownBy(rig.ud::close);
    assertThat(rig.ud).hasToString("endpoints=0 kept=0");
  }

  @Test
  void badCallsThrow() {
    UdEndpoint endpoint = rig.connected();
    var buffer = segment(new byte[2000]);

    assertThatIllegalArgumentException().isThrownBy(() -> endpoint.send(32, buffer, 0, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> endpoint.send(0, buffer, 0, 1017));
    assertThatIllegalArgumentException().isThrownBy(() -> endpoint.put(0, buffer, 0, 1009));
    assertThatIllegalStateException().isThrownBy(() -> endpoint.connectTo(rig.link.address(), 1));
    assertThat(endpoint.send(0, buffer, 0, rig.ud.maxMessageBytes())).isEqualTo(Result.OK);
    assertThat(endpoint.put(0, buffer, 0, rig.ud.maxPutBytes())).isEqualTo(Result.OK);
  }

  private List<String> fill(UdEndpoint endpoint, int length) {
    while (rig.send(endpoint, length) == Result.OK) {}
    return rig.at(rig.nowNs / Rig.MS);
  }
}
