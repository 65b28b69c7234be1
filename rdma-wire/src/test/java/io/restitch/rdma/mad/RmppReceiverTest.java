package io.restitch.rdma.mad;

import static io.restitch.rdma.mad.Mads.ACTIVE;
import static io.restitch.rdma.mad.Mads.FIRST;
import static io.restitch.rdma.mad.Mads.LAST;
import static io.restitch.rdma.mad.Mads.VENDOR;
import static io.restitch.rdma.mad.Mads.rmpp;
import static io.restitch.rdma.mad.Mads.segments;
import static io.restitch.rdma.mad.Mads.single;
import static io.restitch.rdma.mad.Mads.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.link.Address;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class RmppReceiverTest {
  private final byte[] message = transfer(VENDOR, MadMethod.SET, 1, 216 * 6 + 5);
  private final List<byte[]> segments = segments(message);
  private Rig rig = new Rig(settings -> settings.window(3));

  private List<String> receive(int... numbers) {
    return rig.receive(
        IntStream.of(numbers).mapToObj(n -> segments.get(n - 1)).toArray(byte[][]::new));
  }

  @Test
  void acksTheFirstSegmentEachFullWindowAndTheLast() {
    assertThat(receive(1, 2, 3, 4, 5, 6, 7)).containsExactly("ACK 1/4", "ACK 4/7", "ACK 7/7");
    assertThat(rig.delivered).containsExactly(Mads.data(message));
  }

  @Test
  void anEmptyTableIsOneSegment() {
    byte[] only = segments(transfer(MgmtClass.SA, 0x14, 1, 0)).getFirst();
    assertThat(ByteBuffer.wrap(only).getInt(32)).isEqualTo(20);
    assertThat(rig.receive(only)).containsExactly("ACK 1/1");
    assertThat(rig.delivered).containsExactly(new byte[0]);
  }

  @Test
  void keepsNothingAheadOfTheFirstSegmentOrAboveTheWindow() {
    assertThat(receive(2, 1, 5, 3, 4)).containsExactly("ACK 1/4");
    assertThat(receive(2, 6, 7)).containsExactly("ACK 4/7");
    assertThat(rig.delivered).isEmpty();
    assertThat(rig.agent.counters().unmatched()).isEqualTo(2);
  }

  @Test
  void aRepeatDrawsAnAckOnlyIfItWasAcknowledged() {
    receive(1, 2, 4);
    assertThat(receive(2, 4)).isEmpty();
    assertThat(receive(1, 2)).containsExactly("ACK 2/4", "ACK 2/4");
  }

  @Test
  void theFirstCopyOfASegmentWins() {
    byte[] changed = segments.get(2).clone();
    changed[100]++;
    receive(1, 3);
    rig.receive(changed);
    receive(2, 4, 5, 6, 7);
    assertThat(rig.delivered).containsExactly(Mads.data(message));
  }

  @Test
  void aFinishedTransferIsAcknowledgedButNotDeliveredForTenSeconds() {
    receive(1, 2, 3, 4, 5, 6, 7);
    rig.afterMs(9_999);
    assertThat(receive(7, 1)).containsExactly("ACK 7/7", "ACK 7/7");
    rig.afterMs(1);
    assertThat(receive(7, 1)).containsExactly("ACK 1/4");
    assertThat(rig.events).containsExactly("request");
  }

  @Test
  void abortsAfterFortySecondsWhateverTheProgress() {
    receive(1);
    rig.afterMs(39_999);
    receive(3);
    assertThat(rig.afterMs(1)).containsExactly("ABORT 118");
    assertThat(rig.events).containsExactly("AGED [2, 4..7]");
    assertThat(receive(2, 1, 2, 3, 4, 5, 6, 7)).endsWith("ACK 7/7");
    assertThat(rig.delivered).containsExactly(Mads.data(message));
  }

  @Test
  void aStopOrAbortLeavesAReassemblyAlone() {
    receive(1, 2);
    assertThat(rig.receive(rmpp(message, 4, ACTIVE, 127, 0, 0), rmpp(message, 3, ACTIVE, 1, 0, 0)))
        .isEmpty();
    receive(3, 4, 5, 6, 7);
    assertThat(rig.events).containsExactly("request");
  }

  @Test
  void eachBrokenRuleDrawsItsAbort() {
    byte[] version2 = segments.getFirst().clone();
    version2[24] = 2;
    assertThat(
            rig.receive(
                version2,
                rmpp(message, 5, ACTIVE, 0, 1, 0),
                rmpp(message, 1, ACTIVE | FIRST, 1, 1, 0),
                rmpp(message, 2, ACTIVE, 1, 1, 1),
                rmpp(message, 3, ACTIVE, 0, 0, 0),
                rmpp(message, 4, ACTIVE, 117, 0, 0),
                rmpp(message, 1, ACTIVE, 0, 1, 0),
                rmpp(message, 1, ACTIVE | FIRST, 0, 2, 0),
                rmpp(message, 1, ACTIVE | FIRST | LAST, 0, 1, 3),
                rmpp(message, 2, ACTIVE, 0, 2, 1)))
        .containsExactly(
            "ABORT 125",
            "ABORT 121",
            "ABORT 124",
            "ABORT 124",
            "ABORT 124",
            "ABORT 124",
            "ABORT 120",
            "ABORT 120",
            "ABORT 119",
            "ABORT 122");
    assertThat(rig.agent.counters().malformed()).isEqualTo(10);
    assertThat(rig.agent.activeReceives()).isZero();
  }

  @Test
  void hugeNumbersAndLengthsReserveNothing() {
    for (long huge : new long[] {1L << 31, (1L << 32) - 1}) {
      rig = new Rig();
      assertThat(
              rig.receive(
                  rmpp(message, 1, ACTIVE | FIRST, 0, 1, huge),
                  rmpp(message, 1, ACTIVE, 0, huge, 0),
                  rmpp(message, 1, ACTIVE | LAST, 0, 2, huge)))
          .containsExactly("ACK 1/65", "ACK 2/65");
      assertThat(rig.delivered.getFirst()).hasSize(2 * 216);
    }
  }

  @Test
  void segmentsPastTheLastDoNotReachALaterTransfer() {
    receive(1, 4);
    rig.receive(rmpp(segments.get(1), 1, ACTIVE | LAST, 0, 2, 4));
    byte[] later = transfer(VENDOR, MadMethod.SET, 2, 700);
    rig.receive(segments(later).toArray(byte[][]::new));
    assertThat(rig.events).containsExactly("request", "request");
    assertThat(rig.delivered.getLast()).isEqualTo(Mads.data(later));
  }

  @Test
  void sendersThatDifferOnlyInTheirGidStayApart() {
    for (int i = 0; i < 7; i++) {
      rig.receive(new Address().gid(0, 1).qp(1), segments.get(i));
      rig.receive(new Address().gid(0, 2).qp(1), segments.get(i));
    }
    assertThat(rig.events).containsExactly("request", "request");
  }

  @Test
  void aResponseWithNoRequestIsDropped() {
    assertThat(
            rig.receive(segments(transfer(VENDOR, 0x81, 1, 9)).getFirst(), single(VENDOR, 0x81, 1)))
        .isEmpty();
    assertThat(rig.agent.counters().unmatched()).isEqualTo(2);
  }

  @Test
  void stopsATransferThatIsTooLarge() {
    rig = new Rig(settings -> settings.maxBytes(2000));
    assertThat(receive(1, 2, 3, 4, 5, 6, 7)).containsExactly("ACK 1/65", "STOP 1");
    assertThat(rig.events).containsExactly("TOO_LARGE [6..7]");
  }

  @Test
  void aFloodOfFirstSegmentsEvictsItselfAndNotAnHonestTransfer() {
    rig = new Rig(settings -> settings.maxTransfers(100));
    for (int i = 0; i < 7 * 90; i++) {
      if (i % 90 == 0) {
        receive(i / 90 + 1);
      }
      rig.receive(rmpp(single(VENDOR, 2, 100 + i), 1, ACTIVE | FIRST, 0, 1, 0));
      assertThat(rig.agent.activeReceives()).isLessThanOrEqualTo(100);
    }
    assertThat(rig.delivered).containsExactly(Mads.data(message));
    rig.agent.close();
    assertThat(rig.events).hasSize(631).containsOnly("request", "FLOW_LIMIT [2]", "CLOSED [2]");
  }

  @Test
  void stopsTheStalestTransferAtTheLimitOnBytes() {
    rig = new Rig(settings -> settings.maxBytes(3000));
    for (int tid = 100; tid < 111; tid++) {
      rig.receive(rmpp(single(VENDOR, 2, tid), 1, ACTIVE | FIRST, 0, 1, 0));
    }
    assertThat(receive(1, 2, 3, 4, 5, 6, 7)).contains("STOP 1").endsWith("ACK 7/65");
    assertThat(rig.events).containsOnly("BYTE_LIMIT [2]", "request");
    assertThat(rig.delivered).containsExactly(Mads.data(message));
  }

  @Test
  void aFloodOfFinishedTransfersKeepsNoNewOneOut() {
    rig = new Rig(settings -> settings.maxTransfers(2));
    for (int tid = 0; tid < 100; tid++) {
      rig.receive(segments(transfer(VENDOR, 2, tid, 1)).getFirst());
    }
    assertThat(rig.delivered).hasSize(100);
    assertThat(rig.agent.counters().forgottenEarly()).isEqualTo(100 - 16);
  }

  @Property(seed = "4", tries = 300)
  void answersLikeAModelOfLinux(
      @ForAll @Size(max = 80) List<@IntRange(min = 1, max = 7) Integer> arrivals) {
    rig = new Rig(settings -> settings.window(3));
    var held = new boolean[9];
    int prefix = 0;
    int acked = 0;
    int window = 1;
    for (int n : arrivals) {
      boolean answers = n <= acked || prefix == 7;
      if (n <= window && !answers && !held[n]) {
        held[n] = true;
        while (held[prefix + 1]) {
          prefix++;
        }
        answers = prefix == 7 || prefix == window;
        window += prefix == window && prefix < 7 ? 3 : 0;
      }
      acked = answers ? prefix : acked;
      assertThat(receive(n))
          .isEqualTo(answers ? List.of("ACK " + prefix + "/" + window) : List.of());
    }
    assertThat(rig.delivered)
        .hasSize(prefix / 7)
        .allMatch(data -> Arrays.equals(data, Mads.data(message)));
  }
}
