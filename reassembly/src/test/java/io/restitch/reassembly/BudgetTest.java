package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.SerialSpace;
import org.junit.jupiter.api.Test;

class BudgetTest {
  private static final int MIB = 1 << 20;

  private final Storage storage = new Storage(800, 80);
  private final Budget budget = new Budget(800, 80, storage);

  @Test
  void runsLeaveAnEighthOfEachLimitFree() {
    budget.add(10, 100);
    assertThat(budget.hasRoomFor(60, 600)).isTrue();
    assertThat(budget.hasRoomFor(61, 600)).isFalse();
    assertThat(budget.hasRoomFor(60, 601)).isFalse();
  }

  @Test
  void runsAndPartialsCountTogether() {
    budget.partials = 60;
    budget.runs = 9;
    assertThat(budget.hasRoomFor(1, 1)).isTrue();
    budget.runs = 10;
    assertThat(budget.hasRoomFor(1, 1)).isFalse();
    budget.runs = 20;
    assertThat(budget.excess()).isNull();
    budget.runs = 21;
    assertThat(budget.excess()).isEqualTo(DropReason.FRAGMENT_LIMIT);
  }

  @Test
  void tooMuchRoomEvictsOnlyWhileAFragmentIsHeld() {
    storage.blocks.take(2 * MIB);
    assertThat(budget.excess()).isNull();
    budget.add(1, 1);
    assertThat(budget.excess()).isEqualTo(DropReason.BYTE_LIMIT);
  }

  @Test
  void aGuessMayTakeHalfOfWhatIsLeftOfTheAllowance() {
    storage.blocks.take(MIB / 2);
    assertThat(storage.canGuess(MIB / 4)).isTrue();
    assertThat(storage.canGuess(MIB / 4 + 1)).isFalse();
  }

  @Test
  void sparesGoBeforeANewArrayPassesTheBudget() {
    storage.blocks.give(storage.blocks.take(MIB / 2), MIB / 2);
    storage.blocks.take(MIB / 4);
    assertThat(storage.footprint()).isEqualTo(MIB / 2 + MIB / 4);
    storage.entries.take(MIB / 2 / Long.BYTES);
    assertThat(storage.footprint()).isEqualTo(MIB / 2 + MIB / 4);
  }

  @Test
  void defaultLimitsFollowTheHeap() {
    long heap = Runtime.getRuntime().maxMemory();
    var defaults = ReassemblyTable.builder(SerialSpace.BITS_16);
    assertThat(defaults.maxFlows).isEqualTo(Math.min(1 << 20, heap / 2048));
    assertThat(defaults.maxFragments).isEqualTo(Math.min(1 << 22, heap / 2048));
    assertThat(defaults.maxBytes).isEqualTo(Math.min(1 << 30, heap / 8));
    assertThat(defaults.repeatWindow).isEqualTo(1 << 14);
  }
}
