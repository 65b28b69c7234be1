package io.restitch.rdma.transport;

import static io.restitch.rdma.transport.Wire.A;
import static io.restitch.rdma.transport.Wire.B;
import static io.restitch.rdma.transport.Wire.bytes;
import static io.restitch.rdma.transport.Wire.send;
import static io.restitch.rdma.transport.Wire.sentBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.testing.Samples;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.junit.jupiter.api.Test;

class TrackerReadsTest {
  private static final int LENGTH = 3500;
  private static final String WHOLE = "READ 10 3500 va=5000 rkey=7";

  private final Recorder seen = new Recorder();
  private final Wire wire = new Wire(seen.tracker);

  @Test
  void aRetryMayBeAnsweredWithMiddleAndLast() {
    wire.play(request(0)).play(answer(0), 0, 1).play(request(2)).play(answer(0), 2, 3);

    assertWhole(WHOLE);
    assertThat(seen.tracker.counters().readRequests()).isOne();
  }

  @Test
  void aRetryMayBeAnsweredWithAFreshFirstOrOnly() {
    wire.play(request(0)).play(answer(0), 0).play(request(1)).play(answer(1), 0, 1);
    wire.play(request(3)).play(answer(3));

    assertWhole(WHOLE);
  }

  @Test
  void theRequestPlacesAFreshFirstThatOvertakesWhatItContinues() {
    wire.play(request(0)).play(request(2)).play(answer(2)).play(answer(0), 1, 0);

    assertWhole(WHOLE);
  }

  @Test
  void theRetryPlacesAFreshFirstAmongConnectionsWithUnrelatedPsns() {
    wire.play(sentBy(A, 4, writer -> writer.psn(5_000_000).fetchAdd(0, 0, 0)));
    wire.play(request(0)).play(request(2)).play(answer(2)).play(answer(0), 1, 0);
    assertWhole(WHOLE);
  }

  @Test
  void aFreshFirstWhoseRetryWasNotCapturedIsNoWholeRead() {
    wire.play(request(0)).play(answer(2));
    assertThat(seen.finish().messages).isEmpty();
    assertThat(seen.incomplete).containsExactly("READ MALFORMED [10..11]");
  }

  @Test
  void theRequestTellsWhichResponsesAreMissing() {
    seen.tracker.connect(A, 1, 5, B, 2, 0, 1024);
    wire.play(sentBy(A, 2, writer -> writer.psn(5).readRequest(0, 7, 0))).play(send(6, 4000));
    wire.play(sentBy(B, 1, writer -> writer.readResponse(5, bytes(0), 0, 0)));
    wire.play(request(0)).play(answer(0), 1);
    assertThat(seen.finish().incomplete).containsExactly("READ CLOSED [10, 12..13]");
  }

  @Test
  void aReusedQueuePairMayStartWithAReadAtALargerMtu() {
    wire.play(send(0, 2000));
    wire.play(
        sentBy(
            A,
            2,
            writer -> {
              writer.mtu(4096).psn(900_000).readRequest(0, 7, 8192);
              writer.send(bytes(1), 0, 1);
            }));
    assertThat(seen.finish().messages).containsExactly("SEND 0 2000", "SEND 900002 1");
  }

  @Test
  void aRetryThatFollowsAWholeAnswerRepeatsNothingThoughItsBytesChanged() {
    wire.play(request(0)).play(answer(0)).play(request(2));
    wire.play(sentBy(B, 1, writer -> writer.readResponse(12, bytes(1452), 0, 1452)));

    assertWhole(WHOLE);
    assertThat(seen.tracker.counters().retransmissions()).isEqualTo(3);
  }

  @Test
  void aRetryOfOnlyTheLostPartDoesNotEndTheRead() {
    wire.play(request(0)).play(answer(0), 0, 2);
    wire.play(sentBy(A, 2, writer -> writer.psn(11).readRequest(6024, 7, 1024)));
    wire.play(sentBy(B, 1, writer -> writer.readResponse(11, bytes(LENGTH), 1024, 1024)));
    wire.play(answer(0), 3);

    assertWhole(WHOLE);
  }

  @Test
  void theAddressComesFromARetryIfTheRequestWasNotCaptured() {
    wire.play(answer(0), 0, 1).play(request(2)).play(answer(2));

    assertWhole(WHOLE);
  }

