package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** The Invalidate Extended Transport Header of a SEND with Invalidate. */
public final class Ieth extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 4;

  private int rkey;

  /** Creates a view whose fields are all zero. */
  public Ieth() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    rkey = BigEndian.i32(buffer, offset);
    return true;
  }

  /** Returns the remote key to invalidate. */
  public int rkey() {
    return rkey;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("IETH");
    hex(out, " rkey=", rkey());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private int rkey;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the remote key to invalidate. */
    public Writer rkey(int rkey) {
      this.rkey = rkey;
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put32(buffer, offset, rkey);
      return offset + LENGTH;
    }
  }
}
