package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** The Datagram Extended Transport Header: who sent a datagram, and with which key. */
public final class Deth extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 8;

  private int qkey;
  private int tail;

  /** Creates a view whose fields are all zero. */
  public Deth() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    qkey = BigEndian.i32(buffer, offset);
    tail = BigEndian.i32(buffer, offset + 4);
    return true;
  }

  @Override
  void read(byte[] bytes, int at) {
    qkey = BigEndian.i32(bytes, at);
    tail = BigEndian.i32(bytes, at + 4);
  }

  /** Returns the queue key. */
  public int qkey() {
    return qkey;
  }

  /** Returns the source queue pair. */
  public int srcQp() {
    return tail & 0xFFFFFF;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("DETH");
    hex(out, " qkey=", qkey());
    out.append(" srcQp=").append(srcQp());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private int qkey;
    private int tail;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the queue key. */
    public Writer qkey(int qkey) {
      this.qkey = qkey;
      return this;
    }

    /** Sets the source queue pair. */
    public Writer srcQp(int srcQp) {
      tail = with(tail, 0, 0xFFFFFF, "srcQp", srcQp);
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put32(buffer, offset, qkey);
      BigEndian.put32(buffer, offset + 4, tail);
      return offset + LENGTH;
    }
  }
}
