package io.restitch.reassembly;

import static io.restitch.reassembly.Outcome.CONFLICT;
import static io.restitch.reassembly.Outcome.DELIVERED;
import static io.restitch.reassembly.Outcome.DUPLICATE;
import static io.restitch.reassembly.Outcome.HELD;
import static io.restitch.reassembly.Outcome.LATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReassemblyTableTest {
  private static final long MINUTE_NS = 60_000_000_000L;

  private final Script script = new Script();
  private final ReassemblyTable table = script.table;

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "wrap, F16777214 M16777215 L0, F16777214M16777215L0",
    "Middle before First, M2 F1 L3, F1M2L3",
    "Last before Middle, F1 L3 M2, F1M2L3",
    "repeated First, F1 M2 F1 L3, F1M2L3",
    "go-back-N, F1 M2 L3 F1 M2 L3, F1M2L3",
    "next message overtakes, F1 M2 F4 L3 M5 L6, F1M2L3;F4M5L6",
    "later message completes first, F1 F3 L4 L2, F3L4;F1L2",
    "capture starts mid-message, M2 L3 F4 L5, F4L5;CLOSED [1]",
    "two messages never mix, F1 M2 M5 L6, CLOSED [3..4]",
    "a gap between messages, O1 O5, O1;O5;CLOSED [2..4]",
    "no Last, F1 M2, CLOSED [3]",
    "a First straight after a Middle, F1 L2 F3 M4 F5 L6, F1L2;F5L6;CLOSED []",
    "fragments of unequal length, F1 L2 F8 M10 L11 M9 O3 O4 O5 O6 O7, F1L2;F8M9M10L11;O3;O4;O5;O6;O7"
  })
  void deliversOrReports(String name, String fragments, String events) {
    script.offer(fragments);
    table.close();
    assertThat(String.join(";", script.events)).isEqualTo(events);
  }

  @Test
  void theFirstCopyWinsAndAnotherIsCounted() {
    script.offer("F1");
    assertThat(table.offer(0, 1, Position.FIRST, Script.bytes("XX"), 0, 2, 0)).isEqualTo(CONFLICT);
    assertThat(script.offer("F1 L2 L2")).containsExactly(DUPLICATE, DELIVERED, DUPLICATE);
    assertThat(script.events).containsExactly("F1L2");
    assertThat(table.counters().conflicts()).isEqualTo(1);
    assertThat(table.counters().duplicates()).isEqualTo(2);
    assertThat(table)
        .hasToString(
            "flows=1 heldFragments=0 heldBytes=0 messages=1 drops=0 duplicates=2 conflicts=1 late=0"
                + " restarts=0 evictedFlows=0");
  }

  @Test
  void skippedNumbersAreNoGap() {
    script.offer("O1 O9");
    assertThat(table.skip(0, 1, 4, 0)).isEqualTo(3);
    assertThat(table.skip(0, 7, 0, 0)).isZero();
    assertThat(table.skip(0, 10, 100_000, 0)).isEqualTo(100_000);
    script.offer("O100010");
    table.close();
    assertThat(script.events).containsExactly("O1", "O9", "O100010", "CLOSED [5..8]");
  }

  @Test
  void skipLeavesAMessageThatHoldsAFragmentInTheRange() {
    script.offer("F1 L3");
    assertThat(table.skip(0, 1, 4, 0)).isEqualTo(1);
    assertThat(script.offer("M2 O4")).containsExactly(DELIVERED, DUPLICATE);
  }

  @Test
  void ageRunsFromTheLastNewFragment() {
    script.offer("O0 F1");
    script.nowNs = 10;
    script.offer("M2");
    script.nowNs = 20;
    script.offer("M2 F5");
    assertThat(table.expire(MINUTE_NS + 9)).isZero();
    assertThat(table.expire(MINUTE_NS + 10)).isEqualTo(1);
    assertThat(script.take()).containsExactly("O0", "AGED [3..4]");
    assertThat(script.offer("O0 F1 L4 L6")).containsExactly(DUPLICATE, LATE, LATE, DELIVERED);
    assertThat(table.counters().late()).isEqualTo(2);
    assertThat(table.counters().drops(DropReason.AGED)).isEqualTo(1);
  }

  @Test
  void anOfferDropsWhatHasAgedOutFirst() {
    script.offer("F1 M2 L3 F4 M5");
    script.nowNs = MINUTE_NS;
    assertThat(script.offer("M6 L7 O8")).containsExactly(LATE, LATE, DELIVERED);
    assertThat(script.events).containsExactly("F1M2L3", "AGED [6]", "O8");
  }

  @Test
  void timeNeverGoesBackAndMayBeNegative() {
    script.nowNs = -5;
    script.offer("F1 M2 L3 F4");
    script.nowNs = -MINUTE_NS;
    script.offer("M5");
    assertThat(table.expire(MINUTE_NS - 6)).isZero();
    assertThat(table.expire(MINUTE_NS - 5)).isEqualTo(1);
  }

  @Test
  void anAgeLimitOfForEverNeverEnds() {
    var patient = new Script(builder -> builder.maxAgeNs(Long.MAX_VALUE));
    patient.offer("F1");
    assertThat(patient.table.expire(Long.MAX_VALUE)).isZero();
  }

  @Test
  void aNumberOutsideTheWindowStartsAnEpoch() {
    script.offer("O100000 F100001 O34465 O200000 O165538 L100002 O100000");
    assertThat(script.events)
        .containsExactly(
            "O100000",
            "restart 34465",
            "O34465",
            "restart 200000",
            "O200000",
            "O165538",
            "F100001L100002");
    assertThat(table.counters().restarts()).isEqualTo(2);
    assertThat(table.flows()).isEqualTo(1);
  }

  @Test
  void theWindowReachesAsFarAsItSays() {
    var narrow = new Script(builder -> builder.repeatWindow(10));
    narrow.offer(1, "O100 O91 O110");
    narrow.offer(2, "O100 O90");
    narrow.offer(3, "O100 O111");
    assertThat(narrow.events)
        .filteredOn(event -> event.contains("restart"))
        .containsExactly("2: restart 90", "3: restart 111");
  }

  @Test
  void anOldEpochStaysUntilItAgesOut() {
    script.offer("O1 O1000000");
    script.nowNs = MINUTE_NS - 1;
    assertThat(script.offer("O1")).containsExactly(DUPLICATE);
    script.nowNs = 2 * MINUTE_NS - 2;
    assertThat(script.offer("O1")).containsExactly(DUPLICATE);
    script.nowNs = 3 * MINUTE_NS;
    assertThat(script.offer("O1000000 O1")).containsExactly(DUPLICATE, DELIVERED);
  }

  @Test
  void aFlowOutlivesAStrayPacket() {
    script.offer("O1 O1000000 O2");
    script.nowNs = 2 * MINUTE_NS;
    assertThat(script.offer("O2 O1000000")).containsExactly(DUPLICATE, DELIVERED);
  }

  @Test
  void aFifthEpochEndsTheOldest() {
    script.offer("F1 O1000000 O2000000 O3000000");
    script.take();
    script.offer("O4000000");
    assertThat(script.events).containsExactly("restart 4000000", "RESTARTED [2]", "O4000000");
  }

  @Test
  void resetReportsAndForgetsEveryEpoch() {
    script.offer("F1 F1000000 L1000001 F1000002");
    script.take();
    assertThat(table.reset(0)).isTrue();
    assertThat(table.reset(0)).isFalse();
    assertThat(table.flows()).isZero();
    script.offer("O1000000");
    assertThat(script.events).containsExactly("RESET [2]", "RESET [1000003]", "O1000000");
  }

  @Test
  void underDiscardOnlyANewerStartDropsAMessage() {
    var unreliable = new Script(builder -> builder.policy(ReassemblyTable.Policy.DISCARD));
    unreliable.offer("O1 F4 O1 F4 O2 L5 F6 M7 O10 L8 O3");
    assertThat(unreliable.events)
        .containsExactly("O1", "O2", "F4L5", "SUPERSEDED [8..9]", "O10", "O3");
  }

  @Test
  void tellsTheGaplessPrefixAndPrintsItsState() {
    script.offer("F1 M2 M3 L4 F5 M6");
    assertThat(table.gaplessPrefix(0, 5)).isEqualTo(2);
    assertThat(table.describe(0)).isEqualTo("next=7 open=[5..6 lacks 0]");
    script.offer("M9 F11");
    assertThat(table.gaplessPrefix(0, 5)).isEqualTo(2);
    assertThat(table.describe(0)).isEqualTo("next=12 open=[5..10 lacks 3, 11 lacks 0]");
    assertThat(List.of(1, 6, 12, 1_000_000)).allMatch(first -> table.gaplessPrefix(0, first) == 0);
    assertThat(table.gaplessPrefix(7, 5)).isZero();
    assertThat(table.describe(7)).isEqualTo("unknown");
  }

  @Test
  void aCutFragmentKeepsItsWireLength() {
    var seen = new ArrayList<Object>();
    var cut =
        new Script(
                builder ->
                    builder.onMessage(
                        (_, m) ->
                            seen.addAll(
                                List.of(
                                    Script.text(m),
                                    m.intactLength(),
                                    m.wireLength(1),
                                    m.lastSequence(),
                                    m.toString()))))
            .table;
    MemorySegment bytes = Script.bytes("abcdef");
    cut.offer(0, 1, Position.FIRST, bytes, 0, 2, 2, 0, 0);
    cut.offer(0, 2, Position.MIDDLE, bytes, 2, 1, 100, 0, 0);
    assertThat(cut.offer(0, 2, Position.MIDDLE, bytes, 2, 3, 100, 0, 0)).isEqualTo(DUPLICATE);
    assertThat(cut.offer(0, 2, Position.MIDDLE, bytes, 2, 1, 99, 0, 0)).isEqualTo(CONFLICT);
    cut.offer(0, 3, Position.LAST, bytes, 4, 2, 2, 0, 0);
    assertThat(seen).containsExactly("abcef", 3, 100, 3, "[1..3] 104 bytes");
  }

  @Test
  void aHandlerThatThrowsHarmsNoLaterMessage() {
    var lengths = new ArrayList<Integer>();
    var released = new ArrayList<Long>();
    var throwing =
        ReassemblyTable.builder(SerialSpace.BITS_24)
            .borrowing((_, _, tag) -> released.add(tag))
            .onMessage(
                (_, message) -> {
                  lengths.add(message.intactLength());
                  if (lengths.size() < 3) {
                    throw new ArithmeticException();
                  }
                })
            .build();
    var bytes = MemorySegment.ofArray(new byte[1376]);
    for (int first = 0; first < 9; first += 3) {
      int last = first + 2;
      throwing.offer(0, first, Position.FIRST, bytes, 0, 1376, 1376, first, 0);
      throwing.offer(0, first + 1, Position.MIDDLE, bytes, 0, 1376, 1376, first + 1, 0);
      Runnable finish = () -> throwing.offer(0, last, Position.LAST, bytes, 0, 100, 100, last, 0);
      if (first < 6) {
        assertThatThrownBy(finish::run).isInstanceOf(ArithmeticException.class);
      } else {
        finish.run();
      }
    }
    assertThat(lengths).containsExactly(2852, 2852, 2852);
    assertThat(released).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
  }

  @Test
  void closeFinishesThoughEveryHandlerThrows() {
    var released = new ArrayList<Long>();
    var hostile =
        new Script(
            builder ->
                builder
                    .onRestart((_, _) -> fail("restart"))
                    .onDrop((_, _, missing) -> fail("drop " + missing))
                    .borrowing((_, _, tag) -> fail("release " + released.add(tag))));
    hostile.offer("F1 F3");
    assertThatThrownBy(() -> hostile.offer("F1000000")).hasMessage("restart");
    assertThatThrownBy(hostile.table::close)
        .hasMessage("drop [2]")
        .hasSuppressedException(new ArithmeticException("release true"));
    assertThat(released).containsExactly(1L, 3L, 1_000_000L);
  }

  @Test
  void aHandlerMayReadTheTableButNotChangeIt() {
    var self = new Script[1];
    self[0] =
        new Script(
            builder ->
                builder.onMessage(
                    (flow, _) -> {
                      if (flow == 1 && self[0].table.heldFragments() == 1) {
                        self[0].offer("M5");
                      }
                    }));
    self[0].offer("F1 M2 L3 F4");
    assertThatIllegalStateException()
        .isThrownBy(() -> self[0].offer(1, "O1"))
        .withMessageContaining("handler");
    assertThat(self[0].offer("M5 L6")).containsExactly(HELD, DELIVERED);
  }

  @Test
  void aMessageIsGatheredWhenBorrowedAndInvalidAfterItsHandler() {
    var kept = new ArrayList<Message>();
    var borrowing =
        new Script(
            builder ->
                builder
                    .borrowing((_, _, _) -> {})
                    .onMessage(
                        (_, message) -> {
                          kept.add(message);
                          assertThat(message.isContiguous()).isFalse();
                          assertThatIllegalStateException().isThrownBy(message::buffer);
                          assertThatIllegalStateException().isThrownBy(message::offset);
                        }));
    borrowing.offer("F1 L2");
    assertThatIndexOutOfBoundsException().isThrownBy(() -> kept.getFirst().buffer(0));
  }

  @Test
  void badCallsThrowAndTakeNothing() {
    MemorySegment two = Script.bytes("xy");
    var borrowing = new Script(builder -> builder.borrowing((_, _, _) -> {}));
    for (Script each : List.of(script, borrowing)) {
      each.offer("F1 M2 L3");
      for (String fragment : List.of("O4", "F5", "M6", "L7")) {
        for (Position position : Position.values()) {
          int sequence = Integer.parseInt(fragment.substring(1));
          assertThatIndexOutOfBoundsException()
              .isThrownBy(() -> each.table.offer(0, sequence, position, two, 1, 2, 0));
          assertThatIndexOutOfBoundsException()
              .isThrownBy(() -> each.table.offer(0, sequence, position, two, 1, -1, 0));
        }
        each.offer(fragment);
      }
      assertThat(each.events).containsExactly("F1M2L3", "O4", "F5M6L7");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> table.offer(0, 8, Position.ONLY, two, 0, 2, 1, 0, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> table.skip(0, 8, -1, 0));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ReassemblyTable.builder(SerialSpace.BITS_16).repeatWindow(32_769))
        .withMessage("repeatWindow must be in 1..32768: 32769");
    table.close();
    table.close();
    assertThatIllegalStateException()
        .isThrownBy(() -> script.offer("M8"))
        .withMessage("the table is closed");
  }

  private static void fail(String message) {
    throw new ArithmeticException(message);
  }
}
