package io.restitch.reassembly;

import io.restitch.sequencing.SerialSpace;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * What a dropped message lacked and what it had, as a view that is valid only until its handler
 * returns.
 *
 * <p>With no fragment held it is a bare gap: numbers between two messages that never came and were
 * not skipped. Where a message's First or Last is missing and nothing shows how far away it was,
 * the ranges include just the one number that must exist.
 */
public final class Missing {
  private static final int MAX_KEPT_NUMBERS = 1 << 12;

  private final SerialSpace space;
  private RangeSet ranges = new RangeSet(1);
  private long[] held = {};
  private Partial partial;

  Missing(SerialSpace space, Partial none) {
    this.space = space;
    this.partial = none;
  }

  /** Describes a partial whose message is known to cover at least {@code first..last}. */
  void wrap(Partial dropped, long first, long last) {
    partial = dropped;
    if (held.length < dropped.count()) {
      held = new long[2 * dropped.count()];
    }
    dropped.listNumbers(held);
    ranges.clear();
    long start = first;
    for (int i = 0; i <= dropped.count(); i++) {
      long end = i == dropped.count() ? last + 1 : held[i];
      if (start < end) {
        ranges.add(start, end);
      }
      start = end + 1;
    }
  }

  /** Lets go of the room that the report of a long message took. */
  void trim() {
    if (held.length > MAX_KEPT_NUMBERS) {
      held = new long[0];
      ranges = new RangeSet(1);
    }
  }

  /** Returns how many runs of numbers are missing. It may be 0 for a message that was too large. */
  public int rangeCount() {
    return ranges.count();
  }

  /** Returns the first number of a missing run. Runs are in order. */
  public int first(int range) {
    return space.wrap(ranges.start(Objects.checkIndex(range, rangeCount())));
  }

  /** Returns the last number of a missing run. */
  public int last(int range) {
    return space.add(first(range), count(range) - 1L);
  }

  /** Returns how many numbers a missing run has. */
  public int count(int range) {
    return (int) (ranges.end(Objects.checkIndex(range, rangeCount())) - ranges.start(range));
  }

  /** Tells whether the message's First had come. */
  public boolean hasFirst() {
    return partial.hasFirst;
  }

  /** Tells whether the message's Last had come. */
  public boolean hasLast() {
    return partial.hasLast;
  }

  /** Returns how many fragments had come: 0 for a bare gap. */
  public int heldFragments() {
    return partial.count();
  }

  /** Returns the total wire length of the fragments that had come. */
  public long heldWireBytes() {
    return partial.wireBytes;
  }

  /** Returns the number of a fragment that had come. Fragments are in order. */
  public int heldSequence(int fragment) {
    return space.wrap(heldNumber(fragment));
  }

  /** Returns the tag of a fragment that had come. */
  public long heldTag(int fragment) {
    return partial.tag(partial.find(heldNumber(fragment)));
  }

  /** Prints the missing runs, as in {@code [43..47, 50]}. */
  @Override
  public String toString() {
    var runs = new StringJoiner(", ", "[", "]");
    for (int range = 0; range < rangeCount(); range++) {
      runs.add(space.format(first(range), count(range)));
    }
    return runs.toString();
  }

  private long heldNumber(int fragment) {
    return held[Objects.checkIndex(fragment, partial.count())];
  }
}
