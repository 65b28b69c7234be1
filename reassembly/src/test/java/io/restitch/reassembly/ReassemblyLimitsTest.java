package io.restitch.reassembly;

import static io.restitch.reassembly.Outcome.DELIVERED;
import static io.restitch.reassembly.Outcome.DROPPED;
import static io.restitch.reassembly.Outcome.HELD;
import static io.restitch.reassembly.Outcome.LATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.SerialSpace;
import io.restitch.testing.Allocation;
import java.lang.foreign.MemorySegment;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReassemblyLimitsTest {
  private static final long SECOND_NS = 1_000_000_000;
  private static final MemorySegment BYTES = MemorySegment.ofArray(new byte[4096]);

  @Test
  void theStalestFlowGoesAtTheFlowLimit() {
    var script = new Script(builder -> builder.maxFlows(4));
    script.offer(1, "F1 M2 L3 F4");
    for (int flow = 2; flow <= 4; flow++) {
      script.offer(flow, "F1");
    }
    script.offer(1, "M5");
    script.offer(5, "F1");
    assertThat(script.events).containsExactly("1: F1M2L3", "2: FLOW_LIMIT [2]");
    assertThat(script.table.flows()).isEqualTo(4);
    assertThat(script.table.counters().evictedFlows()).isEqualTo(1);
  }

  @Test
  void theStalestMessageGoesAtTheFragmentAndByteLimits() {
    for (var script :
        new Script[] {new Script(b -> b.maxFragments(3)), new Script(b -> b.maxBytes(6))}) {
      script.offer(1, "F1");
      script.offer(2, "F1");
      script.offer(1, "M2");
      assertThat(script.offer(3, "F1")).containsExactly(HELD);
      assertThat(script.take()).singleElement().asString().matches("2: \\w+_LIMIT \\[2]");
      assertThat(script.offer(1, "L3")).containsExactly(DELIVERED);
      assertThat(script.take()).containsExactly("1: F1M2L3");
    }
  }

  @Test
  void roomSetAsideForAnOrderlyMessageEvictsNobody() {
    var script = new Script(builder -> builder.maxFragments(4));
    script.offer(1, "F1 M2 M3 L4 F5");
    script.offer(2, "F1 M2 M3");
    script.offer(1, "L6");
    assertThat(script.events).containsExactly("1: F1M2M3L4", "1: F5L6");
  }

  @Test
  void anOversizedMessageIsReportedOnceAndTheNextIsDelivered() {
    var script = new Script(builder -> builder.maxMessageBytes(4));
    assertThat(script.offer("F1 M2 M3 M4 L5 F6 L7 O00008 O9"))
        .containsExactly(HELD, HELD, DROPPED, LATE, LATE, HELD, DELIVERED, DROPPED, DELIVERED);
    assertThat(script.events).containsExactly("TOO_LARGE [4]", "F6L7", "TOO_LARGE []", "O9");
  }

  @Test
  void halvesOfTwoMessagesDoNotCountAsOneTooLarge() {
    var script = new Script(builder -> builder.maxMessageBytes(6));
    script.offer("F1 M2 M5 L6 L3 F4");
    assertThat(script.events).containsExactly("F1M2L3", "F4M5L6");
  }

  @Test
  void wireLengthsNearTheIntLimitAreTooLarge() {
    var script = new Script();
    script.table.offer(0, 1, Position.FIRST, BYTES, 0, 1, Integer.MAX_VALUE, 0, 0);
    assertThat(script.events).containsExactly("TOO_LARGE [2]");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, -1, 40_000})
  @Tag("slow")
  void aMillionEmptyMiddlesStayWithinTheLimit(int step) {
    var table = table(builder -> builder.maxFragments(1000));
    for (int i = 0; i < 1_000_000; i++) {
      table.offer(0, i * step, Position.MIDDLE, BYTES, 0, 0, 0);
    }
    assertThat(table.counters().drops(DropReason.FRAGMENT_LIMIT)).isPositive();
    assertThat(table.heldFragments()).isLessThanOrEqualTo(1000);
    assertThat(table.reservedBytes()).isLessThan(1 << 20);
  }

  @Test
  @Tag("slow")
  void anHonestFlowCompletesAmongFlowsThatNeverFinish() {
    long before = Allocation.liveBytes();
    var table = table(builder -> builder.maxFlows(10_000).maxBytes(1 << 20));
    for (int i = 0; i < 300_000; i++) {
      table.offer(1L + i, 0, Position.FIRST, BYTES, 0, 1024, i);
      table.offer(0, i, Position.of(i % 10 == 0, i % 10 == 9), BYTES, 0, 1024, i);
    }
    assertThat(table.counters().messages()).isEqualTo(30_000);
    assertThat(table.reservedBytes()).isLessThan(3 << 20);
    table.close();
    assertThat(table.counters().drops()).isEqualTo(300_000);
    assertThat(Allocation.liveBytes() - before).isLessThan(256 << 10);
    assertThat(table.reservedBytes()).isZero();
  }

  @Test
  @Tag("slow")
  void theReportOfALongMessageLeavesNothingBehind() {
    long before = Allocation.liveBytes();
    var table = table(builder -> builder.maxFragments(1 << 20));
    for (int i = 0; i < 200_000; i++) {
      table.offer(0, 2 * i, Position.MIDDLE, BYTES, 0, 0, 0);
    }
    for (int second = 60; second < 66; second++) {
      table.expire(second * SECOND_NS);
    }
    assertThat(Allocation.liveBytes() - before).isLessThan(256 << 10);
    assertThat(table.counters().drops()).isOne();
  }

  @Test
  void guessesAtMessageSizeStayWithinTheirAllowance() {
    var table = table(builder -> builder.maxBytes(4 << 20));
    for (int flow = 0; flow < 200; flow++) {
      for (int i = 0; i <= 64; i++) {
        table.offer(flow, i, Position.of(i % 64 == 0, i == 63), BYTES, 0, i < 64 ? 4096 : 1, 0);
      }
      table.offer(flow, 60_000, Position.MIDDLE, BYTES, 0, 4096, 0);
    }
    assertThat(table.counters().drops()).isZero();
    assertThat(table.reservedBytes()).isLessThan(5 << 20);
  }

  @Test
  void bareGapsKeepNoRoomForBytes() {
    var table = table(builder -> builder);
    for (int first = 0; first < 3000; first += 3) {
      table.offer(0, first, Position.FIRST, BYTES, 0, 4096, 0);
      table.offer(0, first + 1, Position.LAST, BYTES, 0, 4096, 0);
    }
    assertThat(table.counters().messages()).isEqualTo(1000);
    assertThat(table.reservedBytes()).isLessThan(64 << 10);
  }

  @Test
  void lastingReorderingDoesNotPileUpMemory() {
    var table = table(builder -> builder.maxBytes(1 << 20));
    for (int message = 0; message < 20_000; message++) {
      table.offer(0, 3 * (message + 4) + 1, Position.MIDDLE, BYTES, 0, 4096, 0);
      table.offer(0, 3 * message + 2, Position.LAST, BYTES, 0, 4096, 0);
      table.offer(0, 3 * message, Position.FIRST, BYTES, 0, 4096, 0);
    }
    assertThat(table.counters().messages()).isEqualTo(20_000 - 4);
    assertThat(table.counters().drops()).isZero();
    assertThat(table.reservedBytes()).isLessThan(2 << 20);
  }

  @Test
  @Tag("slow")
  void aLongMessageCompletesInReverseAndPastTheWindow() {
    var table = table(builder -> builder);
    for (int i = 59_999; i >= 0; i--) {
      table.offer(0, i, Position.of(i == 0, i == 59_999), BYTES, 0, 16, 0);
    }
    for (int i = 0; i < 400_000; i++) {
      table.offer(1, i, Position.of(i % 200_000 == 0, i % 200_000 == 199_999), BYTES, 0, 16, 0);
    }
    assertThat(table.counters().messages()).isEqualTo(3);
    assertThat(table.counters().restarts()).isZero();
  }

  @Test
  @Tag("slow")
  void idsChosenToCollideAreStillTheirOwnFlows() {
    long inverseOfMultiplier = 0xF1DE83E19937733DL;
    var table = table(builder -> builder);
    for (int last = 0; last < 2; last++) {
      for (int i = 0; i < 100_000; i++) {
        table.offer(
            i * inverseOfMultiplier, last, Position.of(last == 0, last == 1), BYTES, 0, 1, 0);
      }
    }
    assertThat(table.counters().messages()).isEqualTo(100_000);
  }

  @Test
  @Tag("slow")
  void anIdleFlowCostsAtMost512Bytes() {
    int flows = 20_000;
    long before = Allocation.liveBytes();
    var table = table(builder -> builder);
    for (int sequence = 0; sequence < 60; sequence += sequence < 8 ? 1 : 3) {
      for (int flow = 0; flow < flows; flow++) {
        var position =
            sequence < 8 ? Position.of(sequence % 2 == 0, sequence % 2 == 1) : Position.ONLY;
        table.offer(flow, sequence, position, BYTES, 0, 1024, 0);
      }
    }
    for (int second = 60; second < 66; second++) {
      table.expire(second * SECOND_NS);
    }
    assertThat((Allocation.liveBytes() - before) / flows).isLessThanOrEqualTo(512);
    assertThat(table.counters().drops()).isGreaterThan(10L * flows);
    assertThat(table.reservedBytes()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void makesNoGarbageOnceWarm(boolean borrowing) {
    var soak = new TableSoak(borrowing);
    soak.run(200_000);
    assertThat(Allocation.onceWarm(() -> soak.run(10_000))).isZero();
    soak.finish();
  }

  private static ReassemblyTable table(UnaryOperator<ReassemblyTableBuilder> settings) {
    return settings.apply(ReassemblyTable.builder(SerialSpace.BITS_24)).build();
  }
}
