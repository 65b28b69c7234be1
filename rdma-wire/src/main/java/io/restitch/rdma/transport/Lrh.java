package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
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
    private int vl;
    private int version;
    private int sl;
    private int lnh;
    private int dlid;
    private int packetWords;
    private int slid;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the virtual lane. */
    public Writer vl(int vl) {
      this.vl = Arguments.within("vl", vl, 0, 0xF);
      return this;
    }

    /** Sets the link version, which is 0. */
    public Writer version(int version) {
      this.version = Arguments.within("version", version, 0, 0xF);
      return this;
    }

    /** Sets the service level. */
    public Writer sl(int sl) {
      this.sl = Arguments.within("sl", sl, 0, 0xF);
      return this;
    }

    /**
     * Sets what follows: {@link Lrh#NEXT_BTH}, {@link Lrh#NEXT_GRH}, or 0 or 1 for a raw packet.
     */
    public Writer lnh(int lnh) {
      this.lnh = Arguments.within("lnh", lnh, 0, 0x3);
      return this;
    }

    /** Sets the destination LID. */
    public Writer dlid(int dlid) {
      this.dlid = Arguments.within("dlid", dlid, 0, 0xFFFF);
      return this;
    }

    /** Sets the length from this header through the ICRC, in 4-byte words. */
    public Writer packetWords(int packetWords) {
      this.packetWords = Arguments.within("packetWords", packetWords, 0, 0x7FF);
      return this;
    }

    /** Sets the source LID. */
    public Writer slid(int slid) {
      this.slid = Arguments.within("slid", slid, 0, 0xFFFF);
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      long word =
          (long) vl << 60
              | (long) version << 56
              | (long) sl << 52
              | (long) lnh << 48
              | (long) dlid << 32
              | (long) packetWords << 16
              | slid;
      BigEndian.put64(buffer, offset, word);
      return offset + LENGTH;
    }
  }
}
