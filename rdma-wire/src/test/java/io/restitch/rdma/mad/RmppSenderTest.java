package io.restitch.rdma.mad;

import static io.restitch.rdma.mad.Mads.ACTIVE;
import static io.restitch.rdma.mad.Mads.VENDOR;
import static io.restitch.rdma.mad.Mads.ack;
import static io.restitch.rdma.mad.Mads.reply;
import static io.restitch.rdma.mad.Mads.rmpp;
import static io.restitch.rdma.mad.Mads.segments;
import static io.restitch.rdma.mad.Mads.transfer;
import static io.restitch.rdma.mad.Rig.PEER;
import static io.restitch.rdma.mad.SendResult.ACCEPTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.link.Address;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class RmppSenderTest {
  private final byte[] message = transfer(VENDOR, MadMethod.SET, 1, 216 * 5);
  private Rig rig = new Rig(settings -> settings.retries(2));

  private void start() {
    rig.submit(PEER, message);
    assertThat(rig.receive()).containsExactly("DATA 1");
  }

  private List<Integer> payloadLengths(int dataLength) {
    byte[] table = transfer(MgmtClass.SA, 0x92, dataLength, dataLength);
    rig.sent.clear();
    rig.submit(PEER, table);
    rig.offer(ack(table, 1, 65));
    return rig.sent.stream().map(mad -> ByteBuffer.wrap(mad).getInt(32)).toList();
  }

  @Test
  void payloadLengthCountsTheClassHeaderOncePerSegment() {
    assertThat(payloadLengths(2 * 112)).containsExactly(264, 44);
    assertThat(payloadLengths(448)).containsExactly(508, 0, 68);
    assertThat(payloadLengths(0)).containsExactly(20);
  }

  @Property(seed = "2", tries = 200)
  void segmentsFollowTheFormulas(
      @ForAll @IntRange(max = 2000) int length, @ForAll @IntRange(max = 2) int kind) {
    rig = new Rig();
    byte[] any = transfer(List.of(0x03, 0x06, 0x4F).get(kind), 2, length, length);
    rig.submit(PEER, any);
    rig.offer(ack(any, 1, 65));
    assertThat(rig.sent).containsExactlyElementsOf(segments(any));
  }

  @Test
  void sendsUpToTheWindowAndFinishesOnTheLastAck() {
    start();
    assertThat(rig.receive(ack(message, 1, 3))).containsExactly("DATA 2", "DATA 3");
    assertThat(rig.receive(ack(message, 3, (1L << 32) - 1))).containsExactly("DATA 4", "DATA 5");
    assertThat(rig.receive(ack(message, 5, (1L << 32) - 1))).isEmpty();
    assertThat(rig.events).containsExactly("sent");
  }

  @Test
  void goesBackOnTimeoutAndFailsWithoutAnAbort() {
    start();
    rig.receive(ack(message, 1, 3));
    assertThat(rig.afterMs(249)).isEmpty();
    assertThat(rig.afterMs(1)).containsExactly("DATA 2", "DATA 3");
    rig.afterMs(250);
    rig.receive(ack(message, 2, 3)); // refills the retries
    assertThat(rig.afterMs(250)).containsExactly("DATA 3");
    assertThat(rig.afterMs(250)).containsExactly("DATA 3");
    assertThat(rig.afterMs(250)).isEmpty();
    assertThat(rig.events).containsExactly("TIMED_OUT");
    assertThat(rig.agent.counters().resent()).isEqualTo(6);
  }

  @Test
  void waitsAtMostTwoSecondsForAnAck() {
    rig = new Rig(settings -> settings.timeoutNs(60_000_000_000L));
    start();
    assertThat(rig.afterMs(2000)).containsExactly("DATA 1");
  }

  @Test
  void aWindowThatStaysShutIsProbedAndTimesOut() {
    start();
    assertThat(rig.receive(ack(message, 1, 1))).isEmpty();
    assertThat(rig.afterMs(250)).containsExactly("DATA 1");
    assertThat(rig.receive(ack(message, 1, 1))).isEmpty();
    assertThat(rig.afterMs(250)).containsExactly("DATA 1");
    assertThat(rig.afterMs(250)).isEmpty();
    assertThat(rig.events).containsExactly("TIMED_OUT");
  }

  @Test
  void goesOnWhenAShutWindowOpens() {
    start();
    assertThat(rig.receive(ack(message, 1, 3), ack(message, 3, 3)))
        .containsExactly("DATA 2", "DATA 3");
    assertThat(rig.afterMs(250)).containsExactly("DATA 3");
    assertThat(rig.receive(ack(message, 3, 5))).containsExactly("DATA 4", "DATA 5");
    rig.receive(ack(message, 5, 5));
    assertThat(rig.events).containsExactly("sent");
  }

  @Test
  void staleAcksChangeNothing() {
    start();
    rig.receive(ack(message, 1, 4), ack(message, 2, 4));
    assertThat(rig.receive(ack(message, 3, 3), ack(message, 1, 9))).isEmpty();
    assertThat(rig.afterMs(250)).containsExactly("DATA 3", "DATA 4");
    assertThat(rig.agent.counters().staleAcks()).isEqualTo(2);
  }

  @Test
  void anImpossibleAckFailsTheSendWithAnAbort() {
    start();
    assertThat(rig.receive(ack(message, 1, 0))).containsExactly("ABORT 122");
    start();
    assertThat(rig.receive(ack(message, 2, 65))).containsExactly("ABORT 123");
    start();
    assertThat(rig.receive(ack(message, 1, 65), ack(message, 6, 65))).endsWith("ABORT 123");
    start();
    assertThat(rig.receive(ack(message, 1L << 31, 1L << 31))).containsExactly("ABORT 123");
    assertThat(rig.events)
        .containsExactly(
            "PROTOCOL_ERROR 122", "PROTOCOL_ERROR 123", "PROTOCOL_ERROR 123", "PROTOCOL_ERROR 123");
  }

  @Test
  void aStopOrAbortFailsTheSendWithItsStatus() {
    start();
    assertThat(rig.receive(reply(message, 3, 1, 0, 0))).isEmpty();
    start();
    assertThat(rig.receive(reply(message, 4, 118, 0, 0))).isEmpty();
    assertThat(rig.events).containsExactly("STOPPED 1", "ABORTED 118");
  }

  @Test
  void anotherPortCannotAcknowledgeOrAbort() {
    start();
    assertThat(
            rig.receive(
                new Address().lid(8).qp(1), ack(message, 1, 9), reply(message, 4, 127, 0, 0)))
        .isEmpty();
    assertThat(rig.agent.activeSends()).isEqualTo(1);
  }

  @Test
  void aRequesterTurnsTheTransferAroundAndDoesNotSendItAgain() {
    rig.request(PEER, message);
    rig.receive(ack(message, 1, 65));
    rig.offer(ack(message, 5, 65));
    assertThat(rig.sent.getFirst()[3]).isEqualTo((byte) MadMethod.SET);
    assertThat(rig.receive(ack(message, 5, 65), reply(message, 4, 127, 0, 0)))
        .containsExactly("ACK 0/1", "ACK 0/1");
    assertThat(rig.afterMs(749)).isEmpty();
    assertThat(rig.events).isEmpty();
    assertThat(rig.afterMs(1)).isEmpty();
    assertThat(rig.events).containsExactly("TIMED_OUT");
  }

  @Test
  void aResponderStartsWithTheWindowOfTheTurnaround() {
    rig.receive(segments(message).toArray(byte[][]::new));
    rig.receive(rmpp(message, RmppHeader.ACK, ACTIVE, 0, 0, 3));
    byte[] response = transfer(VENDOR, MadMethod.GET_RESP, 1, 2000);
    rig.agent.respond(PEER, Mads.of(response), 0, response.length);
    assertThat(rig.receive()).containsExactly("DATA 1", "DATA 2", "DATA 3");
  }

  @Test
  void goesOnWhereTheLinkPushedBack() {
    rig.room = 0;
    assertThat(rig.submit(PEER, message)).isEqualTo(ACCEPTED);
    rig.room = 3;
    assertThat(rig.receive()).containsExactly("DATA 1");
    assertThat(rig.receive(ack(message, 1, 65))).containsExactly("DATA 2", "DATA 3");
    rig.room = 9;
    assertThat(rig.receive()).containsExactly("DATA 4", "DATA 5");
  }

  @Test
  void timesOutOnALinkThatNeverClears() {
    rig.room = 0;
    rig.submit(PEER, message);
    IntStream.range(0, 3).forEach(_ -> rig.afterMs(250));
    assertThat(rig.events).containsExactly("TIMED_OUT");
  }
}
