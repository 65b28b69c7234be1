package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/** The XRC Extended Transport Header, which starts every XRC request. */
public final class Xrceth extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 4;

  private int word;

  /** Creates a view whose fields are all zero. */
  public Xrceth() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    word = BigEndian.i32(buffer, offset);
    return true;
  }

  /** Returns the number of the shared receive queue. */
  public int srq() {
    return word & 0xFFFFFF;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("XRCETH");
    out.append(" srq=").append(srq());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private int word;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the number of the shared receive queue. */
    public Writer srq(int srq) {
      word = with(word, 0, 0xFFFFFF, Arguments.within("srq", srq, 0, 0xFFFFFF));
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put32(buffer, offset, word);
      return offset + LENGTH;
    }
  }
}
