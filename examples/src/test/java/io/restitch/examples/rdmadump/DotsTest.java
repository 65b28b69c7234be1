package io.restitch.examples.rdmadump;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class DotsTest {
  private final Dots dots = new Dots();

  @Test
  void keepsEveryPointOfASmallSeries() {
    dots.add(2_000_000_000L, 7);
    dots.add(2_000_000_000L, 7);
    dots.add(2_500_000_000L, 9);
    assertThat(dots.seconds(1_000_000_000L)).containsExactly(1, 1, 1.5);
    assertThat(dots.psns(10)).containsExactly(17, 17, 19);
  }

  @Test
  void aLonePointSurvivesAmongAMillion() {
    for (int i = 0; i < 1_000_000; i++) {
      dots.add(i, i == 333_333 ? 5 : i);
    }
    assertThat(dots.count()).isEqualTo(1_000_000);
    assertThat(dots.psns(0)).hasSizeBetween(Dots.MAX_KEPT / 4, Dots.MAX_KEPT).contains(5);
    assertThat(dots.psns(0)[dots.psns(0).length - 1]).isGreaterThan(995_000);
  }

  @Test
  void staysBoundedOnNoise() {
    var random = new Random(1);
    for (int i = 0; i < 100_000; i++) {
      dots.add(random.nextLong(), random.nextInt());
    }
    assertThat(dots.psns(0)).hasSizeBetween(1, Dots.MAX_KEPT);
  }
}
