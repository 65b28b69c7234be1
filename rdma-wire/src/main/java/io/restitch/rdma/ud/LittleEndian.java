package io.restitch.rdma.ud;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** Unaligned loads and stores in the byte order of UCX on x86-64 and arm64. */
final class LittleEndian {
  static final ValueLayout.OfShort SHORT =
      ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private LittleEndian() {}

  static int u16(MemorySegment buffer, long offset) {
    return Short.toUnsignedInt(buffer.get(SHORT, offset));
  }

  static int u24(MemorySegment buffer, long offset) {
    return u16(buffer, offset) | BigEndian.u8(buffer, offset + 2) << 16;
  }

  static void put24(MemorySegment buffer, long offset, int value) {
    buffer.set(SHORT, offset, (short) value);
    BigEndian.put8(buffer, offset + 2, value >> 16);
  }
}
