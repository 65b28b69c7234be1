package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** The Local Route Header, which starts every native InfiniBand packet. */
public final class Lrh extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 8;

  /** The {@link #lnh()} of a packet whose BTH comes next. */
  public static final int NEXT_BTH = 2;

  /** The {@link #lnh()} of a packet with a GRH before its BTH. */
  public static final int NEXT_GRH = 3;

  private long word;

  /** Creates a view whose fields are all zero. */
  public Lrh() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    word = BigEndian.i64(buffer, offset);
    return true;
  }

  @Override
  void read(byte[] bytes, int at) {
    word = BigEndian.i64(bytes, at);
  }

  /** Returns the virtual lane. */
  public int vl() {
    return (int) (word >>> 60);
  }

  /** Returns the link version, which is 0. */
  public int version() {
    return (int) (word >>> 56) & 0xF;
  }

  /** Returns the service level. */
  public int sl() {
    return (int) (word >>> 52) & 0xF;
  }

  /** Returns what follows: {@link #NEXT_BTH}, {@link #NEXT_GRH}, or 0 or 1 for a raw packet. */
  public int lnh() {
    return (int) (word >>> 48) & 0x3;
  }

  /** Returns the destination LID. */
  public int dlid() {
    return (int) (word >>> 32) & 0xFFFF;
  }

  /** Returns the length from this header through the ICRC, in 4-byte words. */
  public int packetWords() {
    return (int) (word >>> 16) & 0x7FF;
  }

  /** Returns the source LID. */
  public int slid() {
    return (int) word & 0xFFFF;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("LRH");
    out.append(" vl=").append(vl());
    out.append(" sl=").append(sl());
    out.append(" lnh=").append(lnh());
    out.append(" dlid=").append(dlid());
    out.append(" packetWords=").append(packetWords());
    out.append(" slid=").append(slid());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private long word;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the virtual lane. */
    public Writer vl(int vl) {
      word = with(word, 60, 0xF, "vl", vl);
      return this;
    }

    /** Sets the link version, which is 0. */
    public Writer version(int version) {
      word = with(word, 56, 0xF, "version", version);
      return this;
    }

    /** Sets the service level. */
    public Writer sl(int sl) {
      word = with(word, 52, 0xF, "sl", sl);
      return this;
    }

    /**
     * Sets what follows: {@link Lrh#NEXT_BTH}, {@link Lrh#NEXT_GRH}, or 0 or 1 for a raw packet.
     */
    public Writer lnh(int lnh) {
      word = with(word, 48, 0x3, "lnh", lnh);
      return this;
    }

    /** Sets the destination LID. */
    public Writer dlid(int dlid) {
      word = with(word, 32, 0xFFFF, "dlid", dlid);
      return this;
    }

    /** Sets the length from this header through the ICRC, in 4-byte words. */
    public Writer packetWords(int packetWords) {
      word = with(word, 16, 0x7FF, "packetWords", packetWords);
      return this;
    }

    /** Sets the source LID. */
    public Writer slid(int slid) {
      word = with(word, 0, 0xFFFF, "slid", slid);
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put64(buffer, offset, word);
      return offset + LENGTH;
    }
  }
}
