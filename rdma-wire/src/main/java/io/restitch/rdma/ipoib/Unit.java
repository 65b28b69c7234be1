package io.restitch.rdma.ipoib;

import java.lang.foreign.MemorySegment;

/**
 * A frame that a {@link Coalescer} delivers: several segments as one, with its lengths and
 * checksums finished, or a single frame as it came but perhaps for its link padding. It is valid
 * only until its handler returns.
 */
public final class Unit {
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private int length;
  private int payloadOffset;
  private int payloadLength;
  private int segmentCount;
  private int mss;
  private IdRule idRule = IdRule.LINUX;
  private EndReason reason = EndReason.FLUSHED;

  Unit() {}

  Unit frame(MemorySegment buffer, long offset, int length, EndReason reason) {
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    this.reason = reason;
    return this;
  }

  Unit payload(int at, int length, int segmentCount, int mss, IdRule idRule) {
    this.payloadOffset = at;
    this.payloadLength = length;
    this.segmentCount = segmentCount;
    this.mss = mss;
    this.idRule = idRule;
    return this;
  }

  /** Returns the memory that holds the frame. */
  public MemorySegment buffer() {
    return buffer;
  }

  /** Returns where in {@link #buffer()} the link header starts. */
  public long offset() {
    return offset;
  }

  /** Returns the frame's length. */
  public int length() {
    return length;
  }

  /** Returns where in {@link #buffer()} the TCP payload starts. */
  public long payloadOffset() {
    return offset + payloadOffset;
  }

  /** Returns the length of the TCP payload: 0 if the frame is no whole TCP segment. */
  public int payloadLength() {
    return payloadLength;
  }

  /** Returns how many of the offered frames the unit stands for. */
  public int segmentCount() {
    return segmentCount;
  }

  /** Returns the payload length of the first segment, at which the unit can be cut again. */
  public int mss() {
    return mss;
  }

  /** Returns the rule that gives the segments their IPv4 ids back when the unit is cut again. */
  public IdRule idRule() {
    return idRule;
  }

  /** Returns why the unit ends here. */
  public EndReason reason() {
    return reason;
  }

  @Override
  public String toString() {
    return reason + " segments=" + segmentCount + " payload=" + payloadLength + " mss=" + mss;
  }
}
