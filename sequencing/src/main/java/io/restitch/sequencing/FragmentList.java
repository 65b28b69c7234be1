package io.restitch.sequencing;

import java.util.StringJoiner;

/**
 * Takes handles by sequence number in any order, and releases them in order, once each.
 *
 * <p>A handle is any {@code long} of the caller's, such as the index of a receive buffer. An insert
 * costs O(1) at any depth, and one in order stores nothing. Memory is about eight bytes for each
 * number between the next expected and the farthest ever held.
 *
 * <p>An instance belongs to one thread. A handle counts as released before its consumer runs; if
 * the consumer throws, those after it come out on the next {@link #insert} or {@link #drain}. An
 * insert that throws never holds its own handle: the consumer got it, or it is still the caller's.
 *
 * {@snippet :
 * var list = new FragmentList(SerialSpace.BITS_16, 1, 1024, (psn, slot) -> deliver(slot));
 * list.insert(2, slotB); // HELD
 * list.insert(1, slotA); // IN_ORDER: delivers slotA, then slotB
 * }
 */
public final class FragmentList {
  private static final int MAX_CAPACITY = 1 << 24;

  /** What became of an inserted handle. */
  public enum Result {
    /** It was the next expected, and has been released with all that waited behind it. */
    IN_ORDER,
    /** It waits behind a gap. */
    HELD,
    /** Its number is held, released or given up already. The caller keeps the handle. */
    DUPLICATE,
    /** Its number is beyond the capacity. The caller keeps the handle. */
    TOO_FAR
  }

  /** Receives a run of missing numbers. */
  @FunctionalInterface
  public interface GapConsumer {
    /** Receives the {@code count} missing numbers that start at {@code first}. */
    void accept(int first, int count);
  }

  private final SerialSpace space;
  private final int capacity;
  private final HandleConsumer consumer;

  // Indexed by `next` plus a distance. `next` runs over all 32 bits, so a ring may outsize the
  // space.
  private BitRing present = new BitRing(1);
  private long[] handles = {};
  private int next;
  private int held;
  private long duplicates;
  private long tooFar;

  /**
   * Creates an empty list.
   *
   * @param space the space of the sequence numbers
   * @param firstSequence the first number expected
   * @param capacity how far past the next expected number a handle may be held: less than half the
   *     space, and at most 2^24. Zero refuses whatever is out of order
   * @param consumer receives the handles in order
   */
  public FragmentList(SerialSpace space, int firstSequence, int capacity, HandleConsumer consumer) {
    this.space = space;
    this.next = firstSequence;
    this.capacity =
        Arguments.within("capacity", capacity, 0, Math.min(MAX_CAPACITY, space.maxDistance()));
    this.consumer = consumer;
  }

  /** Releases, holds or refuses one handle. The next expected number is never refused. */
  public Result insert(int sequence, long handle) {
    drain();
    int distance = space.distance(next, sequence);
    if (distance == 0) {
      consumer.accept(space.wrap(next++), handle);
      drain();
      return Result.IN_ORDER;
    }
    if (distance > capacity) {
      tooFar++;
      return Result.TOO_FAR;
    }
    if (distance >= handles.length) {
      grow(distance);
    }
    int index = next + distance;
    if (distance < 0 || present.get(index)) {
      duplicates++;
      return Result.DUPLICATE;
    }
    present.set(index);
    handles[index & (handles.length - 1)] = handle;
    held++;
    return Result.HELD;
  }

  /** Releases the handles that a consumer's exception left waiting behind no gap. */
  public void drain() {
    while (present.get(next)) {
      int index = next++;
      present.clear(index);
      held--;
      consumer.accept(space.wrap(index), handles[index & (handles.length - 1)]);
    }
  }

  /**
   * Stops waiting for the first gap, and releases the handles between it and the next one. Its
   * numbers count as duplicates from then on.
   *
   * @return how many numbers were given up, or 0 if nothing is held
   */
  public int giveUpGap() {
    drain();
    if (held == 0) {
      return 0;
    }
    int missing = present.run(next, false, handles.length);
    next += missing;
    drain();
    return missing;
  }

  /** Lists the missing numbers in front of held ones, earliest first. */
  public void forEachGap(GapConsumer gaps) {
    forEachRun(gaps, false);
  }

  /** Returns the next number expected. */
  public int nextSequence() {
    return space.wrap(next);
  }

  /** Returns how many handles are waiting. */
  public int held() {
    return held;
  }

  /** Returns how many inserts answered {@link Result#DUPLICATE}. */
  public long duplicates() {
    return duplicates;
  }

  /** Returns how many inserts answered {@link Result#TOO_FAR}. */
  public long tooFar() {
    return tooFar;
  }

  /** Prints the state, as in {@code next=41 held=[43..47, 50]}. */
  @Override
  public String toString() {
    var runs = new StringJoiner(", ", "next=" + space.format(next, 1) + " held=[", "]");
    forEachRun((first, count) -> runs.add(space.format(first, count)), true);
    return runs.toString();
  }

  private void forEachRun(GapConsumer runs, boolean ofHeld) {
    int index = next;
    for (int unseen = held; unseen > 0; ) {
      boolean isHeld = present.get(index);
      int count = present.run(index, isHeld, isHeld ? unseen : handles.length);
      if (isHeld == ofHeld) {
        runs.accept(space.wrap(index), count);
      }
      unseen -= isHeld ? count : 0;
      index += count;
    }
  }

  private void grow(int distance) {
    var grownPresent = new BitRing(distance + 1);
    var grownHandles = new long[grownPresent.size()];
    for (int i = 0; i < handles.length; i++) {
      int index = next + i;
      if (present.get(index)) {
        grownPresent.set(index);
        grownHandles[index & (grownHandles.length - 1)] = handles[index & (handles.length - 1)];
      }
    }
    present = grownPresent;
    handles = grownHandles;
  }
}
