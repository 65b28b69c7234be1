package io.restitch.rdma.transport;

/** The Reliable Datagram Extended Transport Header. */
public final class Rdeth extends WordHeader {

  /** Creates a view whose fields are all zero. */
  public Rdeth() {}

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
  public static final class Writer extends WordWriter {

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the end-to-end context. */
    public Writer eeContext(int eeContext) {
      word = with(word, 0, 0xFFFFFF, "eeContext", eeContext);
      return this;
    }
  }
}
