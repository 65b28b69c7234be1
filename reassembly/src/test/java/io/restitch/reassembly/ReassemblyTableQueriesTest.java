package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReassemblyTableQueriesTest {
  private static final MemorySegment BYTES = MemorySegment.ofArray(new byte[4]);

  private final ReassemblyTable table = ReassemblyTable.builder(SerialSpace.BITS_24).build();

  @Test
  void aMessageContinuesOnlyAfterAHeldFragmentThatIsNoLast() {
    offer(0xFFFFFF, Position.FIRST);
    assertThat(table.continuesAt(1, 0)).isTrue();
    offer(0, Position.MIDDLE);
    assertThat(table.continuesAt(1, 1)).isTrue();
    offer(3, Position.MIDDLE);
    offer(5, Position.LAST);
    offer(6, Position.ONLY);

    assertThat(IntStream.range(-1, 9).filter(sequence -> table.continuesAt(1, sequence)))
        .containsExactly(0, 1, 4);
    assertThat(table.continuesAt(2, 1)).isFalse();
  }

  @Test
  void remembersTheWindowsOfOldEpochsUntilAReset() {
    offer(100, Position.ONLY);
    offer(5_000_000, Position.ONLY);

    assertThat(table.remembers(1, 90)).isTrue();
    assertThat(table.remembers(1, 5_000_100)).isTrue();
    assertThat(table.remembers(1, 2_000_000)).isFalse();
    table.reset(1);
    assertThat(table.remembers(1, 100)).isFalse();
  }

  @Test
  void theGaplessPrefixOfAMessageMayOutgrowTheRepeatWindow() {
    for (int i = 0; i < 70_000; i++) {
      offer(i, Position.of(i == 0, false));
    }
    assertThat(table.gaplessPrefix(1, 0)).isEqualTo(70_000);
    assertThat(table.gaplessPrefix(1, 1)).isZero();
  }

  @Test
  void anOrderlyMessageContinuesPastHalfTheSpace() {
    var small = ReassemblyTable.builder(new SerialSpace(8)).build();
    for (int i = 0; i < 350; i++) {
      small.offer(1, i & 255, Position.of(i % 200 == 0, i == 199), BYTES, 0, 4, 0);
      assertThat(small.continuesAt(1, (i + 1) & 255)).as("after %d", i).isEqualTo(i != 199);
    }
  }

  @Test
  void aHandlerSeesThatNothingContinuesItsMessage() {
    var answers = new ArrayList<Boolean>();
    var scripts = new ArrayList<Script>();
    ReassemblyTable.MessageHandler ask =
        (flow, message) ->
            answers.add(scripts.getFirst().table.continuesAt(flow, message.lastSequence() + 1));
    scripts.add(new Script(builder -> builder.onMessage(ask)));
    scripts.getFirst().offer("F1 L2 F3 L4 O5");
    assertThat(answers).containsExactly(false, false, false);
  }

  private void offer(int sequence, Position position) {
    table.offer(1, sequence, position, BYTES, 0, 4, 0);
  }
}
