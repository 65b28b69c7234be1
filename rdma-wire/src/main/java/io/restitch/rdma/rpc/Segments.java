package io.restitch.rdma.rpc;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The segments of a read list, a write chunk or a reply chunk: each names a range of the
 * requester's memory. It is a part of an {@link RpcHeader}, and valid until that is aimed
 * elsewhere.
 */
public final class Segments {
  /** The bytes of a handle, a length and an offset. */
  static final int SEGMENT_BYTES = 16;

  /** The bytes of a read list's entry: a list word, a position and a segment. */
  static final int READ_ENTRY_BYTES = 24;

  // Each segment's handle and length, then its offset. A write list has all its chunks in here.
  private long[] fields = new long[8];
  private int first;
  private int count;
  private int @Nullable [] positions;

  Segments(boolean hasPositions) {
    positions = hasPositions ? new int[fields.length / 2] : null;
  }

  /** Decodes the segments from {@code at} up to {@code end}, after the first {@code kept}. */
  int decode(int kept, MemorySegment buffer, long at, long end) {
    int next = 2 * kept;
    for (; at != end; at += SEGMENT_BYTES, next += 2) {
      if (next == fields.length) {
        grow();
      }
      fields[next] = BigEndian.i64(buffer, at);
      fields[next + 1] = BigEndian.i64(buffer, at + 8);
    }
    return next >> 1;
  }

  void setPosition(int segment, int position) {
    positions()[segment] = position;
  }

  /** Shows the decoded segments from {@code start} up to {@code end}. */
  void show(int start, int end) {
    first = start;
    count = end - start;
  }

  /** Returns how many segments there are. */
  public int count() {
    return count;
  }

  /** Returns a segment's R_Key. */
  public int handle(int segment) {
    return (int) (field(segment, 0) >>> 32);
  }

  /** Returns a segment's length: what is offered in a call, and what was written in a reply. */
  public long length(int segment) {
    return field(segment, 0) & 0xFFFF_FFFFL;
  }

  /** Returns a segment's virtual address. */
  public long offset(int segment) {
    return field(segment, 1);
  }

  /**
   * Returns where a read segment's chunk belongs, counted from the XID of the restored message.
   * Only a read list has positions: for any other, this throws.
   */
  public long position(int segment) {
    return Integer.toUnsignedLong(positions()[Objects.checkIndex(segment, count)]);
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
      Hex.append(text.append(segment == 0 ? "" : ","), Integer.toUnsignedLong(handle(segment)), 8);
      Hex.append(text.append(':'), offset(segment));
      text.append('+').append(length(segment));
      if (positions != null) {
        text.append('@').append(position(segment));
      }
    }
    return text.append(']');
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  /** The mask changes no index. It spares a caller's short loop the set-up of range checks. */
  private long field(int segment, int which) {
    return fields[(2 * (first + Objects.checkIndex(segment, count)) + which) & (fields.length - 1)];
  }

  private int[] positions() {
    if (positions == null) {
      throw new IllegalStateException("only a read list has positions");
    }
    return positions;
  }

  private void grow() {
    positions = positions == null ? null : Arrays.copyOf(positions, fields.length);
    fields = Arrays.copyOf(fields, 2 * fields.length);
  }
}
