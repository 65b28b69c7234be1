package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** The Atomic Acknowledge Extended Transport Header: the result of an atomic. */
public final class AtomicAckEth extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 8;

  private long original;

  /** Creates a view whose fields are all zero. */
  public AtomicAckEth() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    original = BigEndian.i64(buffer, offset);
    return true;
  }

  @Override
  void read(byte[] bytes, int at) {
    original = BigEndian.i64(bytes, at);
  }

  /** Returns the remote value before the operation. */
  public long original() {
    return original;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("AtomicAckETH");
    hex(out, " original=", original());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private long original;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the remote value before the operation. */
    public Writer original(long original) {
      this.original = original;
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put64(buffer, offset, original);
      return offset + LENGTH;
    }
  }
}
