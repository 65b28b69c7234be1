package io.restitch.rdma.ipoib;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The Internet checksum (RFC 1071). Sums are of big-endian 16-bit words, and can be added. */
final class Checksum {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Checksum() {}

  /** Returns the folded sum of a range in an array from {@link Scratch#allocate}. */
  static int sum(byte[] bytes, int from, int length) {
    int whole = length & ~7;
    long tail = (long) WORD.get(bytes, from + whole) & ~(-1L << (8 * (length & 7)));
    // One sum with no carry between steps is what the compiler turns into vector instructions.
    long sum = 0;
    for (int i = 0; i < whole; i += 8) {
      sum += halves((long) WORD.get(bytes, from + i));
    }
    // Summing in the other byte order only swaps the result's bytes (section 2, B).
    return swap(fold(sum + halves(tail)));
  }

  /** Returns the sum of a few 32-bit words, for which vectors would not pay. */
  static long sumHeader(byte[] bytes, int from, int to) {
    long sum = 0;
    int at = from;
    for (; to - at >= 16; at += 16) {
      sum += halves(Scratch.i64(bytes, at)) + halves(Scratch.i64(bytes, at + 8));
    }
    for (; at < to; at += 4) {
      sum += Integer.toUnsignedLong(Scratch.i32(bytes, at));
    }
    return sum;
  }

  /** Returns the sum of a word's two halves, which cannot overflow. */
  static long halves(long word) {
    return (word >>> 32) + (word & 0xFFFF_FFFFL);
  }

  /** Reduces a sum to 16 bits with end-around carry. */
  static int fold(long sum) {
    int folded = (int) ((sum + Long.rotateLeft(sum, 32)) >>> 32);
    return (folded + Integer.rotateLeft(folded, 16)) >>> 16;
  }

  /** Returns the value of the checksum field, given the sum of everything else. */
  static int finish(long sum) {
    return fold(sum) ^ 0xFFFF;
  }

  /** Returns what a folded sum is worth when its range starts in the middle of a word. */
  static int swap(int folded) {
    return Character.reverseBytes((char) folded);
  }
}
