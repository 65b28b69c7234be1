package io.restitch.benchmarks;

import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Orders of arrival that are too long for a branch predictor to learn. */
public final class Shuffles {
  static final int LENGTH = 1 << 16;

  private Shuffles() {}

  /** Returns the numbers below {@link #LENGTH}, shuffled within consecutive blocks. */
  public static int[] inBlocksOf(int block) {
    var random = new SplittableRandom(block);
    int[] order = IntStream.range(0, LENGTH).toArray();
    for (int i = 0; i < LENGTH; i++) {
      int other = i - random.nextInt(i % block + 1);
      int number = order[i];
      order[i] = order[other];
      order[other] = number;
    }
    return order;
  }
}
