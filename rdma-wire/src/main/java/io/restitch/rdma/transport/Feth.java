package io.restitch.rdma.transport;

/** The Flush Extended Transport Header. */
public final class Feth extends WordHeader {

  /** Creates a view whose fields are all zero. */
  public Feth() {}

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
  public static final class Writer extends WordWriter {

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets what to flush: 0 for the range, 1 for its whole region. */
    public Writer selectivity(int selectivity) {
      word = with(word, 4, 0x3, "selectivity", selectivity);
      return this;
    }

    /** Sets the placement bits: 1 for global visibility, 2 for persistence. */
    public Writer placementType(int placementType) {
      word = with(word, 0, 0xF, "placementType", placementType);
      return this;
    }
  }
}
