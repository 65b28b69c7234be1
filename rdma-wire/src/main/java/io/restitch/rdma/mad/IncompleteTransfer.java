package io.restitch.rdma.mad;

import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Missing;
import io.restitch.reassembly.RangeSet;
import io.restitch.sequencing.SerialSpace;
import java.util.Objects;
import java.util.StringJoiner;

/** An RMPP transfer that was given up, as a view that is valid only until its handler returns. */
public final class IncompleteTransfer {
  private final MadHeader header = new MadHeader();
  private final RangeSet ranges = new RangeSet(1);
  private DropReason reason = DropReason.CLOSED;
  private int receivedSegments;
  private long receivedBytes;
  private boolean hasLast;
  private int abortStatus;

  IncompleteTransfer() {}

  IncompleteTransfer wrap(Transfer<?> transfer, DropReason reason, Missing held) {
    header.wrap(transfer.headers, 0, MadHeader.LENGTH);
    this.reason = reason;
    abortStatus = transfer.abortStatus;
    hasLast = held.hasLast();
    receivedSegments = held.heldFragments();
    receivedBytes = held.heldWireBytes() - (held.hasFirst() ? transfer.dataOffset : 0);
    ranges.clear();
    int expected = 1;
    for (int i = 0; i < receivedSegments; i++) {
      int segment = held.heldSequence(i) - transfer.base;
      if (segment > expected) {
        ranges.add(expected, segment);
      }
      expected = segment + 1;
    }
    if (!hasLast) {
      ranges.add(expected, Math.max(expected, transfer.announcedSegments) + 1L);
    }
    return this;
  }

  /** Returns the common header of the first segment that came. */
  public MadHeader header() {
    return header;
  }

  /**
   * Returns why it was given up: {@link DropReason#AGED} when its time ran out, and {@link
   * DropReason#SUPERSEDED} when it was aborted and then started again.
   */
  public DropReason reason() {
    return reason;
  }

  /** Returns the {@link RmppStatus} of a STOP or ABORT that a tracker saw for it, or 0. */
  public int abortStatus() {
    return abortStatus;
  }

  /** Returns how many distinct segments came. */
  public int receivedSegments() {
    return receivedSegments;
  }

  /** Returns how many bytes of data those segments carried. */
  public long receivedBytes() {
    return receivedBytes;
  }

  /**
   * Tells whether the last segment came. If not, the missing ranges end where the first segment
   * said that the transfer ends, or else at the one segment that must exist.
   */
  public boolean hasLast() {
    return hasLast;
  }

  /** Returns how many runs of segments are missing. It may be 0 for a transfer past a limit. */
  public int rangeCount() {
    return ranges.count();
  }

  /** Returns the first segment number of a missing run. Runs are in order. */
  public int firstMissing(int range) {
    return (int) ranges.start(Objects.checkIndex(range, rangeCount()));
  }

  /** Returns the last segment number of a missing run. */
  public int lastMissing(int range) {
    return (int) ranges.end(Objects.checkIndex(range, rangeCount())) - 1;
  }

  /** Prints the missing runs, as in {@code [3..7, 10]}. */
  public String missing() {
    var runs = new StringJoiner(", ", "[", "]");
    for (int i = 0; i < rangeCount(); i++) {
      runs.add(SerialSpace.BITS_32.format(firstMissing(i), lastMissing(i) - firstMissing(i) + 1L));
    }
    return runs.toString();
  }

  /** Prints the header, the reason and what is missing. */
  public StringBuilder appendTo(StringBuilder text) {
    header.appendTo(text).append(' ').append(reason).append(" missing=").append(missing());
    return abortStatus == 0
        ? text
        : text.append(" (").append(RmppStatus.describe(abortStatus)).append(')');
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }
}
