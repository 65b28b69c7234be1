package io.restitch.reassembly;

import io.restitch.sequencing.Deadlines;

/**
 * A table's view of the caller's time, which never goes back, and of when something is next due.
 */
final class Clock {
  private final long maxAgeNs;
  private long nowNs = Long.MIN_VALUE;
  private long dueNs = Long.MIN_VALUE;
  private long uses;

  Clock(long maxAgeNs) {
    this.maxAgeNs = maxAgeNs;
  }

  /** Moves the time on, and tells whether anything may be due. */
  boolean advance(long toNs) {
    nowNs = Math.max(nowNs, toNs);
    return nowNs >= dueNs;
  }

  /** Moves the time on, unless that would take it back or let something fall due. */
  boolean tryAdvance(long toNs) {
    if (Long.compareUnsigned(toNs - nowNs, dueNs - nowNs) >= 0) {
      return false;
    }
    nowNs = toNs;
    return true;
  }

  long nowNs() {
    return nowNs;
  }

  /** Forgets what was due, and asks to be woken at {@code timeNs} at the latest. */
  void reschedule(long timeNs) {
    dueNs = timeNs;
  }

  void touch(Aging used) {
    used.lastUse = ++uses;
    used.lastUseNs = nowNs;
  }

  /** Starts the age of something new. */
  void start(Aging created) {
    touch(created);
    dueNs = Math.min(dueNs, Deadlines.after(nowNs, maxAgeNs));
  }

  /** Tells whether something has aged out, and if not, notes when it will. */
  boolean hasAged(Aging waiting) {
    long deadlineNs = Deadlines.after(waiting.lastUseNs, maxAgeNs);
    if (deadlineNs <= nowNs && deadlineNs != Deadlines.NEVER) {
      return true;
    }
    dueNs = Math.min(dueNs, deadlineNs);
    return false;
  }
}
