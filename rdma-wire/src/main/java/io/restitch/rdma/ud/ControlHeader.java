package io.restitch.rdma.ud;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;

/**
 * A reusable view of what follows the neth in a CREQ or CREP, in the layout of UCX 1.13 and later.
 * Senders leave padding uninitialised, so it is never read.
 *
 * <pre>
 *      CREQ               CREP
 *  0   type 1             type 2
 *  4   qp_num (3 bytes)   src_ep_id
 *  7   ep_id (3 bytes)
 * 12   conn_sn
 * 16   path_index
 * 20   host name          host name
 * 36   pid                pid
 * 40   device address
 * </pre>
 */
public final class ControlHeader {
  /** The encoded length, without a CREQ's device address. */
  public static final int LENGTH = 40;

  static final int CREQ = 1;
  static final int CREP = 2;
  static final int QP_NUM = 4;
  static final int SRC_EP_ID = 4;
  static final int EP_ID = 7;
  static final int CONN_SN = 12;
  static final int PATH_INDEX = 16;
  static final int HOST_NAME = 20;
  static final int HOST_NAME_LENGTH = 16;
  static final int PID = 36;

  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;

  /** Creates a view of nothing. */
  public ControlHeader() {}

  /**
   * Aims at the {@code length} bytes after a neth. Returns false if they are too few, if the type
   * is unknown, or if only the {@linkplain ControlHeader2015 2015 layout} explains their number.
   */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    int type = BigEndian.u8(buffer, offset);
    int needed = LENGTH;
    if (type == CREQ && length > LENGTH) {
      needed += DeviceAddress.length(BigEndian.u8(buffer, offset + LENGTH));
    } else if (type != CREP) {
      return false;
    }
    if (length < needed || (length > needed && length == ControlHeader2015.LENGTH)) {
      return false;
    }
    this.buffer = buffer;
    this.offset = offset;
    return true;
  }

  /** Tells a CREQ from a CREP. */
  public boolean isRequest() {
    return BigEndian.u8(buffer, offset) == CREQ;
  }

  /** Returns the sending endpoint's id: a CREQ's {@code ep_id} or a CREP's {@code src_ep_id}. */
  public int epId() {
    return isRequest()
        ? LittleEndian.u24(buffer, offset + EP_ID)
        : buffer.get(LittleEndian.INT, offset + SRC_EP_ID);
  }

  /** Returns a CREQ's queue pair number. */
  public int qpNum() {
    return LittleEndian.u24(buffer, offset + QP_NUM);
  }

  /** Returns how many connections a CREQ's sender has made to this address before. */
  public int connSn() {
    return buffer.get(LittleEndian.INT, offset + CONN_SN);
  }

  /** Returns a CREQ's path index. */
  public int pathIndex() {
    return BigEndian.u8(buffer, offset + PATH_INDEX);
  }

  /** Returns the sender's process id. */
  public int pid() {
    return buffer.get(LittleEndian.INT, offset + PID);
  }

  /** Returns the sender's host name. A space, backslash or unprintable byte is in hex, as \xNN. */
  public String hostName() {
    var name = new StringBuilder();
    for (int i = 0; i < HOST_NAME_LENGTH; i++) {
      int c = BigEndian.u8(buffer, offset + HOST_NAME + i);
      if (c == 0) {
        break;
      } else if (c > ' ' && c <= '~' && c != '\\') {
        name.append((char) c);
      } else {
        name.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
      }
    }
    return name.toString();
  }

  /** Returns the port that a CREQ comes from, and throws for a CREP. */
  public DeviceAddress deviceAddress() {
    if (!isRequest()) {
      throw new IllegalStateException("a CREP has no device address");
    }
    return DeviceAddress.readChecked(buffer, offset + LENGTH);
  }

  /** Prints the fields, as in {@code CREP from node1:177 src_ep_id 4}. */
  public StringBuilder appendTo(StringBuilder out) {
    out.append(isRequest() ? "CREQ from " : "CREP from ");
    out.append(hostName()).append(':').append(pid());
    if (!isRequest()) {
      return out.append(" src_ep_id ").append(Integer.toUnsignedLong(epId()));
    }
    Hex.append(out.append(" qpn "), qpNum()).append(' ');
    deviceAddress().appendTo(out).append(" epid ").append(epId());
    out.append(" cid ").append(Integer.toUnsignedLong(connSn()));
    return out.append(" path ").append(pathIndex());
  }

  @Override
  public String toString() {
    return buffer.byteSize() == 0 ? "no header" : appendTo(new StringBuilder()).toString();
  }

  /** Tells whether the type goes with the packet's destination, and the sender's id can be one. */
  boolean fits(Neth neth) {
    return isRequest() == (neth.destId() == Neth.NULL_ID)
        && Integer.compareUnsigned(epId(), Neth.NULL_ID) < 0;
  }
}
