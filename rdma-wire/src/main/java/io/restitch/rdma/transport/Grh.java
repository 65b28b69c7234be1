package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/** The Global Route Header of routed InfiniBand and of RoCEv1, laid out as an IPv6 header. */
public final class Grh extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 40;

  /** The {@link #version()} of every GRH. */
  public static final int VERSION = 6;

  /** The {@link #nextHeader()} of a packet whose BTH comes next. */
  public static final int NEXT_BTH = 0x1B;

  private long word;
  private long sgidHigh;
  private long sgidLow;
  private long dgidHigh;
  private long dgidLow;

  /** Creates a view whose fields are all zero. */
  public Grh() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    word = BigEndian.i64(buffer, offset);
    sgidHigh = BigEndian.i64(buffer, offset + 8);
    sgidLow = BigEndian.i64(buffer, offset + 16);
    dgidHigh = BigEndian.i64(buffer, offset + 24);
    dgidLow = BigEndian.i64(buffer, offset + 32);
    return true;
  }

  @Override
  void read(byte[] bytes, int at) {
    word = BigEndian.i64(bytes, at);
    sgidHigh = BigEndian.i64(bytes, at + 8);
    sgidLow = BigEndian.i64(bytes, at + 16);
    dgidHigh = BigEndian.i64(bytes, at + 24);
    dgidLow = BigEndian.i64(bytes, at + 32);
  }

  /** Returns the IP version, which is {@link #VERSION}. */
  public int version() {
    return (int) (word >>> 60);
  }

  /** Returns the traffic class. */
  public int trafficClass() {
    return (int) (word >>> 52) & 0xFF;
  }

  /** Returns the flow label. */
  public int flowLabel() {
    return (int) (word >>> 32) & 0xFFFFF;
  }

  /** Returns the bytes from the end of this header through the ICRC. */
  public int payloadLength() {
    return (int) (word >>> 16) & 0xFFFF;
  }

  /** Returns what follows, normally {@link #NEXT_BTH}. */
  public int nextHeader() {
    return (int) (word >>> 8) & 0xFF;
  }

  /** Returns the hop limit. */
  public int hopLimit() {
    return (int) word & 0xFF;
  }

  /** Returns the first eight bytes of the source GID. */
  public long sgidHigh() {
    return sgidHigh;
  }

  /** Returns the last eight bytes of the source GID. */
  public long sgidLow() {
    return sgidLow;
  }

  /** Returns the first eight bytes of the destination GID. */
  public long dgidHigh() {
    return dgidHigh;
  }

  /** Returns the last eight bytes of the destination GID. */
  public long dgidLow() {
    return dgidLow;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("GRH");
    out.append(" trafficClass=").append(trafficClass());
    hex(out, " flowLabel=", flowLabel());
    out.append(" payloadLength=").append(payloadLength());
    out.append(" nextHeader=").append(nextHeader());
    out.append(" hopLimit=").append(hopLimit());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private int version;
    private int trafficClass;
    private int flowLabel;
    private int payloadLength;
    private int nextHeader;
    private int hopLimit;
    private long sgidHigh;
    private long sgidLow;
    private long dgidHigh;
    private long dgidLow;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the IP version, which is {@link Grh#VERSION}. */
    public Writer version(int version) {
      this.version = Arguments.within("version", version, 0, 0xF);
      return this;
    }

    /** Sets the traffic class. */
    public Writer trafficClass(int trafficClass) {
      this.trafficClass = Arguments.within("trafficClass", trafficClass, 0, 0xFF);
      return this;
    }

    /** Sets the flow label. */
    public Writer flowLabel(int flowLabel) {
      this.flowLabel = Arguments.within("flowLabel", flowLabel, 0, 0xFFFFF);
      return this;
    }

    /** Sets the bytes from the end of this header through the ICRC. */
    public Writer payloadLength(int payloadLength) {
      this.payloadLength = Arguments.within("payloadLength", payloadLength, 0, 0xFFFF);
      return this;
    }

    /** Sets what follows, normally {@link Grh#NEXT_BTH}. */
    public Writer nextHeader(int nextHeader) {
      this.nextHeader = Arguments.within("nextHeader", nextHeader, 0, 0xFF);
      return this;
    }

    /** Sets the hop limit. */
    public Writer hopLimit(int hopLimit) {
      this.hopLimit = Arguments.within("hopLimit", hopLimit, 0, 0xFF);
      return this;
    }

    /** Sets the first eight bytes of the source GID. */
    public Writer sgidHigh(long sgidHigh) {
      this.sgidHigh = sgidHigh;
      return this;
    }

    /** Sets the last eight bytes of the source GID. */
    public Writer sgidLow(long sgidLow) {
      this.sgidLow = sgidLow;
      return this;
    }

    /** Sets the first eight bytes of the destination GID. */
    public Writer dgidHigh(long dgidHigh) {
      this.dgidHigh = dgidHigh;
      return this;
    }

    /** Sets the last eight bytes of the destination GID. */
    public Writer dgidLow(long dgidLow) {
      this.dgidLow = dgidLow;
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      long word =
          (long) version << 60
              | (long) trafficClass << 52
              | (long) flowLabel << 32
              | (long) payloadLength << 16
              | (long) nextHeader << 8
              | hopLimit;
      BigEndian.put64(buffer, offset, word);
      BigEndian.put64(buffer, offset + 8, sgidHigh);
      BigEndian.put64(buffer, offset + 16, sgidLow);
      BigEndian.put64(buffer, offset + 24, dgidHigh);
      BigEndian.put64(buffer, offset + 32, dgidLow);
      return offset + LENGTH;
    }
  }
}
