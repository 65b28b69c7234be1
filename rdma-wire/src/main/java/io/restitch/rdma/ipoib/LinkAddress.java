package io.restitch.rdma.ipoib;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Gid;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/**
 * A reusable view of the 20-byte address of an IPoIB interface: flags, a queue pair number and a
 * GID (RFC 4391, section 9.1.1; RFC 4755, section 3.1).
 */
public final class LinkAddress {
  /** The encoded length. */
  public static final int LENGTH = 20;

  private static final int RELIABLE_CONNECTED = 0x8000_0000;
  private static final int UNRELIABLE_CONNECTED = 0x4000_0000;
  private static final int QPN = 0xFF_FFFF;

  private int head;
  private long gidHigh;
  private long gidLow;

  /** Creates a view whose fields are all zero. */
  public LinkAddress() {}

  /** Reads an address, or returns false if {@code length} is too short for one. */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    head = BigEndian.i32(buffer, offset);
    gidHigh = BigEndian.i64(buffer, offset + 4);
    gidLow = BigEndian.i64(buffer, offset + 12);
    return true;
  }

  /** Tells whether the interface accepts reliable connections. */
  public boolean reliableConnected() {
    return (head & RELIABLE_CONNECTED) != 0;
  }

  /** Tells whether the interface accepts unreliable connections. */
  public boolean unreliableConnected() {
    return (head & UNRELIABLE_CONNECTED) != 0;
  }

  /** Returns the number of the interface's UD queue pair; 0xFFFFFF in a multicast address. */
  public int qpn() {
    return head & QPN;
  }

  /** Returns the first 8 bytes of the GID: the subnet prefix. */
  public long gidHigh() {
    return gidHigh;
  }

  /** Returns the last 8 bytes of the GID: the port's GUID. */
  public long gidLow() {
    return gidLow;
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

  /** Encodes the address. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private int flags;
    private int qpn;
    private long gidHigh;
    private long gidLow;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the kinds of connection that the interface accepts besides datagrams. */
    public Writer connected(boolean reliable, boolean unreliable) {
      flags = (reliable ? RELIABLE_CONNECTED : 0) | (unreliable ? UNRELIABLE_CONNECTED : 0);
      return this;
    }

    /** Sets the number of the interface's UD queue pair. */
    public Writer qpn(int qpn) {
      this.qpn = Arguments.within("qpn", qpn, 0, QPN);
      return this;
    }

    /** Sets the GID, as its first and last 8 bytes. */
    public Writer gid(long high, long low) {
      gidHigh = high;
      gidLow = low;
      return this;
    }

    /** Writes the address with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put32(buffer, offset, flags | qpn);
      BigEndian.put64(buffer, offset + 4, gidHigh);
      BigEndian.put64(buffer, offset + 12, gidLow);
      return offset + LENGTH;
    }
  }
}