  @Test
  void anAnswerBeforeItsRequestIsDeliveredWithoutAnAddress() {
    wire.play(answer(0)).play(request(0));

    assertWhole("READ 10 3500");
  }

  @Test
  void theTailOfAReadThatBeganBeforeTheCaptureIsIncomplete() {
    wire.play(request(2)).play(answer(0), 2, 3);

    assertThat(seen.finish().messages).isEmpty();
    assertThat(seen.incomplete).containsExactly("READ CLOSED [11]");
  }

  @Test
  void withTheMtuUnknownAReadsPsnsAreNoGapButLostOnesStillAre() {
    wire.play(request(0)).play(send(14, 1));
    wire.play(sentBy(A, 2, writer -> writer.psn(15).readRequest(0, 7, LENGTH))).play(send(21, 2));

    assertThat(seen.finish().incomplete).containsExactly("gap CLOSED [19..20]");
  }

  @Test
  void withTheMtuUnknownAnOvertakenMessageIsNotTakenForPartOfARead() {
    wire.play(request(0)).play(send(17, 1)).play(send(14, 2)).play(send(15, 3)).play(send(16, 4));

    assertThat(seen.finish().messages).hasSize(4);
    assertThat(seen.incomplete).isEmpty();
  }

  @Test
  void aReadOfMorePsnsThanTheRepeatWindowIsNoRestart() {
    wire.play(
        sentBy(
            A,
            2,
            writer -> {
              writer.readRequest(0, 7, 1 << 30);
              writer.send(bytes(1), 0, 1);
            }));

    assertThat(seen.finish().messages).containsExactly("SEND 1048576 1");
    assertThat(seen.events).isEmpty();
    assertThat(seen.incomplete).isEmpty();
  }

  @Test
  void aReadThatIsNeverAnsweredIsReportedIfTheOtherDirectionIsThere() {
    wire.play(send(8, 1025))
        .play(sentBy(B, 1, writer -> writer.acknowledge(9, Aeth.ACK)))
        .play(request(0));

    assertThat(seen.finish().incomplete).containsExactly("READ CLOSED [10..13]");
  }

  @Test
  void theEmptyAnswerToAFlushIsNoReadButThatToAnEmptyReadIs() {
    wire.play(
        sentBy(
            A,
            2,
            writer -> {
              writer.flush(64, 7, 4096, 0, 2);
              writer.atomicWrite(64, 7, 1);
              writer.readRequest(64, 7, 0);
            }));
    for (int psn : new int[] {0, 1, 2}) {
      wire.play(sentBy(B, 1, writer -> writer.readResponse(psn, bytes(0), 0, 0)));
    }

    assertThat(seen.finish().messages).containsExactly("READ 2 0 va=64 rkey=7");
    assertThat(seen.incomplete).isEmpty();
  }

  @Test
  void equalReadsOnTwoConnectionsAreDeliveredButNoAddressIsGuessed() {
    wire.play(request(0)).play(sentBy(A, 4, writer -> writer.psn(10).readRequest(9000, 8, LENGTH)));
    wire.play(answer(0))
        .play(sentBy(B, 3, writer -> writer.readResponse(10, bytes(LENGTH), 0, LENGTH)));

    assertThat(seen.finish().messages).containsExactly("READ 10 3500", "READ 10 3500");
    assertThat(seen.incomplete).isEmpty();
  }

  private void assertWhole(String message) {
    assertThat(seen.finish().messages).containsExactly(message);
    assertThat(seen.rows)
        .containsExactly(Samples.row("read", bytes(LENGTH).toArray(ValueLayout.JAVA_BYTE)));
    assertThat(seen.incomplete).isEmpty();
  }

  /** Asks for the READ from its response number {@code from} on. */
  private static List<byte[]> request(int from) {
    return sentBy(
        A,
        2,
        writer -> writer.psn(10 + from).readRequest(5000 + 1024L * from, 7, LENGTH - 1024 * from));
  }

  /** Answers that request as if it were a READ of its own. */
  private static List<byte[]> answer(int from) {
    return sentBy(
        B,
        1,
        writer ->
            writer.readResponse(10 + from, bytes(LENGTH), 1024L * from, LENGTH - 1024 * from));
  }
}
