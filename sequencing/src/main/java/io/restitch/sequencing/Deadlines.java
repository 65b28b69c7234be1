package io.restitch.sequencing;

/** Arithmetic on the caller's clock. */
public final class Deadlines {
  /** The deadline of something that is not waiting. */
  public static final long NEVER = Long.MAX_VALUE;

  private Deadlines() {}

  /**
   * Returns the time {@code delayNs} after {@code nowNs}, or {@link #NEVER} if that would overflow.
   * The delay must not be negative.
   */
  public static long after(long nowNs, long delayNs) {
    long deadlineNs = nowNs + delayNs;
    return deadlineNs < nowNs ? NEVER : deadlineNs;
  }
}
