package io.restitch.sequencing;

import static io.restitch.sequencing.DuplicateFilter.Result.DUPLICATE;
import static io.restitch.sequencing.DuplicateFilter.Result.NEW;
import static io.restitch.sequencing.DuplicateFilter.Result.TOO_OLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class DuplicateFilterTest {
  @Example
  void tellsADuplicateFromANumberTooOld() {
    var filter = new DuplicateFilter(SerialSpace.BITS_16, 4);
    assertThat(filter).hasToString("window=empty missed=0");
    assertThat(Stream.of(65_535, 1, 65_535, 4, 1, 0).map(filter::offer))
        .containsExactly(NEW, NEW, DUPLICATE, NEW, DUPLICATE, TOO_OLD);
    assertThat(filter).hasToString("window=1..4 missed=1");
    assertThat(filter.duplicates()).isEqualTo(2);
    assertThat(filter.tooOld()).isEqualTo(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new DuplicateFilter(SerialSpace.BITS_16, 0));
  }

  @Property(seed = "1", tries = 400)
  void agreesWithASetOfEverythingSeen(
      @ForAll @IntRange(min = 10, max = 32) int bits,
      @ForAll @IntRange(min = 1, max = 200) int window,
      @ForAll @Size(max = 300) List<@IntRange(min = -210, max = 300) Integer> steps) {
    var space = new SerialSpace(bits);
    var filter = new DuplicateFilter(space, window);
    var seen = new TreeSet<Long>();
    for (int step : steps) {
      long number = seen.isEmpty() ? -20 : seen.last() + (step > 250 || step < 0 ? step : step % 5);
      var expected =
          !seen.isEmpty() && number <= seen.last() - window
              ? TOO_OLD
              : seen.add(number) ? NEW : DUPLICATE;
      assertThat(filter.offer(space.wrap(number))).isEqualTo(expected);
      long start = seen.last() - window + 1;
      assertThat(filter.missed())
          .isEqualTo(Math.max(0, start - seen.first()) - seen.headSet(start).size());
    }
  }
}
