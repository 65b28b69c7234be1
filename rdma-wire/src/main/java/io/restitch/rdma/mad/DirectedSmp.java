package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;
import io.restitch.sequencing.Arguments;

/**
 * A reusable view of a directed-route subnet management packet, which gives its own meaning to
 * bytes 4 to 7 of the common header.
 *
 * <pre>
 *   4  D, Status (15 bits) | HopPointer | HopCount
 *  24  M_Key (8)
 *  32  DrSLID | DrDLID, reserved (28)
 *  64  data (64)
 * 128  InitialPath (64)
 * 192  ReturnPath (64)
 * </pre>
 */
public final class DirectedSmp extends MadView {
  /** The encoded length. */
  public static final int LENGTH = Mad.LENGTH;

  /** The most hops that a path can have. They count from 1. */
  public static final int MAX_HOPS = 63;

  static final int DATA = 64;
  static final int INITIAL_PATH = 128;
  static final int RETURN_PATH = 192;
  static final int STATUS = 4;
  static final int HOP_POINTER = 6;
  static final int HOP_COUNT = 7;
  static final int M_KEY = 24;
  static final int DR_SLID = 32;
  static final int DR_DLID = 34;

  /** Creates a view of nothing. */
  public DirectedSmp() {
    super(LENGTH);
  }

  /** Tells whether the packet is on its way back: the D bit. */
  public boolean isReturning() {
    return (BigEndian.u16(buffer, offset + STATUS) & 0x8000) != 0;
  }

  /** Returns the status, without the D bit. */
  public int status() {
    return BigEndian.u16(buffer, offset + STATUS) & 0x7FFF;
  }

  /** Returns the hop that the packet is at. */
  public int hopPointer() {
    return BigEndian.u8(buffer, offset + HOP_POINTER);
  }

  /** Returns the number of hops in the path. A peer may claim more than {@link #MAX_HOPS}. */
  public int hopCount() {
    return BigEndian.u8(buffer, offset + HOP_COUNT);
  }

  /** Returns the management key. */
  public long mKey() {
    return BigEndian.i64(buffer, offset + M_KEY);
  }

  /** Returns the LID where the directed part starts, or 0xFFFF. */
  public int drSlid() {
    return BigEndian.u16(buffer, offset + DR_SLID);
  }

  /** Returns the LID where the directed part ends, or 0xFFFF. */
  public int drDlid() {
    return BigEndian.u16(buffer, offset + DR_DLID);
  }

  /** Returns where the attribute's 64 bytes start in the buffer. */
  public long dataOffset() {
    return offset + DATA;
  }

  /** Returns the port that the packet leaves by at a hop on its way out. */
  public int initialPath(int hop) {
    return BigEndian.u8(buffer, offset + INITIAL_PATH + checkHop(hop));
  }

  /** Returns the port that the packet came in by at a hop on its way out. */
  public int returnPath(int hop) {
    return BigEndian.u8(buffer, offset + RETURN_PATH + checkHop(hop));
  }

  /**
   * Prints the fields, as in {@code outbound hop=1/2 path=[1,3] drSlid=65535 drDlid=65535
   * mKey=0x0}.
   */
  @Override
  public StringBuilder appendTo(StringBuilder text) {
    text.append(isReturning() ? "returning" : "outbound");
    text.append(" hop=").append(hopPointer()).append('/').append(hopCount()).append(" path=[");
    for (int hop = 1; hop <= Math.min(hopCount(), MAX_HOPS); hop++) {
      text.append(hop == 1 ? "" : ",").append(initialPath(hop));
    }
    text.append("] drSlid=").append(drSlid()).append(" drDlid=").append(drDlid());
    return Hex.append(text.append(" mKey="), mKey());
  }

  static int checkHop(int hop) {
    return Arguments.within("hop", hop, 0, MAX_HOPS);
  }
}
