package io.restitch.rdma.transport;

import io.restitch.sequencing.SerialSpace;

/** The latest stretch of PSNs that a flow's requests, or its READ responses, have covered. */
final class PsnSpan {
  /** How far from the highest PSN another still belongs to the same connection. */
  static final int WINDOW = 1 << 16;

  static final SerialSpace PSNS = SerialSpace.BITS_24;

  private int highest;

  /** How many PSNs the stretch has, counted no further than the window; 0 before the first. */
  private int length;

  int highest() {
    return highest;
  }

  boolean isEmpty() {
    return length == 0;
  }

  void clear() {
    length = 0;
  }

  /** Returns how far a PSN is below the highest, which is negative for one above it. */
  int behind(int psn) {
    return PSNS.distance(psn, highest);
  }

  boolean isNear(int psn) {
    return length > 0 && Math.abs(behind(psn)) < WINDOW;
  }

  boolean contains(int psn) {
    return behind(psn) >= 0 && behind(psn) < length;
  }

  /** Tells whether this PSN or a later one has been seen. */
  boolean hasReached(int psn) {
    return isNear(psn) && behind(psn) >= 0;
  }

  /**
   * Takes in {@code count} PSNs that were not seen before, and tells whether they came in order.
   */
  Arrival cover(int psn, int count) {
    if (!isNear(psn)) {
      highest = psn - 1;
      length = 0;
    }
    int behind = behind(psn);
    int growth = Math.max(0, count - 1 - behind);
    highest = PSNS.add(highest, growth);
    length = Math.min(WINDOW, Math.max(length, behind + 1) + growth);
    return behind < 0 ? Arrival.NEW : Arrival.REORDERED;
  }
}
