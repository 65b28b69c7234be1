package io.restitch.rdma.rpc;

import io.restitch.reassembly.RangeSet;
import java.util.Objects;

/**
 * A call or a reply that was given up, as a view valid in its handler.
 *
 * <p>Missing bytes are counted through its chunks, joined without padding: first a chunk that holds
 * the message itself, then read chunks by position or write chunks in order. No byte need be
 * missing if the reason is {@code TOO_LARGE}, {@code SNAP_LENGTH}, {@code MALFORMED} or {@code
 * UNCERTAIN}.
 */
public final class IncompleteRpc extends Rpc {
  private final RangeSet missing = new RangeSet(1);
  private RpcDropReason reason = RpcDropReason.CLOSED;
  private long wireLength;

  IncompleteRpc() {}

  void wrap(PendingRpc message, RpcDropReason reason, long wireLength) {
    wrap(message);
    this.reason = reason;
    this.wireLength = wireLength;
    missing.clear();
  }

  /** Adds what a segment lacks, given where it starts among the chunks and what has come of it. */
  void addSegment(long start, long length, RangeSet filled) {
    long from = 0;
    for (int i = 0; i <= filled.count(); i++) {
      long to = i == filled.count() ? length : filled.start(i);
      if (from < to) {
        missing.add(start + from, start + to);
      }
      from = i == filled.count() ? length : filled.end(i);
    }
  }

  /** Returns why it was given up. */
  public RpcDropReason reason() {
    return reason;
  }

  /** Returns the length that its header claims for the whole message, or 0 if it is cut. */
  public long wireLength() {
    return wireLength;
  }

  /** Returns how many runs of bytes are missing. */
  public int rangeCount() {
    return missing.count();
  }

  /** Returns the first byte of a missing run. Runs are in order. */
  public long firstMissing(int range) {
    return missing.start(Objects.checkIndex(range, rangeCount()));
  }

  /** Returns the last byte of a missing run. */
  public long lastMissing(int range) {
    return missing.end(Objects.checkIndex(range, rangeCount())) - 1;
  }

  /** Returns how many bytes are missing in all. */
  public long missingBytes() {
    long bytes = 0;
    for (int range = 0; range < rangeCount(); range++) {
      bytes += missing.end(range) - missing.start(range);
    }
    return bytes;
  }

  /** Returns the missing runs as text, as in {@code [0..2047, 4096..4098]}. */
  public String missing() {
    return appendMissing(new StringBuilder()).toString();
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    return appendMissing(super.appendTo(text).append(' ').append(reason).append(" missing="));
  }

  private StringBuilder appendMissing(StringBuilder text) {
    text.append('[');
    for (int range = 0; range < rangeCount(); range++) {
      text.append(range == 0 ? "" : ", ").append(firstMissing(range));
      text.append("..").append(lastMissing(range));
    }
    return text.append(']');
  }
}
