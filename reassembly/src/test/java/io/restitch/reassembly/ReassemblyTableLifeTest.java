package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a table refuses, reports and lets go of between messages and at its end. */
class ReassemblyTableLifeTest {
  private static final long SECOND_NS = 1_000_000_000;

  @Test
  void aClosedTableRefusesEveryChange() {
    ReassemblyTable table = new Script().table;
    table.close();
    assertThatIllegalStateException().isThrownBy(() -> table.skip(0, 1, 1, 0));
    assertThatIllegalStateException().isThrownBy(() -> table.expire(0));
    assertThatIllegalStateException().isThrownBy(() -> table.reset(0));
  }

  @Test
  void aHandlerCannotCloseItsTable() {
    var scripts = new ArrayList<Script>();
    scripts.add(new Script(b -> b.onMessage((_, _) -> scripts.getFirst().table.close())));
    assertThatIllegalStateException().isThrownBy(() -> scripts.getFirst().offer("O1"));
    assertThat(scripts.getFirst().offer("F2")).containsExactly(Outcome.HELD);
  }

  @Test
  void aMessageCannotBeReadAfterItsHandler() {
    var kept = new ArrayList<Message>();
    new Script(builder -> builder.onMessage((_, message) -> kept.add(message))).offer("F1 L2");
    assertThatIndexOutOfBoundsException().isThrownBy(() -> kept.getFirst().buffer());
  }

  @Test
  void closingReportsTheStalestFirst() {
    var script = new Script();
    script.offer(1, "F1");
    script.offer(2, "F1");
    script.offer(1, "F5");
    script.table.close();
    assertThat(script.events).containsExactly("1: CLOSED [2..4]", "2: CLOSED [2]", "1: CLOSED [6]");
  }

  @Test
  void gapsBehindOnlysAndSkipsCountAgainstTheLimit() {
    var script = new Script(builder -> builder.maxFragments(2));
    script.offer("O1 O3 O5 O7");
    assertThat(script.take()).containsExactly("O1", "O3", "O5", "O7", "FRAGMENT_LIMIT [2]");
    script.table.skip(0, 9, 1, 0);
    assertThat(script.take()).containsExactly("FRAGMENT_LIMIT [4]");
    assertThat(script.table.counters().drops(DropReason.AGED)).isZero();
  }

  @Test
  void aMissingRunHasItsLastNumberAcrossTheWrap() {
    var runs = new ArrayList<List<Integer>>();
    var script = new Script(b -> b.onDrop((_, _, m) -> runs.add(List.of(m.first(0), m.last(0)))));
    script.offer("F16777214 L3");
    script.table.close();
    assertThat(runs).containsExactly(List.of(16777215, 2));
  }

  @Test
  void theNinthRangeGivenUpJoinsTheEarliestTwo() {
    var script = new Script();
    script.offer("O0 O2 O4 O6 O8 O10 O12 O14 O16");
    script.table.expire(script.nowNs += 60 * SECOND_NS);
    assertThat(script.offer("O2 O18")).containsExactly(Outcome.DUPLICATE, Outcome.DELIVERED);
    script.table.expire(script.nowNs += 60 * SECOND_NS);
    assertThat(script.offer("O2 O4")).containsExactly(Outcome.LATE, Outcome.DUPLICATE);
  }

  @Test
  void anOldEpochAgesFromTheRestart() {
    var script = new Script();
    script.offer("O1");
    script.nowNs = 50 * SECOND_NS;
    script.offer("O1000000");
    script.table.expire(109 * SECOND_NS);
    assertThat(script.table.remembers(0, 1)).isTrue();
    script.table.expire(110 * SECOND_NS);
    assertThat(script.table.remembers(0, 1)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"O50000", "M50000", "L50000"})
  void aStrayInsideTheWindowDoesNotCutOffAFlowThatKeepsSending(String stray) {
    var onlys = new Script();
    var reversed = new Script();
    onlys.offer("O0 " + stray);
    reversed.offer("O0 " + stray);
    for (int i = 1; i <= 100; i++) {
      onlys.nowNs = reversed.nowNs = i * SECOND_NS;
      assertThat(onlys.offer("O" + i)).containsExactly(Outcome.DELIVERED);
      assertThat(reversed.offer("L" + 2 * i + " F" + (2 * i - 1))).endsWith(Outcome.DELIVERED);
    }
    assertThat(onlys.table.expire(160 * SECOND_NS - 1)).isZero();
    assertThat(onlys.table.expire(160 * SECOND_NS)).isOne();
    assertThat(onlys.events.getLast()).startsWith("AGED [101..49999");
  }

  @Test
  void aBufferThatCannotBeReadChangesNothing() throws InterruptedException {
    MemorySegment closed;
    try (var arena = Arena.ofConfined()) {
      closed = arena.allocate(2);
    }
    var foreign = new ArrayList<MemorySegment>();
    Thread.ofPlatform().start(() -> foreign.add(Arena.ofConfined().allocate(2))).join();
    var script = new Script();
    script.offer("F1 M2 L3 F4");
    for (int i = 0; i < 400; i++) {
      int sequence = 5 + i / 4;
      Position position = Position.of(i % 2 == 0, i % 4 < 2);
      assertThatIllegalStateException()
          .isThrownBy(() -> script.table.offer(0, sequence, position, closed, 0, 2, 0));
      assertThatExceptionOfType(WrongThreadException.class)
          .isThrownBy(() -> script.table.offer(0, sequence, position, foreign.get(0), 0, 2, 0));
    }
    script.offer("M5 L6");
    script.table.close();
    assertThat(script.events).containsExactly("F1M2L3", "F4M5L6");
  }

  @Test
  void roomThatNoMessageUsedGoesOnANegativeClockToo() {
    var script = new Script();
    script.nowNs = -100 * SECOND_NS;
    script.offer("F1 L2 F0000000000000003 L4");
    for (int second = 0; second < 4; second++) {
      script.table.expire(script.nowNs += SECOND_NS);
    }
    assertThat(script.table.reservedBytes()).isZero();
  }

  @Test
  void spareRoomGoesWithinSecondsOfTheLastMessage() {
    var script = new Script();
    script.offer("F1 M2 L3 F4 M5 L6");
    script.table.expire(SECOND_NS - 1);
    assertThat(script.table.reservedBytes()).isPositive();
    for (int second = 1; second <= 4; second++) {
      script.table.expire(second * SECOND_NS);
    }
    assertThat(script.table.reservedBytes()).isZero();
    script.offer("F7 M8 L9");
    assertThat(script.events).containsExactly("F1M2L3", "F4M5L6", "F7M8L9");
  }
}
