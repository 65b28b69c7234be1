package io.restitch.reassembly;

/**
 * The ranges that an epoch gave up, in constant space.
 *
 * <p>Past {@value #MAX_RANGES} ranges the two earliest are joined. A repeat of a number delivered
 * between them then counts as late instead of as a duplicate, and is refused either way.
 */
final class GivenUp {
  private static final int MAX_RANGES = 8;

  private final RangeSet ranges = new RangeSet(MAX_RANGES + 1);

  boolean contains(long number) {
    return ranges.covers(number, number + 1);
  }

  void add(long first, long last) {
    ranges.add(first, last + 1);
    if (ranges.count() > MAX_RANGES) {
      ranges.add(ranges.start(0), ranges.end(1));
    }
  }
}
