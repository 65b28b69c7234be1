package io.restitch.reassembly;

/** Something that waits in a {@link StalestFirst} queue. */
abstract class Aging {
  /** Counts up with each use of anything in the table, so it orders uses within one instant. */
  long lastUse;

  long lastUseNs = Long.MIN_VALUE;

  /** The queue's own: the place in its heap, or -1. */
  int heapIndex = -1;

  /** The queue's own: {@link #lastUse} as it was when last sorted. */
  long heapKey;

  long lastUse() {
    return lastUse;
  }

  /** Returns false while the object sits in a pool, where the queue may still point to it. */
  boolean inUse() {
    return true;
  }
}
