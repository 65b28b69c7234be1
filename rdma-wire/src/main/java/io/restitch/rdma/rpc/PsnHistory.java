package io.restitch.rdma.rpc;

import io.restitch.reassembly.RangeSet;
import io.restitch.sequencing.SerialSpace;

/** Which of one direction's requests the capture has shown, by unwrapped PSN. */
final class PsnHistory {
  /** Stands for no PSN. Every unwrapped one is greater. */
  static final long NONE = 0;

  private static final SerialSpace PSNS = SerialSpace.BITS_24;
  private static final int MAX_RANGES = 1024;
  private static final int RESTART_DISTANCE = 1 << 16;

  /** How far back a gap may hide an exchange that is still under way. */
  private static final int GAP_REACH = 4096;

  // In the first set a READ counts once it is asked for, and in the second once its data has come.
  private final RangeSet requested = new RangeSet(1);
  private final RangeSet finished = new RangeSet(1);
  private long highest = NONE;
  private long lastUnreadable = NONE;
  private long lastDropped = NONE;

  /** Records a request's PSNs, and returns its first one unwrapped. */
  long record(int psn, int count, boolean isFinished) {
    long last = unwrap(PSNS.add(psn, count - 1));
    if (last < highest - RESTART_DISTANCE || highest == NONE) {
      last += 2L << PSNS.bits(); // a restart goes ahead of all that came before
    }
    highest = Math.max(highest, last);
    long first = last - count + 1;
    add(requested, first, last + 1);
    if (isFinished) {
      add(finished, first, last + 1);
    }
    return first;
  }

  /** Notes a SEND that does not show which exchange it belongs to, or what memory it names. */
  void markUnreadable(long psn) {
    lastUnreadable = Math.max(lastUnreadable, psn);
  }

  /** Notes a READ or WRITE whose data was let go before any message claimed it. */
  void markDropped(long psn) {
    lastDropped = Math.max(lastDropped, psn);
  }

  long unwrap(int psn) {
    return PSNS.unwrap(psn, highest);
  }

  long highest() {
    return highest;
  }

  /** Tells whether the data of every READ, or else of every WRITE, in {@code from..to} has come. */
  boolean hasAllData(long from, long to, boolean ofReads) {
    return lastDropped < from && (ofReads ? finished : requested).covers(from, to + 1);
  }

  /** Tells whether every SEND in {@code from..to} was read, as far back as the capture goes. */
  boolean hasAllSends(long from, long to) {
    long first = requested.count() == 0 ? to : Math.max(from, requested.start(0));
    return lastUnreadable < first && requested.covers(first, to + 1);
  }

  boolean hasAllSendsShortlyBefore(long psn) {
    return hasAllSends(psn - GAP_REACH, psn);
  }

  /** Estimates the heap that the ranges take. */
  long footprint() {
    return 32L * (requested.count() + finished.count());
  }

  private static void add(RangeSet ranges, long start, long end) {
    ranges.add(start, end);
    if (ranges.count() > MAX_RANGES) {
      ranges.removeFirst();
    }
  }
}
