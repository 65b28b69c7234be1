package io.restitch.rdma.ipoib;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The Internet checksum (RFC 1071). Sums are of big-endian 16-bit words, and can be added. */
final class Checksum {
  private static final ValueLayout.OfLong WORD = JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);

  private Checksum() {}

  /** Returns the folded sum of a range that starts a word. */
  static int sum(MemorySegment buffer, long offset, int length) {
    // Plain sums with no carry between steps, which the compiler turns into vector instructions.
    // The wrapping total less the high halves gives the low halves.
    int words = length >>> 3;
    long total = 0;
    long high = 0;
    for (int i = 0; i < words; i++) {
      long word = buffer.get(WORD, offset + 8L * i);
      total += word;
      high += word >>> 32;
    }
    long tail = 0;
    for (int i = length - 1; i >= 8 * words; i--) {
      tail = tail << 8 | (buffer.get(JAVA_BYTE, offset + i) & 0xFF);
    }
    total += tail;
    high += tail >>> 32;
    // Summing in the other byte order only swaps the result's bytes (section 2, B).
    return swap(fold(total - (high << 32) + high));
  }

  /** Tells whether a range that holds its own checksum adds up. */
  static boolean isValid(MemorySegment buffer, long offset, int length) {
    return sum(buffer, offset, length) == 0xFFFF;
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
