package io.restitch.rdma.rpc;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.Objects;

/**
 * The segments of a read list, a write chunk or a reply chunk: each names a range of the
 * requester's memory. It is a part of an {@link RpcHeader}, and valid as long as that is.
 */
public final class Segments {
  /** The bytes of a handle, a length and an offset. */
  static final int SEGMENT_BYTES = 16;

  /** The bytes of a read list's entry: a list word, a position and a segment. */
  static final int READ_ENTRY_BYTES = 24;

  private final int stride;
  private MemorySegment buffer = MemorySegment.NULL;
  private long first;
  private int count;

  Segments(int stride) {
    this.stride = stride;
  }

  void use(MemorySegment buffer) {
    this.buffer = buffer;
  }

  void aim(long first, int count) {
    this.first = first;
    this.count = count;
  }

  /** Returns where a chunk's last segment ends. */
  long end() {
    return first + (long) stride * count;
  }

  /** Returns how many segments there are. */
  public int count() {
    return count;
  }

  /** Returns a segment's R_Key. */
  public int handle(int segment) {
    return BigEndian.i32(buffer, at(segment));
  }

  /** Returns a segment's length: what is offered in a call, and what was written in a reply. */
  public long length(int segment) {
    return BigEndian.u32(buffer, at(segment) + 4);
  }

  /** Returns a segment's virtual address. */
  public long offset(int segment) {
    return BigEndian.i64(buffer, at(segment) + 8);
  }

  /**
   * Returns where a read segment's chunk belongs, counted from the XID of the restored message.
   * Only a read list has positions: for any other, this throws.
   */
  public long position(int segment) {
    if (stride != READ_ENTRY_BYTES) {
      throw new IllegalStateException("only a read list has positions");
    }
    return BigEndian.u32(buffer, at(segment) - 4);
  }

  /** Returns the sum of the lengths. */
  public long totalLength() {
    long total = 0;
    for (int segment = 0; segment < count; segment++) {
      total += length(segment);
    }
    return total;
  }

  /** Prints each segment as {@code handle:offset+length}, followed by any {@code @position}. */
  public StringBuilder appendTo(StringBuilder text) {
    text.append('[');
    for (int segment = 0; segment < count; segment++) {
      text.append(segment == 0 ? "0x" : ",0x").append(HexFormat.of().toHexDigits(handle(segment)));
      text.append(":0x").append(Long.toHexString(offset(segment)));
      text.append('+').append(length(segment));
      if (stride == READ_ENTRY_BYTES) {
        text.append('@').append(position(segment));
      }
    }
    return text.append(']');
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  private long at(int segment) {
    return first + (long) stride * Objects.checkIndex(segment, count);
  }
}
