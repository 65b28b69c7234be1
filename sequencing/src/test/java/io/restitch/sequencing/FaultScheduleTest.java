package io.restitch.sequencing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class FaultScheduleTest {
  private static final List<Integer> SENT = IntStream.range(0, 10_000).boxed().toList();

  @Example
  void hasNoFaultsUnlessAsked() {
    assertThat(FaultSchedule.builder(1).loss(0).build().apply(SENT)).isEqualTo(SENT);
    assertThat(FaultSchedule.builder(1).loss(1).build().apply(SENT)).isEmpty();
  }

  @Example
  void losesAndRepeatsAtTheGivenRates() {
    assertThat(FaultSchedule.builder(1).loss(0.1).build().apply(SENT))
        .isSorted()
        .hasSizeBetween(8850, 9150);
    assertThat(FaultSchedule.builder(1).duplication(0.1).build().apply(SENT))
        .isSorted()
        .hasSizeBetween(10_850, 11_150);
  }

  @Example
  void burstsLoseWholeRuns() {
    List<Integer> received = FaultSchedule.builder(1).bursts(0.01, 7).build().apply(SENT);
    List<Integer> gaps =
        IntStream.range(1, received.size())
            .mapToObj(i -> received.get(i) - received.get(i - 1) - 1)
            .toList();
    assertThat(gaps).contains(7).allMatch(gap -> gap % 7 == 0);
  }

  @Example
  void aDelayOfOneSwapsNeighboursAndTheSeedDecidesWhich() {
    var builder = FaultSchedule.builder(1).reordering(0.1, 1);
    List<Integer> received = builder.build().apply(SENT);
    assertThat(received).isNotEqualTo(SENT).isEqualTo(builder.build().apply(SENT));
    assertThat(received)
        .isNotEqualTo(FaultSchedule.builder(2).reordering(0.1, 1).build().apply(SENT));
    assertThat(SENT).allMatch(i -> Math.abs(received.get(i) - i) <= 1);
  }

  @Property(seed = "1", tries = 100)
  void everyPromisedCopyComesOutWithinItsDelay(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 20) int maxDelay) {
    var faults =
        FaultSchedule.builder(seed).loss(0.2).duplication(0.2).reordering(0.5, maxDelay).build();
    var inside = new ArrayList<Long>();
    for (long handle = 0; handle <= 200; handle++) {
      for (int copies = faults.offer(handle); copies > 0; copies--) {
        inside.add(handle);
      }
      if (handle % 3 == 2) {
        while (faults.hasNext()) {
          assertThat(inside.remove(Long.valueOf(faults.next()))).isTrue();
        }
        long oldestAllowed = handle - maxDelay + 1;
        assertThat(inside).allMatch(waiting -> waiting >= oldestAllowed);
      }
    }
  }

  @Example
  void badCallsThrow() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> FaultSchedule.builder(1).loss(Double.NaN));
    assertThatIllegalArgumentException().isThrownBy(() -> FaultSchedule.builder(1).loss(1.5));
    var faults = FaultSchedule.builder(1).reordering(1, 5).build();
    faults.offer(1);
    assertThatThrownBy(faults::next).isInstanceOf(NoSuchElementException.class);
    assertThatIllegalStateException().isThrownBy(() -> faults.apply(SENT));
  }
}
