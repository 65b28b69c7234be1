package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** The Immediate Data header of a SEND or WRITE with Immediate. */
public final class ImmDt extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 4;

  private int value;

  /** Creates a view whose fields are all zero. */
  public ImmDt() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    value = BigEndian.i32(buffer, offset);
    return true;
  }

  /** Returns the four bytes, read in network order. */
  public int value() {
    return value;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("ImmDt");
    hex(out, " value=", value());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private int value;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the four bytes, read in network order. */
    public Writer value(int value) {
      this.value = value;
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put32(buffer, offset, value);
      return offset + LENGTH;
    }
  }
}
