package io.restitch.examples.rdmadump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private static final long SECOND = 1_000_000_000L;

  private final ByteArrayOutputStream shown = new ByteArrayOutputStream();
  private final PrintStream terminal = new PrintStream(shown, true, UTF_8);

  @Test
  void aShortReadShowsNothing() {
    try (var progress = new Progress(terminal, 1000, 0)) {
      progress.update(500, 5, SECOND / 2);
    }
    assertThat(shown.size()).isZero();
  }

  @Test
  void aLongReadShowsABarAndWipesIt() {
    try (var progress = new Progress(terminal, 400_000_000, 0)) {
      progress.update(100_000_000, 12_345, 2 * SECOND);
      progress.update(100_000_001, 12_346, 2 * SECOND + 1);
    }
    assertThat(shown.toString(UTF_8))
        .isEqualTo(
            "[######------------------]  25%  12,345 frames, 50 MB/s, 6 s left\033[K\r\033[K");
  }

  @Test
  void aStreamShowsACount() {
    new Progress(terminal, 0, 0).update(4_000_000, 9, 2 * SECOND);
    assertThat(shown.toString(UTF_8)).isEqualTo("9 frames, 2 MB/s\033[K\r");
  }
}
