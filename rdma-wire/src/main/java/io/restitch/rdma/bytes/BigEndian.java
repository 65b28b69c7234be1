package io.restitch.rdma.bytes;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Unaligned loads and stores in network byte order. Stores keep the low bits of their value.
 *
 * <p>A load from a segment is one instruction once fully compiled, but a dozen calls until then,
 * and slow to compile. So the path that every captured packet takes loads from arrays.
 */
public final class BigEndian {
  private static final ValueLayout.OfShort SHORT =
      ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

  private BigEndian() {}

  /** Reads an unsigned byte. */
  public static int u8(MemorySegment buffer, long offset) {
    return buffer.get(ValueLayout.JAVA_BYTE, offset) & 0xFF;
  }

  /** Reads an unsigned 16-bit field. */
  public static int u16(MemorySegment buffer, long offset) {
    return buffer.get(SHORT, offset) & 0xFFFF;
  }

  /** Reads an unsigned 16-bit field. */
  public static int u16(byte[] bytes, int at) {
    return (bytes[at] & 0xFF) << 8 | (bytes[at + 1] & 0xFF);
  }

  /** Reads an unsigned 24-bit field. */
  public static int u24(MemorySegment buffer, long offset) {
    return u16(buffer, offset) << 8 | u8(buffer, offset + 2);
  }

  /** Reads a 32-bit field as its bit pattern. */
  public static int i32(MemorySegment buffer, long offset) {
    return buffer.get(INT, offset);
  }

  /** Reads a 32-bit field as its bit pattern. */
  public static int i32(byte[] bytes, int at) {
    return bytes[at] << 24
        | (bytes[at + 1] & 0xFF) << 16
        | (bytes[at + 2] & 0xFF) << 8
        | (bytes[at + 3] & 0xFF);
  }

  /** Reads an unsigned 32-bit field. */
  public static long u32(MemorySegment buffer, long offset) {
    return Integer.toUnsignedLong(i32(buffer, offset));
  }

  /** Reads a 64-bit field as its bit pattern. */
  public static long i64(MemorySegment buffer, long offset) {
    return buffer.get(LONG, offset);
  }

  /** Reads a 64-bit field as its bit pattern. */
  public static long i64(byte[] bytes, int at) {
    return (long) i32(bytes, at) << 32 | (i32(bytes, at + 4) & 0xFFFF_FFFFL);
  }

  /** Writes a byte. */
  public static void put8(MemorySegment buffer, long offset, int value) {
    buffer.set(ValueLayout.JAVA_BYTE, offset, (byte) value);
  }

  /** Writes a 16-bit field. */
  public static void put16(MemorySegment buffer, long offset, int value) {
    buffer.set(SHORT, offset, (short) value);
  }

  /** Writes a 24-bit field. */
  public static void put24(MemorySegment buffer, long offset, int value) {
    put16(buffer, offset, value >> 8);
    put8(buffer, offset + 2, value);
  }

  /** Writes a 32-bit field. */
  public static void put32(MemorySegment buffer, long offset, int value) {
    buffer.set(INT, offset, value);
  }

  /** Returns two adjacent 32-bit fields as one of 64 bits, so that one store writes both. */
  public static long words(int first, int second) {
    return (long) first << 32 | Integer.toUnsignedLong(second);
  }

  /** Writes a 64-bit field. */
  public static void put64(MemorySegment buffer, long offset, long value) {
    buffer.set(LONG, offset, value);
  }
}
