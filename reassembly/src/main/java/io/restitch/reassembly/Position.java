package io.restitch.reassembly;

/** Where a fragment stands in its message. */
public enum Position {
  /** The first of several. */
  FIRST,
  /** Neither the first nor the last. */
  MIDDLE,
  /** The last of several. */
  LAST,
  /** The whole message. */
  ONLY;

  /** Returns the position that a pair of first and last flags stands for. */
  public static Position of(boolean starts, boolean ends) {
    if (starts) {
      return ends ? ONLY : FIRST;
    }
    return ends ? LAST : MIDDLE;
  }

  /** Tells whether this is {@link #FIRST} or {@link #ONLY}. */
  public boolean starts() {
    return this == FIRST || this == ONLY;
  }

  /** Tells whether this is {@link #LAST} or {@link #ONLY}. */
  public boolean ends() {
    return this == LAST || this == ONLY;
  }
}
