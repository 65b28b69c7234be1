package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/** The Reliable Datagram Extended Transport Header. */
public final class Rdeth extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 4;

  private int word;

  /** Creates a view whose fields are all zero. */
  public Rdeth() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    word = BigEndian.i32(buffer, offset);
    return true;
  }

  /** Returns the end-to-end context. */
  public int eeContext() {
    return word & 0xFFFFFF;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("RDETH");
    out.append(" eeContext=").append(eeContext());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private int word;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the end-to-end context. */
    public Writer eeContext(int eeContext) {
      word = with(word, 0, 0xFFFFFF, Arguments.within("eeContext", eeContext, 0, 0xFFFFFF));
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put32(buffer, offset, word);
      return offset + LENGTH;
    }
  }
}
