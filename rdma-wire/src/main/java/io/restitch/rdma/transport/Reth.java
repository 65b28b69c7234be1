package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/** The RDMA Extended Transport Header: the remote memory that a READ or WRITE names. */
public final class Reth extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 16;

  private long va;
  private int rkey;
  private int dmaLength;

  /** Creates a view whose fields are all zero. */
  public Reth() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    va = BigEndian.i64(buffer, offset);
    rkey = BigEndian.i32(buffer, offset + 8);
    dmaLength = BigEndian.i32(buffer, offset + 12);
    return true;
  }

  @Override
  void read(byte[] bytes, int at) {
    va = BigEndian.i64(bytes, at);
    rkey = BigEndian.i32(bytes, at + 8);
    dmaLength = BigEndian.i32(bytes, at + 12);
  }

  /** Returns the virtual address. */
  public long va() {
    return va;
  }

  /** Returns the remote key. */
  public int rkey() {
    return rkey;
  }

  /** Returns the length of the whole message in bytes. */
  public long dmaLength() {
    return Integer.toUnsignedLong(dmaLength);
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("RETH");
    hex(out, " va=", va());
    hex(out, " rkey=", rkey());
    out.append(" dmaLength=").append(dmaLength());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private long va;
    private int rkey;
    private int dmaLength;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the virtual address. */
    public Writer va(long va) {
      this.va = va;
      return this;
    }

    /** Sets the remote key. */
    public Writer rkey(int rkey) {
      this.rkey = rkey;
      return this;
    }

    /** Sets the length of the whole message in bytes. */
    public Writer dmaLength(long dmaLength) {
      this.dmaLength = (int) Arguments.within("dmaLength", dmaLength, 0, 0xFFFF_FFFFL);
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put64(buffer, offset, va);
      BigEndian.put32(buffer, offset + 8, rkey);
      BigEndian.put32(buffer, offset + 12, dmaLength);
      return offset + LENGTH;
    }
  }
}
