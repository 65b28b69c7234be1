package io.restitch.rdma.transport;

/** The ACK Extended Transport Header: an ACK, a receiver-not-ready NAK or a NAK. */
public final class Aeth extends WordHeader {

  /** The syndrome of an ACK that gives no credit information. */
  public static final int ACK = 0x1F;

  /** The syndrome of the NAK for a PSN sequence error. */
  public static final int NAK_SEQUENCE_ERROR = 0x60;

  private static final int CODE = 0x1F;
  private static final long RNR_UNIT_NS = 10_000;

  /** Creates a view whose fields are all zero. */
  public Aeth() {}

  /** Returns the syndrome: the kind of answer in its high bits, and a code in the low five. */
  public int syndrome() {
    return word >>> 24;
  }

  /** Returns the message sequence number. */
  public int msn() {
    return word & 0xFFFFFF;
  }

  /** Tells whether this is a positive acknowledgement. */
  public boolean isAck() {
    return syndrome() <= ACK;
  }

  /** Tells whether the receiver was not ready, and asks for a wait of {@link #rnrWaitNs()}. */
  public boolean isRnrNak() {
    return (syndrome() & ~CODE) == 0x20;
  }

  /** Tells whether this is a NAK for a sequence error, or for a fault that ends the connection. */
  public boolean isNak() {
    return syndrome() >= NAK_SEQUENCE_ERROR && syndrome() <= NAK_SEQUENCE_ERROR + 4;
  }

  /** Returns the receive credits of an ACK, or -1 if this header gives none. */
  public int credits() {
    return syndrome() < ACK ? scale(syndrome()) : -1;
  }

  /** Returns the wait that an RNR NAK asks for, or 0 for any other answer. */
  public long rnrWaitNs() {
    int code = syndrome() & CODE;
    return isRnrNak() ? RNR_UNIT_NS * scale(code == 0 ? CODE + 1 : code) : 0;
  }

  /** Names the syndrome, as in {@code ACK} or {@code NAK_SEQUENCE_ERROR}. */
  public String meaning() {
    return switch (syndrome()) {
      case NAK_SEQUENCE_ERROR -> "NAK_SEQUENCE_ERROR";
      case 0x61 -> "NAK_INVALID_REQUEST";
      case 0x62 -> "NAK_REMOTE_ACCESS_ERROR";
      case 0x63 -> "NAK_REMOTE_OPERATIONAL_ERROR";
      case 0x64 -> "NAK_INVALID_RD_REQUEST";
      default -> isAck() ? "ACK" : isRnrNak() ? "RNR_NAK" : "RESERVED";
    };
  }

  /** The scale 0, 1, 2, 3, 4, 6, 8, 12, ... that credits and waits share. */
  private static int scale(int code) {
    return code < 2 ? code : (2 + (code & 1)) << (code / 2 - 1);
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("AETH");
    out.append(' ').append(meaning());
    hex(out, " syndrome=", syndrome());
    out.append(" msn=").append(msn());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer extends WordWriter {

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the syndrome: the kind of answer in its high bits, and a code in the low five. */
    public Writer syndrome(int syndrome) {
      word = with(word, 24, 0xFF, "syndrome", syndrome);
      return this;
    }

    /** Sets the message sequence number, modulo 2^24. */
    public Writer msn(int msn) {
      word = with(word, 0, 0xFFFFFF, msn & 0xFFFFFF);
      return this;
    }
  }
}
