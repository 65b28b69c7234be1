package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** The Atomic Extended Transport Header of a CmpSwap or FetchAdd. */
public final class AtomicEth extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 28;

  private long va;
  private int rkey;
  private long swapOrAdd;
  private long compare;

  /** Creates a view whose fields are all zero. */
  public AtomicEth() {}

  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    va = BigEndian.i64(buffer, offset);
    rkey = BigEndian.i32(buffer, offset + 8);
    swapOrAdd = BigEndian.i64(buffer, offset + 12);
    compare = BigEndian.i64(buffer, offset + 20);
    return true;
  }

  @Override
  void read(byte[] bytes, int at) {
    va = BigEndian.i64(bytes, at);
    rkey = BigEndian.i32(bytes, at + 8);
    swapOrAdd = BigEndian.i64(bytes, at + 12);
    compare = BigEndian.i64(bytes, at + 20);
  }

  /** Returns the virtual address. */
  public long va() {
    return va;
  }

  /** Returns the remote key. */
  public int rkey() {
    return rkey;
  }

  /** Returns the value to swap in or to add. */
  public long swapOrAdd() {
    return swapOrAdd;
  }

  /** Returns the value that a CmpSwap compares with. */
  public long compare() {
    return compare;
  }

  @Override
  public StringBuilder appendTo(StringBuilder out) {
    out.append("AtomicETH");
    hex(out, " va=", va());
    hex(out, " rkey=", rkey());
    hex(out, " swapOrAdd=", swapOrAdd());
    hex(out, " compare=", compare());
    return out;
  }

  /** Encodes the header. Fields start at zero and keep their values from one write to the next. */
  public static final class Writer {
    private long va;
    private int rkey;
    private long swapOrAdd;
    private long compare;

    /** Creates a writer whose fields are all zero. */
    public Writer() {}

    /** Sets the virtual address. */
    public Writer va(long va) {
      this.va = va;
      return this;
    }

    /** Sets the remote key. */
    public Writer rkey(int rkey) {
      this.rkey = rkey;
      return this;
    }

    /** Sets the value to swap in or to add. */
    public Writer swapOrAdd(long swapOrAdd) {
      this.swapOrAdd = swapOrAdd;
      return this;
    }

    /** Sets the value that a CmpSwap compares with. */
    public Writer compare(long compare) {
      this.compare = compare;
      return this;
    }

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put64(buffer, offset, va);
      BigEndian.put32(buffer, offset + 8, rkey);
      BigEndian.put64(buffer, offset + 12, swapOrAdd);
      BigEndian.put64(buffer, offset + 20, compare);
      return offset + LENGTH;
    }
  }
}
