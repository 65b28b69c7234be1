package io.restitch.reassembly;

import java.util.Arrays;

/** A set of longs kept as sorted, half-open ranges that neither overlap nor touch. */
final class Ranges {
  private long[] bounds;
  private int count;

  Ranges(int initialCapacity) {
    bounds = new long[2 * initialCapacity];
  }

  int count() {
    return count;
  }

  long start(int index) {
    return bounds[2 * index];
  }

  long end(int index) {
    return bounds[2 * index + 1];
  }

  void clear() {
    count = 0;
  }

  /** Returns the index of the first range that ends at or after {@code value}, or the count. */
  int search(long value) {
    int found = Arrays.binarySearch(bounds, 0, 2 * count, value);
    return (found < 0 ? -found - 1 : found) / 2;
  }

  boolean covers(long start, long end) {
    int index = search(end);
    return index < count && start(index) <= start;
  }

  /** Tells whether adding this range would make one more. */
  boolean isApart(long start, long end) {
    int index = search(start);
    return index == count || start(index) > end;
  }

  void add(long start, long end) {
    int first = search(start);
    int after = first;
    for (; after < count && start(after) <= end; after++) {
      start = Math.min(start, start(after));
      end = Math.max(end, end(after));
    }
    if (after == first && 2 * count == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * bounds.length);
    }
    if (after != first + 1) {
      System.arraycopy(bounds, 2 * after, bounds, 2 * first + 2, 2 * (count - after));
    }
    bounds[2 * first] = start;
    bounds[2 * first + 1] = end;
    count += first + 1 - after;
  }
}
