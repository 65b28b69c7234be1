package io.restitch.rdma.transport;

/** The XRC Extended Transport Header, which starts every XRC request. */
public final class Xrceth extends WordHeader {

  /** Creates a view whose fields are all zero. */
  public Xrceth() {}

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
  public static final class Writer extends WordWriter {

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the number of the shared receive queue. */
    public Writer srq(int srq) {
      word = with(word, 0, 0xFFFFFF, "srq", srq);
      return this;
    }
  }
}
