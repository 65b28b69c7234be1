package io.restitch.rdma.ud;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;
import java.lang.foreign.MemorySegment;

/**
 * A reusable view of what follows the neth in a CREQ or CREP of UCX as it was in 2015. That layout
 * does not interoperate with the {@linkplain ControlHeader current one}, so it is only read.
 *
 * <pre>
 *      CREQ      CREP
 *  0   type 1    type 2
 *  4             src_ep_id
 *  6   lid
 *  8   qp_num
 * 28   id
 * 36   conn_id
 * </pre>
 */
public final class ControlHeader2015 {
  /** The encoded length of both types. */
  public static final int LENGTH = 44;

  private static final int LID = 6;
  private static final int QP_NUM = 8;
  private static final int ID = 28;
  private static final int CONN_ID = 36;

  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;

  /** Creates a view of nothing. */
  public ControlHeader2015() {}

  /** Aims at the bytes after a neth. Returns false for a wrong length or an unknown type. */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    int type = length == LENGTH ? BigEndian.u8(buffer, offset) : 0;
    if (type != ControlHeader.CREQ && type != ControlHeader.CREP) {
      return false;
    }
    this.buffer = buffer;
    this.offset = offset;
    return true;
  }

  /** Tells a CREQ from a CREP. */
  public boolean isRequest() {
    return BigEndian.u8(buffer, offset) == ControlHeader.CREQ;
  }

  /** Returns the sending endpoint's id: a CREQ's {@code id} or a CREP's {@code src_ep_id}. */
  public int epId() {
    return buffer.get(LittleEndian.INT, offset + (isRequest() ? ID : ControlHeader.SRC_EP_ID));
  }

  /** Returns a CREQ's LID. */
  public int lid() {
    return LittleEndian.u16(buffer, offset + LID);
  }

  /** Returns a CREQ's queue pair number. */
  public int qpNum() {
    return buffer.get(LittleEndian.INT, offset + QP_NUM);
  }

  /** Returns a CREQ's connection number. */
  public int connId() {
    return buffer.get(LittleEndian.INT, offset + CONN_ID);
  }

  /** Prints the fields, as in {@code CREQ (2015) qpn 0x48 lid 7 epid 1 cid 0}. */
  public StringBuilder appendTo(StringBuilder out) {
    if (!isRequest()) {
      return out.append("CREP (2015) src_ep_id ").append(Integer.toUnsignedLong(epId()));
    }
    Hex.append(out.append("CREQ (2015) qpn "), Integer.toUnsignedLong(qpNum()));
    out.append(" lid ").append(lid()).append(" epid ").append(Integer.toUnsignedLong(epId()));
    return out.append(" cid ").append(Integer.toUnsignedLong(connId()));
  }

  @Override
  public String toString() {
    return buffer.byteSize() == 0 ? "no header" : appendTo(new StringBuilder()).toString();
  }
}
