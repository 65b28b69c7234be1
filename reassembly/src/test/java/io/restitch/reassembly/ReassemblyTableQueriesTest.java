package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReassemblyTableQueriesTest {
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

  private void offer(int sequence, Position position) {
    table.offer(1, sequence, position, MemorySegment.ofArray(new byte[4]), 0, 4, 0);
  }
}
