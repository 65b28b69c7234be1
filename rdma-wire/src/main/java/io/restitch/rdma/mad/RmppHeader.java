package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/**
 * A reusable view of the RMPP header of a MAD whose class {@linkplain MgmtClass#usesRmpp has one}.
 * Unless it {@linkplain #isActive is active} the MAD stands alone, and the other fields mean
 * nothing.
 *
 * <pre>
 * 24  Version | Type | RRespTime (5 bits), Last, First, Active | Status
 * 28  SegmentNumber
 * 32  PayloadLength of DATA, or NewWindowLast of an ACK
 * </pre>
 */
public final class RmppHeader extends MadView {
  /** The length of a MAD up to the end of this header. */
  public static final int LENGTH = 36;

  /** The type of a segment. */
  public static final int DATA = 1;

  /** The type of an acknowledgement. */
  public static final int ACK = 2;

  /** The type with which a receiver that is out of resources ends a transfer. */
  public static final int STOP = 3;

  /** The type with which either side ends a transfer after an error. */
  public static final int ABORT = 4;

  static final int PAYLOAD_BYTES = Mad.LENGTH - LENGTH;
  static final int VERSION = 24;
  static final int TYPE = 25;
  static final int FLAGS = 26;
  static final int STATUS = 27;
  static final int SEGMENT_NUMBER = 28;
  static final int LENGTH_OR_WINDOW = 32;

  // The bits of the flags.
  static final int ACTIVE = 0x01;
  static final int FIRST = 0x02;
  static final int LAST = 0x04;

  /** Creates a view of nothing. */
  public RmppHeader() {
    super(LENGTH);
  }

  /** Returns the version of RMPP, which is 1. */
  public int version() {
    return BigEndian.u8(buffer, offset + VERSION);
  }

  /** Returns the type, such as {@link RmppHeader#DATA}. */
  public int type() {
    return BigEndian.u8(buffer, offset + TYPE);
  }

  /** Returns RRespTime, in which 31 means none. */
  public int responseTime() {
    return responseTime(buffer, offset);
  }

  static int responseTime(MemorySegment mad, long offset) {
    return BigEndian.u8(mad, offset + FLAGS) >> 3;
  }

  /** Tells whether the segment ends its transfer. */
  public boolean isLast() {
    return (BigEndian.u8(buffer, offset + FLAGS) & LAST) != 0;
  }

  /** Tells whether the segment starts its transfer. */
  public boolean isFirst() {
    return (BigEndian.u8(buffer, offset + FLAGS) & FIRST) != 0;
  }

  /** Tells whether the MAD is part of a transfer. */
  public boolean isActive() {
    return isActive(buffer, offset);
  }

  static boolean isActive(MemorySegment mad, long offset) {
    return (BigEndian.u8(mad, offset + FLAGS) & ACTIVE) != 0;
  }

  /** Returns why a STOP or ABORT was sent: see {@link RmppStatus}. */
  public int status() {
    return BigEndian.u8(buffer, offset + STATUS);
  }

  /** Returns the number of a segment, from 1, or the last that an ACK covers. */
  public long segmentNumber() {
    return BigEndian.u32(buffer, offset + SEGMENT_NUMBER);
  }

  /**
   * Returns the bytes after RMPP headers: of all segments in the first, and its own in the last.
   */
  public long payloadLength() {
    return BigEndian.u32(buffer, offset + LENGTH_OR_WINDOW);
  }

  /** Returns the highest segment that an ACK allows. */
  public long newWindowLast() {
    return BigEndian.u32(buffer, offset + LENGTH_OR_WINDOW);
  }

  /** Prints the fields of the type, as in {@code RMPP ACK segment=1 window=65}. */
  @Override
  public StringBuilder appendTo(StringBuilder text) {
    if (!isActive()) {
      return text.append("RMPP inactive");
    }
    switch (type()) {
      case DATA -> {
        text.append("RMPP DATA segment=").append(segmentNumber());
        text.append(isFirst() ? " first" : "").append(isLast() ? " last" : "");
        text.append(" length=").append(payloadLength());
      }
      case ACK ->
          text.append("RMPP ACK segment=")
              .append(segmentNumber())
              .append(" window=")
              .append(newWindowLast());
      case STOP -> text.append("RMPP STOP");
      case ABORT -> text.append("RMPP ABORT");
      default -> text.append("RMPP type=").append(type());
    }
    if (version() != 1) {
      text.append(" version=").append(version());
    }
    if (responseTime() != 0) {
      text.append(" responseTime=").append(responseTime());
    }
    if (status() != 0) {
      text.append(" status=")
          .append(status())
          .append(" (")
          .append(RmppStatus.describe(status()))
          .append(')');
    }
    return text;
  }

  /** Returns the ABORT status that an active header earns whatever the state, or 0 if none. */
  int fault(int dataOffset) {
    if (version() != 1) {
      return RmppStatus.UNSUPPORTED_VERSION;
    }
    int status = status();
    return switch (type()) {
      case DATA -> status != 0 ? RmppStatus.ILLEGAL_STATUS : segmentFault(dataOffset);
      case ACK -> {
        if (status != 0) {
          yield RmppStatus.ILLEGAL_STATUS;
        }
        yield newWindowLast() < segmentNumber() ? RmppStatus.WINDOW_TOO_SMALL : 0;
      }
      case STOP -> status == RmppStatus.RESOURCES_EXHAUSTED ? 0 : RmppStatus.ILLEGAL_STATUS;
      case ABORT ->
          status >= RmppStatus.TOTAL_TIME_TOO_LONG && status <= RmppStatus.UNSPECIFIED
              ? 0
              : RmppStatus.ILLEGAL_STATUS;
      default -> RmppStatus.BAD_TYPE;
    };
  }

  /**
   * Returns where a segment's data ends in its MAD. Like Linux, it takes too long a Last as full.
   */
  int dataEnd() {
    return isLast() ? LENGTH + (int) Math.min(payloadLength(), PAYLOAD_BYTES) : Mad.LENGTH;
  }

  private int segmentFault(int dataOffset) {
    if (isFirst() != (segmentNumber() == 1)) {
      return RmppStatus.INCONSISTENT_FIRST;
    }
    return dataEnd() < dataOffset ? RmppStatus.INCONSISTENT_LAST : 0;
  }
}
