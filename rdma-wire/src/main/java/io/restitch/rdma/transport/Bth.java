package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/** The Base Transport Header: what a packet does, its queue pair and its sequence number. */
public final class Bth extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 12;

  private long head;
  private int tail;

  /** Creates a view whose fields are all zero. */
  public Bth() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    head = BigEndian.i64(buffer, offset);
    tail = BigEndian.i32(buffer, offset + 8);
    return true;
  }

  @Override
  void read(byte[] bytes, int at) {
    head = BigEndian.i64(bytes, at);
    tail = BigEndian.i32(bytes, at + 8);
  }

  /** Returns the value of the {@link Opcode}. */
  public int opcode() {
    return (int) (head >>> 56);
  }

  /** Returns the solicited event bit. */
  public boolean solicited() {
    return (head & (1L << 55)) != 0;
  }

  /** Returns the MigReq bit. */
  public boolean migrated() {
    return (head & (1L << 54)) != 0;
  }

  /** Returns how many pad bytes follow the payload. */
  public int padCount() {
    return (int) (head >>> 52) & 0x3;
  }

  /** Returns the transport version, which is 0. */
  public int version() {
    return (int) (head >>> 48) & 0xF;
  }

  /** Returns the partition key. */
  public int pkey() {
    return (int) (head >>> 32) & 0xFFFF;
  }

  /** Returns the forward congestion bit. */
  public boolean fecn() {
    return (head & (1L << 31)) != 0;
  }

  /** Returns the backward congestion bit. */
  public boolean becn() {
    return (head & (1L << 30)) != 0;
  }

  /** Returns the destination queue pair. */
  public int destQp() {
    return (int) head & 0xFFFFFF;
  }

  /** Returns the AckReq bit. */
  public boolean ackRequest() {
    return (tail & (1 << 31)) != 0;
  }

  /** Returns the packet sequence number. */
  public int psn() {
    return tail & 0xFFFFFF;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("BTH");
    hex(out, " opcode=", opcode());
    flag(out, " solicited", solicited());
    flag(out, " migrated", migrated());
    out.append(" padCount=").append(padCount());
    hex(out, " pkey=", pkey());
    flag(out, " fecn", fecn());
    flag(out, " becn", becn());
    out.append(" destQp=").append(destQp());
    flag(out, " ackRequest", ackRequest());
    out.append(" psn=").append(psn());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private int opcode;
    private int solicited;
    private int migrated;
    private int padCount;
    private int version;
    private int pkey;
    private int fecn;
    private int becn;
    private int destQp;
    private int ackRequest;
    private int psn;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the value of the {@link Opcode}. */
    public Writer opcode(int opcode) {
      this.opcode = Arguments.within("opcode", opcode, 0, 0xFF);
      return this;
    }

    /** Sets the solicited event bit. */
    public Writer solicited(boolean solicited) {
      this.solicited = solicited ? 1 : 0;
      return this;
    }

    /** Sets the MigReq bit. */
    public Writer migrated(boolean migrated) {
      this.migrated = migrated ? 1 : 0;
      return this;
    }

    /** Sets how many pad bytes follow the payload. */
    public Writer padCount(int padCount) {
      this.padCount = Arguments.within("padCount", padCount, 0, 0x3);
      return this;
    }

    /** Sets the transport version, which is 0. */
    public Writer version(int version) {
      this.version = Arguments.within("version", version, 0, 0xF);
      return this;
    }

    /** Sets the partition key. */
    public Writer pkey(int pkey) {
      this.pkey = Arguments.within("pkey", pkey, 0, 0xFFFF);
      return this;
    }

    /** Sets the forward congestion bit. */
    public Writer fecn(boolean fecn) {
      this.fecn = fecn ? 1 : 0;
      return this;
    }

    /** Sets the backward congestion bit. */
    public Writer becn(boolean becn) {
      this.becn = becn ? 1 : 0;
      return this;
    }

    /** Sets the destination queue pair. */
    public Writer destQp(int destQp) {
      this.destQp = Arguments.within("destQp", destQp, 0, 0xFFFFFF);
      return this;
    }

    /** Sets the AckReq bit. */
    public Writer ackRequest(boolean ackRequest) {
      this.ackRequest = ackRequest ? 1 : 0;
      return this;
    }

    /** Sets the packet sequence number, modulo 2^24. */
    public Writer psn(int psn) {
      this.psn = psn & 0xFFFFFF;
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      long head =
          (long) opcode << 56
              | (long) solicited << 55
              | (long) migrated << 54
              | (long) padCount << 52
              | (long) version << 48
              | (long) pkey << 32
              | (long) fecn << 31
              | (long) becn << 30
              | destQp;
      int tail = ackRequest << 31 | psn;
      BigEndian.put64(buffer, offset, head);
      BigEndian.put32(buffer, offset + 8, tail);
      return offset + LENGTH;
    }
  }
}
