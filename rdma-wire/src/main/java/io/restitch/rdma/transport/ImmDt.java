package io.restitch.rdma.transport;

/** The Immediate Data header of a SEND or WRITE with Immediate. */
public final class ImmDt extends WordHeader {

  /** Creates a view whose fields are all zero. */
  public ImmDt() {}

  /** Returns the four bytes, read in network order. */
  public int value() {
    return word;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("ImmDt");
    hex(out, " value=", value());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer extends WordWriter {

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the four bytes, read in network order. */
    public Writer value(int value) {
      word = value;
      return this;
    }
  }
}
