package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/** The Flush Extended Transport Header. */
public final class Feth extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 4;

  private int word;

  /** Creates a view whose fields are all zero. */
  public Feth() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    word = BigEndian.i32(buffer, offset);
    return true;
  }

  /** Returns what to flush: 0 for the range, 1 for its whole region. */
  public int selectivity() {
    return (word >>> 4) & 0x3;
  }

  /** Returns the placement bits: 1 for global visibility, 2 for persistence. */
  public int placementType() {
    return word & 0xF;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("FETH");
    out.append(" selectivity=").append(selectivity());
    hex(out, " placementType=", placementType());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private int word;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets what to flush: 0 for the range, 1 for its whole region. */
    public Writer selectivity(int selectivity) {
      word = with(word, 4, 0x3, Arguments.within("selectivity", selectivity, 0, 0x3));
      return this;
    }

    /** Sets the placement bits: 1 for global visibility, 2 for persistence. */
    public Writer placementType(int placementType) {
      word = with(word, 0, 0xF, Arguments.within("placementType", placementType, 0, 0xF));
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put32(buffer, offset, word);
      return offset + LENGTH;
    }
  }
}
