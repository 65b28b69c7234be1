package io.restitch.rdma.ipoib;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Gid;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A reusable view of the 20-byte address of an IPoIB interface: flags, a queue pair number and a
 * GID (RFC 4391, section 9.1.1; RFC 4755, section 3.1).
 */
public final class LinkAddress {
  /** The encoded length. */
  public static final int LENGTH = 20;

  static final int RELIABLE_CONNECTED = 0x80;
  static final int UNRELIABLE_CONNECTED = 0x40;

  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;

  /** Creates a view of nothing. */
  public LinkAddress() {}

  /** Aims the view at an address, or returns false if {@code length} is too short for one. */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    if (length < LENGTH) {
      return false;
    }
    this.buffer = buffer;
    this.offset = offset;
    return true;
  }

  /** Tells whether the interface accepts reliable connections. */
  public boolean reliableConnected() {
    return (BigEndian.u8(buffer, offset) & RELIABLE_CONNECTED) != 0;
  }

  /** Tells whether the interface accepts unreliable connections. */
  public boolean unreliableConnected() {
    return (BigEndian.u8(buffer, offset) & UNRELIABLE_CONNECTED) != 0;
  }

  /** Returns the number of the interface's UD queue pair; 0xFFFFFF in a multicast address. */
  public int qpn() {
    return BigEndian.i32(buffer, offset) & 0xFF_FFFF;
  }

  /** Returns the first 8 bytes of the GID: the subnet prefix. */
  public long gidHigh() {
    return BigEndian.i64(buffer, offset + 4);
  }

  /** Returns the last 8 bytes of the GID: the port's GUID. */
  public long gidLow() {
    return BigEndian.i64(buffer, offset + 12);
  }

  /** Returns the GID as a value, which outlives the buffer. */
  public Gid gid() {
    return new Gid(gidHigh(), gidLow());
  }

  /** Appends the address, as in {@code [fe80::2:c903:0:1 qp=1028 RC]}. */
  public StringBuilder appendTo(StringBuilder out) {
    gid().appendTo(out.append('[')).append(" qp=").append(qpn());
    out.append(reliableConnected() ? " RC" : "").append(unreliableConnected() ? " UC" : "");
    return out.append(']');
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }
}
