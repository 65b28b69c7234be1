package io.restitch.rdma.mad;

import static io.restitch.rdma.mad.RmppHeader.ACTIVE;
import static io.restitch.rdma.mad.RmppHeader.FIRST;
import static io.restitch.rdma.mad.RmppHeader.LAST;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** A reusable writer of an {@link RmppHeader}. Each setter keeps the low bits of its value. */
public final class RmppHeaderWriter extends Cursor {
  /** Creates a writer aimed at nothing. */
  public RmppHeaderWriter() {}

  /** Starts the header in the MAD at {@code offset}: all zeros, and so not active. */
  public RmppHeaderWriter wrap(MemorySegment buffer, long offset) {
    return start(buffer, offset, 0, 0, 0);
  }

  /** Writes the whole header of a DATA segment, which is the first if its number is 1. */
  public RmppHeaderWriter wrapData(
      MemorySegment buffer, long offset, long segmentNumber, boolean last, long payloadLength) {
    int flags = (last ? LAST : 0) | (segmentNumber == 1 ? FIRST : 0);
    return start(buffer, offset, firstWord(RmppHeader.DATA, flags), segmentNumber, payloadLength);
  }

  /** Writes the whole header of an ACK, STOP or ABORT over that of the MAD it answers. */
  void answer(MemorySegment mad, int type, int status, long segmentNumber, long newWindowLast) {
    int word = firstWord(type, RmppHeader.responseTime(mad, 0) << 3) | status;
    start(mad, 0, word, segmentNumber, newWindowLast);
  }

  /** Sets the version of RMPP, which is 1. */
  public RmppHeaderWriter version(int version) {
    BigEndian.put8(buffer, offset + RmppHeader.VERSION, version);
    return this;
  }

  /** Sets the type, such as {@link RmppHeader#DATA}. */
  public RmppHeaderWriter type(int type) {
    BigEndian.put8(buffer, offset + RmppHeader.TYPE, type);
    return this;
  }

  /** Sets RRespTime, in which 31 means none. */
  public RmppHeaderWriter responseTime(int responseTime) {
    Fields.putBits8(buffer, offset + RmppHeader.FLAGS, 0xF8, responseTime << 3);
    return this;
  }

  /** Sets whether the segment ends its transfer. */
  public RmppHeaderWriter last(boolean last) {
    Fields.putBits8(buffer, offset + RmppHeader.FLAGS, LAST, last ? LAST : 0);
    return this;
  }

  /** Sets whether the segment starts its transfer. */
  public RmppHeaderWriter first(boolean first) {
    Fields.putBits8(buffer, offset + RmppHeader.FLAGS, FIRST, first ? FIRST : 0);
    return this;
  }

  /** Sets whether the MAD is part of a transfer. */
  public RmppHeaderWriter active(boolean active) {
    Fields.putBits8(buffer, offset + RmppHeader.FLAGS, ACTIVE, active ? ACTIVE : 0);
    return this;
  }

  /** Sets why a STOP or ABORT was sent: see {@link RmppStatus}. */
  public RmppHeaderWriter status(int status) {
    BigEndian.put8(buffer, offset + RmppHeader.STATUS, status);
    return this;
  }

  /** Sets the number of a segment, from 1, or the last that an ACK covers. */
  public RmppHeaderWriter segmentNumber(long segmentNumber) {
    BigEndian.put32(buffer, offset + RmppHeader.SEGMENT_NUMBER, (int) segmentNumber);
    return this;
  }

  /** Sets the bytes after RMPP headers: of all segments in the first, and its own in the last. */
  public RmppHeaderWriter payloadLength(long payloadLength) {
    BigEndian.put32(buffer, offset + RmppHeader.LENGTH_OR_WINDOW, (int) payloadLength);
    return this;
  }

  /** Sets the highest segment that an ACK allows. */
  public RmppHeaderWriter newWindowLast(long newWindowLast) {
    BigEndian.put32(buffer, offset + RmppHeader.LENGTH_OR_WINDOW, (int) newWindowLast);
    return this;
  }

  /** Makes it an active header of version 1 and of one type, and keeps the other fields. */
  public RmppHeaderWriter activate(int type) {
    return version(1).type(type).active(true);
  }

  private static int firstWord(int type, int flags) {
    return 1 << 24 | type << 16 | (flags | ACTIVE) << 8;
  }

  private RmppHeaderWriter start(
      MemorySegment buffer, long offset, long word, long data1, long data2) {
    aim(buffer, offset);
    BigEndian.put32(buffer, offset + RmppHeader.LENGTH_OR_WINDOW, (int) data2);
    BigEndian.put64(buffer, offset + RmppHeader.VERSION, word << 32 | (data1 & 0xFFFFFFFFL));
    return this;
  }
}
