package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** Writes fields that share their bytes, and prints fields without garbage. */
final class Fields {
  private static final MemorySegment ZEROS = MemorySegment.ofArray(new byte[Mad.LENGTH]);

  private Fields() {}

  /** Zeroes up to a MAD's worth of bytes. */
  static void zero(MemorySegment buffer, long offset, int length) {
    MemorySegment.copy(ZEROS, 0, buffer, offset, length);
  }

  static void putBits8(MemorySegment buffer, long offset, int mask, int bits) {
    BigEndian.put8(buffer, offset, merge(BigEndian.u8(buffer, offset), mask, bits));
  }

  static void putBits16(MemorySegment buffer, long offset, int mask, int bits) {
    BigEndian.put16(buffer, offset, merge(BigEndian.u16(buffer, offset), mask, bits));
  }

  static void putBits24(MemorySegment buffer, long offset, int mask, int bits) {
    BigEndian.put24(buffer, offset, merge(BigEndian.u24(buffer, offset), mask, bits));
  }

  private static int merge(int old, int mask, int bits) {
    return (old & ~mask) | (bits & mask);
  }
}
