package io.restitch.rdma.ipoib;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Big-endian fields in the arrays where segments are built and checked.
 *
 * <p>Working on a copy costs less than it saves: code on an array compiles the same however many
 * kinds of memory segment an application uses, and what was checked cannot change afterwards.
 */
final class Scratch {
  private static final VarHandle CHAR =
      MethodHandles.byteArrayViewVarHandle(char[].class, BIG_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, BIG_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, BIG_ENDIAN);

  private Scratch() {}

  /** Returns an array for {@code length} bytes, with the slack that {@link Checksum#sum} needs. */
  static byte[] allocate(int length) {
    return new byte[length + Long.BYTES];
  }

  static int u8(byte[] bytes, int at) {
    return bytes[at] & 0xFF;
  }

  static int u16(byte[] bytes, int at) {
    return (char) CHAR.get(bytes, at);
  }

  static int i32(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  static long i64(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  static void put16(byte[] bytes, int at, int value) {
    CHAR.set(bytes, at, (char) value);
  }

  static void put32(byte[] bytes, int at, int value) {
    INT.set(bytes, at, value);
  }
}
