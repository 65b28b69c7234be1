package io.restitch.rdma.transport;

/** The Invalidate Extended Transport Header of a SEND with Invalidate. */
public final class Ieth extends WordHeader {

  /** Creates a view whose fields are all zero. */
  public Ieth() {}

  /** Returns the remote key to invalidate. */
  public int rkey() {
    return word;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("IETH");
    hex(out, " rkey=", rkey());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer extends WordWriter {

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the remote key to invalidate. */
    public Writer rkey(int rkey) {
      word = rkey;
      return this;
    }
  }
}
