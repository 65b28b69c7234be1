package io.restitch.rdma.transport;

import static io.restitch.rdma.transport.Wire.A;
import static io.restitch.rdma.transport.Wire.B;
import static io.restitch.rdma.transport.Wire.bytes;
import static io.restitch.rdma.transport.Wire.send;
import static io.restitch.rdma.transport.Wire.sentBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.testing.Samples;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrackerTest {
  private final Recorder seen = new Recorder();
  private final Wire wire = new Wire(seen.tracker);

  @ParameterizedTest
  @ValueSource(
      strings = {"012345", "102345", "021345", "0102345", "012012345345", "013245", "543210"})
  void twoSendsAcrossTheWrapComeOutOnceInAnyOrder(String order) {
    var packets = new ArrayList<>(send(0xFFFFFE, 2500));
    packets.addAll(send(1, 2049));

    wire.play(packets, order.chars().map(digit -> digit - '0').toArray());

    assertThat(seen.finish().rows).containsExactlyInAnyOrder(row(2500), row(2049));
    assertThat(seen.incomplete).isEmpty();
    assertThat(seen.tracker.counters().retransmissions()).isEqualTo(order.length() - 6);
  }

  @Test
  void aCaptureThatStartsOnAMiddleReportsThatMessageAndDeliversTheRest() {
    wire.play(send(10, 2500), 1, 2).play(send(13, 5));

    assertThat(seen.finish().messages).containsExactly("SEND 13 5");
    assertThat(seen.incomplete).containsExactly("SEND CLOSED [10]");
  }

  @Test
  void holesAndGapsAreReportedWhenTheyAgeOutAndStayGivenUp() {
    wire.play(send(10, 4000), 0, 3).play(send(16, 1));
    wire.timeNs = 61_000_000_000L;
    wire.play(sentBy(B, 1, PacketWriter::cnp));
    assertThat(seen.incomplete).containsExactly("SEND AGED [11..12]", "gap AGED [14..15]");

    wire.play(send(10, 4000));
    assertThat(seen.finish().messages).containsExactly("SEND 16 1");
    assertThat(seen.tracker.counters().late()).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(ints = {3_000_000, 14_000_000})
  void aReusedQueuePairRestartsAheadOrBehind(int psn) {
    wire.play(send(100, 7)).play(send(psn, 2000)).play(send(100, 7)).play(send(psn + 2, 8));

    assertThat(seen.finish().messages)
        .containsExactly("SEND 100 7", "SEND " + psn + " 2000", "SEND " + (psn + 2) + " 8");
    assertThat(seen.events).containsExactly("restart 2");
  }

  @Test
  void keepsWhatTheFirstAndLastPacketsSay() {
    wire.play(
        sentBy(
                A,
                2,
                writer -> {
                  writer.immediate(-5).write(1L << 40, 9, bytes(2050), 0, 2050);
                  writer.immediate(6).write(64, 10, bytes(5), 0, 5);
                  writer.invalidate(11).send(bytes(1025), 0, 1025);
                  writer.xrc(77).write(128, 12, bytes(1030), 0, 1030);
                })
            .reversed());

    assertThat(seen.messages)
        .containsExactly(
            "WRITE 6 1030 va=128 rkey=12",
            "SEND 4 1025 invalidate=11",
            "WRITE 3 5 va=64 rkey=10 immediate=6",
            "WRITE 0 2050 va=1099511627776 rkey=9 immediate=-5");
    assertThat(seen.rows)
        .contains(Samples.row("write", bytes(2050).toArray(ValueLayout.JAVA_BYTE)));
  }

  @Test
  void packetsThatContradictEachOtherAreNoMessage() {
    List<byte[]> write = sentBy(A, 2, writer -> writer.write(0, 0, bytes(1500), 0, 1500));
    wire.play(send(0, 1500), 0).play(write, 1);
    wire.play(sentBy(A, 2, writer -> writer.psn(2).write(0, 0, bytes(1500), 0, 1500)), 0);
    wire.play(sentBy(A, 2, writer -> writer.psn(2).write(0, 0, bytes(1400), 0, 1400)), 1);

    assertThat(seen.messages).isEmpty();
    assertThat(seen.incomplete).containsExactly("SEND MALFORMED []", "WRITE MALFORMED []");
  }

  @Test
  void aCutPacketIsNoLoss() {
    sentBy(A, 2, writer -> writer.write(8, 9, bytes(2500), 0, 2500))
        .forEach(packet -> wire.play(packet, 100));

    assertThat(seen.finish().messages).containsExactly("WRITE 0 2500 va=8 rkey=9 here=164/44");
    assertThat(seen.tracker.counters().cutPackets()).isEqualTo(3);
  }

  @Test
  void aWrongIcrcIsLeftOutUnlessTheCheckIsOff() {
    List<byte[]> packets = send(0, 16);
    packets.getFirst()[45] ^= 1;
    var unchecked = new Recorder(TransportTracker.builder().checkIcrc(false));

    wire.play(packets).play(send(0, 16));
    new Wire(unchecked.tracker).play(packets);

    assertThat(seen.rows).containsExactly(row(16));
    assertThat(seen.tracker.counters().badIcrc()).isOne();
    assertThat(unchecked.rows).hasSize(1).doesNotContain(row(16));
  }

  @Test
  void ucDiscardsAnUnfinishedMessageAtTheNextFirst() {
    List<byte[]> packets =
        sentBy(
            A,
            2,
            writer -> {
              writer.service(Service.UC).send(bytes(3000), 0, 3000);
              writer.send(bytes(1100), 0, 1100);
            });

    wire.play(packets, 0, 2, 3, 1, 4);

    assertThat(seen.incomplete).containsExactly("SEND SUPERSEDED [1]");
    assertThat(seen.messages).containsExactly("SEND 3 1100");
  }

  @Test
  void datagramsAreNeverDeduplicatedAndThoseToQp1AreNoMessages() {
    var datagrams = new ArrayList<Integer>();
    seen.tracker.addListener(
        new TransportListener() {
          @Override
          public void onDatagram(Flow flow, Packet packet) {
            datagrams.add(flow.destQp());
          }
        });

    for (int qp : new int[] {1, 5, 5}) {
      wire.play(sentBy(A, qp, writer -> writer.datagram(7, 8).immediate(3).send(bytes(9), 0, 9)));
    }

    assertThat(datagrams).containsExactly(1, 5, 5);
    assertThat(seen.messages).containsExactly("SEND 0 9 immediate=3", "SEND 0 9 immediate=3");
  }

  @Test
  void countsWhatEachFlowCarries() {
    wire.play(send(0, 2500), 0, 2, 1, 2)
        .play(sentBy(A, 2, writer -> writer.psn(3).fetchAdd(0, 0, 1)), 0, 0);
    wire.play(
        sentBy(
            B,
            1,
            writer -> {
              writer.acknowledge(1, Aeth.NAK_SEQUENCE_ERROR);
              writer.acknowledge(1, 0x21);
              writer.atomicAcknowledge(3, 0);
              writer.cnp();
            }));

    List<Flow> flows = seen.finish().tracker.flows();
    assertThat(flows)
        .map(flow -> flow + " " + flow.counters())
        .containsExactly(
            "192.0.2.1 > 192.0.2.2 qp=2 packets=6 wireBytes=3272 messages=1 bytes=2500 retransmissions=2 reordered=1 atomics=1",
            "192.0.2.2 > 192.0.2.1 qp=1 packets=4 wireBytes=212 acks=1 naks=2 rnrNaks=1 cnps=1");
    assertThat(flows.get(0).reverse()).isSameAs(flows.get(1));
    assertThat(flows.get(0).hostPairId()).isEqualTo(flows.get(1).hostPairId());
    assertThat(flows.get(0).reversePathId())
        .isEqualTo(flows.get(1).pathId())
        .isNotEqualTo(flows.get(0).pathId());
    assertThatIllegalStateException().isThrownBy(() -> wire.play(send(9, 1)));
  }

  @Test
  void aNewConnectionMayUseTheSamePsnsButStragglersRepeatNothing() {
    seen.tracker.connect(A, 1, 50, B, 2, 70, 1024);
    wire.play(send(50, 1)).play(send(51, 1500), 0);
    seen.tracker.disconnect(A, 1, B, 2);
    wire.play(send(50, 1)).play(send(51, 1500));
    seen.tracker.connect(A, 1, 50, B, 2, 70, 1024);
    wire.play(send(50, 2));
    seen.tracker.connect(A, 1, 9_000_000, B, 2, 70, 1024);
    wire.play(send(50, 2)).play(send(9_000_001, 3));

    assertThat(seen.finish().messages)
        .containsExactly("SEND 50 1", "SEND 51 1500", "SEND 50 2", "SEND 9000001 3");
    assertThat(seen.incomplete).containsExactly("gap CLOSED [9000000]");
    assertThat(seen.events)
        .containsExactly("disconnect 2", "disconnect 1", "restart 2", "restart 2");
  }

  @Test
  void aLateAnnouncementLosesAndRepeatsNothing() {
    wire.play(send(50, 1)).play(send(51, 1500), 0);
    seen.tracker.connect(A, 1, 50, B, 2, 70, 1024);
    wire.play(send(50, 1)).play(send(51, 1500), 1);

    assertThat(seen.finish().messages).containsExactly("SEND 50 1", "SEND 51 1500");
    assertThat(seen.incomplete).isEmpty();
    assertThat(seen.events).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"200, 0, 0", "2, 2000000000, 0", "2, 0, 5000"})
  void trafficFromWellBeforeTheConnectionRequestIsAnEarlierConnections(
      long requestFrame, long requestNs, int psn) {
    wire.play(send(psn, 1));
    wire.timeNs = requestNs;
    wire.play(sentBy(B, 9, PacketWriter::cnp));
    seen.tracker.connect(A, 1, 0, B, 2, 0, 1024, requestFrame);
    wire.play(send(psn, 2));
    assertThat(seen.messages).containsExactly("SEND " + psn + " 1", "SEND " + psn + " 2");
    assertThat(seen.events).containsExactly("restart 2");
  }

  @Test
  void trafficThatJustOvertakesTheConnectionRequestIsTheConnectionsOwn() {
    wire.play(send(50, 1)).play(send(51, 1500), 0);
    seen.tracker.connect(A, 1, 50, B, 2, 70, 1024, 3);
    wire.play(send(50, 1)).play(send(51, 1500), 1);
    assertThat(seen.finish().messages).containsExactly("SEND 50 1", "SEND 51 1500");
    assertThat(seen.incomplete).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {40, 42, 50, 56})
  void aCutInsideTheExtendedHeadersIsNoLossAndInventsNoValue(int captured) {
    List<byte[]> packets =
        sentBy(
            A,
            2,
            writer -> {
              writer.immediate(5).write(8, 9, bytes(100), 0, 100);
              writer.readRequest(8, 9, 5000);
              writer.write(8, 9, bytes(1500), 0, 1500);
            });
    packets.forEach(packet -> wire.play(packet, captured));
    String address = captured == 56 ? " va=8 rkey=9" : "";
    assertThat(seen.finish().messages)
        .containsExactly(
            "WRITE 0 100" + address + " here=0/0",
            "WRITE 6 1500" + address + " here=" + (captured - 40) + "/0");
    assertThat(seen.incomplete).isEmpty();
    assertThat(seen.tracker.counters().readRequests()).isOne();
  }

  @Test
  void aListenerThatThrowsHarmsNoLaterMessage() {
    seen.tracker.addListener(
        new TransportListener() {
          @Override
          public void onMessage(TransportMessage message) {
            if (message.psn() == 0) {
              throw new IllegalStateException();
            }
          }
        });

    assertThatIllegalStateException().isThrownBy(() -> wire.play(send(0, 2852)));
    wire.play(send(0, 2852)).play(send(3, 2000));

    assertThat(seen.finish().rows).isEqualTo(Arrays.asList(row(2852), row(2000)));
  }

  private static String row(int length) {
    return Samples.row("send", bytes(length).toArray(ValueLayout.JAVA_BYTE));
  }
}
