package io.restitch.sequencing;

/** Checks on settings and arguments, with errors that name the argument and its value. */
public final class Arguments {
  private Arguments() {}

  /** Returns {@code value}, or throws {@link IllegalArgumentException} outside {@code min..max}. */
  public static int within(String name, int value, int min, int max) {
    if (value < min || value > max) {
      throw outside(name, value, min, max);
    }
    return value;
  }

  /** Returns {@code value}, or throws {@link IllegalArgumentException} outside {@code min..max}. */
  public static long within(String name, long value, long min, long max) {
    if (value < min || value > max) {
      throw outside(name, value, min, max);
    }
    return value;
  }

  static double probability(String name, double value) {
    if (!(value >= 0 && value <= 1)) {
      throw outside(name, value, 0, 1);
    }
    return value;
  }

  private static IllegalArgumentException outside(String name, Number value, long min, long max) {
    return new IllegalArgumentException(name + " must be in " + min + ".." + max + ": " + value);
  }
}
