package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.Flow;
import io.restitch.reassembly.RangeSet;
import io.restitch.sequencing.SerialSpace;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a connection. A call and the data of its READs travel in one direction, and so
 * do a reply and its WRITEs, so chunks are found even when the two are never paired.
 */
final class Direction {
  /** What the direction's SENDs have shown it to carry. */
  enum Traffic {
    UNKNOWN,
    RPC,
    OTHER
  }

  private static final SerialSpace PSNS = SerialSpace.BITS_24;
  private static final int MAX_RANGES = 1024;
  private static final int RESTART_DISTANCE = 1 << 16;

  /** How far back a gap may hide an exchange whose memory has since been used again. */
  private static final int GAP_REACH = 4096;

  final Flow flow;
  final Chain.Link<Direction> byAge = new Chain.Link<>(this);
  final Chain<PendingRpc> messages = new Chain<>();
  final Chain<Transfer> transfers = new Chain<>();

  /** The messages that wait for a gap in this direction's PSNs to close. */
  final Chain<PendingRpc> doubters = new Chain<>();

  // The PSNs of whole requests. In the first set a READ counts once it is asked for, and in the
  // second once its data has come.
  private final RangeSet requested = new RangeSet(1);
  private final RangeSet finished = new RangeSet(1);
  private long highestPsn;

  Traffic traffic = Traffic.UNKNOWN;
  @Nullable Direction opposite;

  /** The flow that this one was last paired with. The transport forgets that at a restart. */
  @Nullable Flow lastReverse;

  long lastUse;
  long listedAt;
  long chargedBytes;
  long highestReplyPsn;
  boolean disconnected;

  boolean hasPaired;
  boolean callsUnseen;

  /** Whether two of its messages have named the same memory, and how many have named any. */
  boolean reusesMemory;

  long chunkedMessages;

  Direction(Flow flow) {
    this.flow = flow;
  }

  /** Returns the opposite direction, if the transport has paired the two. */
  @Nullable Direction peer() {
    return opposite != null && opposite.flow == flow.reverse() ? opposite : null;
  }

  /** Records a request's PSNs, and returns its first one unwrapped. */
  long record(int psn, int count, boolean isFinished) {
    long last = unwrap(PSNS.add(psn, count - 1));
    if (last < highestPsn - RESTART_DISTANCE || highestPsn == 0) {
      last += 2L << PSNS.bits(); // a restart goes ahead of all that came before
    }
    highestPsn = Math.max(highestPsn, last);
    long first = last - count + 1;
    add(requested, first, last + 1);
    if (isFinished) {
      add(finished, first, last + 1);
    }
    return first;
  }

  long unwrap(int psn) {
    return PSNS.unwrap(psn, highestPsn);
  }

  long highestPsn() {
    return highestPsn;
  }

  /** Tells whether every request in {@code from..to} has come, and for a call every READ's data. */
  boolean isGapless(long from, long to, boolean forCall) {
    return (forCall ? finished : requested).covers(from, to + 1);
  }

  /** Tells whether every request in {@code from..to} has come, and no gap lies shortly before. */
  boolean isOrderly(long from, long to, boolean forCall) {
    RangeSet ranges = forCall ? finished : requested;
    int run = ranges.search(to + 1);
    return isGapless(from, to, forCall)
        && (run == 0
            || ranges.start(run) < from - GAP_REACH
            || ranges.end(run - 1) < from - RESTART_DISTANCE);
  }

  /** Estimates the heap that this direction takes. */
  long footprint() {
    return 448 + 32L * (requested.count() + finished.count());
  }

  private static void add(RangeSet ranges, long start, long end) {
    ranges.add(start, end);
    if (ranges.count() > MAX_RANGES) {
      ranges.removeFirst();
    }
  }
}
