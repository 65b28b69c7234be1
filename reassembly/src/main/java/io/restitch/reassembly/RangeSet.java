package io.restitch.reassembly;

import java.util.Arrays;
import java.util.Objects;

/**
 * A set of longs, kept as sorted, half-open ranges that neither overlap nor touch.
 *
 * <p>A look-up is a binary search, and a change also moves the ranges after it. It has no limit of
 * its own: a caller that adds a peer's ranges checks {@link #count} and {@link #isApart} first. An
 * instance belongs to one thread.
 */
public final class RangeSet {
  private long[] bounds;
  private int count;

  /** Creates an empty set with room for this many ranges, which grows as needed. */
  public RangeSet(int initialCapacity) {
    bounds = new long[2 * Math.max(1, initialCapacity)];
  }

  /** Returns how many ranges there are. */
  public int count() {
    return count;
  }

  /** Returns the first value of a range. */
  public long start(int index) {
    return bounds[2 * Objects.checkIndex(index, count)];
  }

  /** Returns the value after the last of a range. */
  public long end(int index) {
    return bounds[2 * Objects.checkIndex(index, count) + 1];
  }

  /** Empties the set. */
  public void clear() {
    count = 0;
  }

  /** Returns the index of the first range whose end is at least {@code value}, or the count. */
  public int search(long value) {
    int found = Arrays.binarySearch(bounds, 0, 2 * count, value);
    return (found < 0 ? -found - 1 : found) / 2;
  }

  /** Tells whether one range holds all from {@code start} up to {@code end}. */
  public boolean covers(long start, long end) {
    int index = search(end);
    return index < count && start(index) <= start;
  }

  /** Tells whether this range touches no other, so that adding it would make one more. */
  public boolean isApart(long start, long end) {
    int index = search(start);
    return index == count || start(index) > end;
  }

  /** Adds the values from {@code start} up to {@code end}, if there are any. */
  public void add(long start, long end) {
    if (start >= end) {
      return;
    }
    if (count > 0 && bounds[2 * count - 1] == start) { // in order, as most are
      bounds[2 * count - 1] = end;
      return;
    }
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

  /** Removes the lowest range, and throws if there is none. */
  public void removeFirst() {
    Objects.checkIndex(0, count);
    System.arraycopy(bounds, 2, bounds, 0, 2 * --count);
  }
}
