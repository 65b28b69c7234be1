package io.restitch.rdma.ud;

import java.lang.foreign.MemorySegment;

/**
 * A reusable view of the network header that starts every UCX UD packet. All of UCX's versions
 * share it, and its fields are little-endian.
 *
 * <pre>
 * 0  packet_type  bits 0-23 dest_id, 24 AM, 25 ACK_REQ, 26 ECN,
 *                 then am_id in 27-31 if AM is set, or else 27 NACK, 28 PUT, 29 CTL
 * 4  psn
 * 6  ack_psn
 * </pre>
 *
 * <p>{@link #wrap} loads the whole header, so the buffer may change afterwards.
 */
public final class Neth {
  /** The encoded length. */
  public static final int LENGTH = 8;

  /** The Q_Key of every UCX UD packet. */
  public static final int QKEY = 0x1ee7a330;

  /** The destination of a CREQ, which is no endpoint's id. */
  public static final int NULL_ID = 0xFFFFFF;

  /** The highest active message id. */
  public static final int MAX_AM_ID = 31;

  /** The flag that asks for an ack. */
  public static final int ACK_REQ = 1 << 25;

  /** The flag that signals congestion. UCX does not act on it. */
  public static final int ECN = 1 << 26;

  /** The flag of a bare ack that reports a gap. */
  public static final int NACK = 1 << 27;

  static final int AM = 1 << 24;
  static final int PUT = 1 << 28;
  static final int CTL = 1 << 29;
  static final int AM_ID_SHIFT = 27;
  static final int PSN = 4;
  static final int ACK_PSN = 6;
  static final int FIRST_PSN = 1;

  /** What the flags say that a packet is. */
  public enum Kind {
    /** An active message, whose payload follows. */
    ACTIVE_MESSAGE,
    /** A write to remote memory: see {@link PutHeader}. */
    PUT,
    /** A CREQ or CREP: see {@link ControlHeader}. */
    CONTROL,
    /** A bare ack or NACK. It uses no PSN, and carries the sender's next one. */
    ACK
  }

  private long bits;

  /** Creates a view of nothing. */
  public Neth() {}

  /** Reads the header of a packet of {@code length} bytes. Returns false if that is too short. */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    bits = buffer.get(LittleEndian.LONG, offset);
    return true;
  }

  /** Returns what the packet is. */
  public Kind kind() {
    // The am_id overlays the other flags, so AM is tested first.
    if (has(AM)) {
      return Kind.ACTIVE_MESSAGE;
    }
    if (has(NACK)) {
      return Kind.ACK;
    }
    return has(CTL) ? Kind.CONTROL : has(PUT) ? Kind.PUT : Kind.ACK;
  }

  /** Returns the receiving endpoint's id, or {@link #NULL_ID}. */
  public int destId() {
    return (int) bits & NULL_ID;
  }

  /** Returns the id of an active message. For other kinds it means nothing. */
  public int amId() {
    return (int) bits >>> AM_ID_SHIFT;
  }

  /** Returns those of {@link #ACK_REQ}, {@link #ECN} and {@link #NACK} that are set. */
  public int flags() {
    return (int) bits & (has(AM) ? ACK_REQ | ECN : ACK_REQ | ECN | NACK);
  }

  /** Tells whether the sender asks for an ack. */
  public boolean ackRequested() {
    return has(ACK_REQ);
  }

  /** Tells whether the ECN flag is set. */
  public boolean ecn() {
    return has(ECN);
  }

  /** Tells whether this is a NACK. */
  public boolean nack() {
    return (flags() & NACK) != 0;
  }

  /** Returns the 16-bit packet sequence number. */
  public int psn() {
    return (int) (bits >>> 32) & 0xFFFF;
  }

  /** Returns the last PSN that the sender has received in order. */
  public int ackPsn() {
    return (int) (bits >>> 48);
  }

  /** Prints the fields, as in {@code dst 5 psn 1 apsn 0 r-}. */
  public StringBuilder appendTo(StringBuilder out) {
    out.append("dst ").append(destId()).append(" psn ").append(psn());
    out.append(" apsn ").append(ackPsn()).append(' ');
    return out.append(ackRequested() ? 'r' : '-').append(ecn() ? 'e' : '-');
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  /** Tells whether a packet of this kind can have so many bytes after its neth. */
  boolean allows(int bodyLength) {
    Kind kind = kind();
    return kind == Kind.ACTIVE_MESSAGE
        || (kind == Kind.ACK
            ? bodyLength == 0
            : bodyLength >= (kind == Kind.PUT ? PutHeader.LENGTH : ControlHeader.LENGTH));
  }

  private boolean has(int flag) {
    return ((int) bits & flag) != 0;
  }
}
