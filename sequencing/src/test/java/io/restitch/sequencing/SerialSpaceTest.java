package io.restitch.sequencing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class SerialSpaceTest {
  @Property(seed = "1")
  void agreesWithPlainModularArithmetic(
      @ForAll @IntRange(min = 1, max = 32) int bits,
      @ForAll @LongRange(min = -(1L << 40), max = 1L << 40) long count,
      @ForAll int anySteps) {
    var space = new SerialSpace(bits);
    long size = 1L << bits;
    long steps = Math.floorMod(anySteps + size / 2, size) - size / 2;
    int from = space.wrap(count);
    int to = space.add(from, steps);
    assertThat(Integer.toUnsignedLong(from)).isEqualTo(Math.floorMod(count, size));
    assertThat(Integer.toUnsignedLong(to)).isEqualTo(Math.floorMod(count + steps, size));
    assertThat(space.distance(from, to)).isEqualTo(steps);
    assertThat(space.isAfter(to, from)).isEqualTo(steps > 0);
    assertThat(space.isBefore(to, from)).isEqualTo(steps < 0);
    assertThat(space.unwrap(to, count)).isEqualTo(count + steps);
    assertThat(space.maxDistance()).isEqualTo(size / 2 - 1);
  }

  @Example
  void printsUnsignedRangesAcrossTheWrap() {
    assertThat(SerialSpace.BITS_32.format(-2, 4)).isEqualTo("4294967294..1");
    assertThat(SerialSpace.BITS_16.format(65_536 + 7, 1)).isEqualTo("7");
  }

  @Example
  void refusesAWidthOutOfRange() {
    assertThatIllegalArgumentException().isThrownBy(() -> new SerialSpace(0));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new SerialSpace(33))
        .withMessage("bits must be in 1..32: 33");
  }

  @Example
  void deadlinesStopAtNever() {
    assertThat(Deadlines.after(-5, 0)).isEqualTo(-5);
    assertThat(Deadlines.after(-5, Long.MAX_VALUE)).isEqualTo(Long.MAX_VALUE - 5);
    assertThat(Deadlines.after(5, Long.MAX_VALUE)).isEqualTo(Deadlines.NEVER);
  }
}
