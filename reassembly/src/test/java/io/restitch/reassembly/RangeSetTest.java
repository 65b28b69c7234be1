package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.BitSet;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class RangeSetTest {
  @Property(seed = "1", tries = 300)
  void agreesWithABitSet(@ForAll List<@IntRange(max = 999) Integer> operations) {
    var set = new RangeSet(0);
    var model = new BitSet();
    for (int operation : operations) {
      int start = operation / 10;
      if (operation % 10 == 9 && !model.isEmpty()) {
        set.removeFirst();
        model.clear(0, model.nextClearBit(model.nextSetBit(0)));
      } else {
        set.add(start, start + operation % 10L);
        model.set(start, start + operation % 10);
      }
      int from = model.nextSetBit(0);
      for (int i = 0; i < set.count(); i++, from = model.nextSetBit(model.nextClearBit(from))) {
        assertThat(set.start(i)).isEqualTo(from);
        assertThat(set.end(i)).isEqualTo(model.nextClearBit(from));
      }
      assertThat(from).isNegative();
    }
  }

  @Example
  void hasNothingToRemoveWhenEmpty() {
    assertThatIndexOutOfBoundsException().isThrownBy(new RangeSet(1)::removeFirst);
  }
}
