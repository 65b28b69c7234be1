package io.restitch.sequencing;

/**
 * Remembers which of the most recent sequence numbers were seen.
 *
 * <p>The window ends at the highest number seen and costs one bit a number. It starts wherever the
 * first number falls. An instance belongs to one thread.
 */
public final class DuplicateFilter {
  private static final int MAX_WINDOW = 1 << 30;

  /** What the filter knows of a number. */
  public enum Result {
    /** It had not been seen. */
    NEW,
    /** It had been seen. */
    DUPLICATE,
    /** It is behind the window, so the filter cannot tell. */
    TOO_OLD
  }

  private final SerialSpace space;
  private final int window;
  private final BitRing seen;
  private boolean started;
  private long highest;
  private long lowest;
  private long missed;
  private long duplicates;
  private long tooOld;

  /**
   * Creates a filter that has seen nothing.
   *
   * @param space the space of the sequence numbers
   * @param window how many numbers to remember: at least one, and less than half the space
   */
  public DuplicateFilter(SerialSpace space, int window) {
    this.space = space;
    this.window = Arguments.within("window", window, 1, Math.min(MAX_WINDOW, space.maxDistance()));
    this.seen = new BitRing(window);
  }

  /** Answers for one number and records it as seen. */
  public Result offer(int sequence) {
    if (!started) {
      started = true;
      highest = sequence;
      lowest = sequence;
    }
    long number = space.unwrap(sequence, highest);
    if (number > highest) {
      slideTo(number);
    } else if (highest - number >= window) {
      tooOld++;
      return Result.TOO_OLD;
    } else if (seen.get((int) number)) {
      duplicates++;
      return Result.DUPLICATE;
    }
    lowest = Math.min(lowest, number);
    seen.set((int) number);
    return Result.NEW;
  }

  /** Returns how many numbers after the lowest one accepted left the window unseen. */
  public long missed() {
    return missed;
  }

  /** Returns how many offers answered {@link Result#DUPLICATE}. */
  public long duplicates() {
    return duplicates;
  }

  /** Returns how many offers answered {@link Result#TOO_OLD}. */
  public long tooOld() {
    return tooOld;
  }

  /** Prints the window, as in {@code window=37..100 missed=2}. */
  @Override
  public String toString() {
    String range = started ? space.format((int) (highest - window + 1), window) : "empty";
    return "window=" + range + " missed=" + missed;
  }

  private void slideTo(long number) {
    long from = Math.max(lowest, highest - window + 1);
    long leaving = number - window + 1 - from;
    if (leaving > 0) {
      missed += leaving - seen.clear((int) from, (int) Math.min(leaving, highest + 1 - from));
    }
    highest = number;
  }
}
