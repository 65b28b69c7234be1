package io.restitch.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongConsumer;

/** Runs a primitive for as many fragments as {@code -Drestitch.soak} says, or else a million. */
public final class Soak {
  private static final long FRAGMENTS = Long.getLong("restitch.soak", 1_000_000);
  private static final long NOISE_BYTES = 512 << 10;

  private Soak() {}

  /** Asks {@code work} for so many fragments at a time, and fails unless memory stays flat. */
  public static void run(LongConsumer work) {
    work.accept(FRAGMENTS / 4);
    long warm = Allocation.liveBytes();
    work.accept(FRAGMENTS - FRAGMENTS / 4);
    assertThat(Allocation.liveBytes() - warm).as("growth once warm").isLessThan(NOISE_BYTES);
  }
}
