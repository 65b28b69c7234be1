package io.restitch.sequencing;

import org.agrona.BitUtil;

/** One bit for each of a power-of-two run of consecutive numbers, indexed by their low bits. */
final class BitRing {
  private final long[] words;

  BitRing(int minBits) {
    words = new long[BitUtil.findNextPositivePowerOfTwo(Math.ceilDiv(minBits, Long.SIZE))];
  }

  int size() {
    return words.length * Long.SIZE;
  }

  boolean get(int index) {
    return (words[word(index)] & (1L << index)) != 0;
  }

  void set(int index) {
    words[word(index)] |= 1L << index;
  }

  void clear(int index) {
    words[word(index)] &= ~(1L << index);
  }

  /** Clears {@code count} bits from {@code from} on, and returns how many were set. */
  int clear(int from, int count) {
    int wereSet = 0;
    for (int done = 0; done < count; ) {
      int index = from + done;
      int step = Math.min(count - done, Long.SIZE - (index & 63));
      long mask = (-1L >>> -step) << index;
      wereSet += Long.bitCount(words[word(index)] & mask);
      words[word(index)] &= ~mask;
      done += step;
    }
    return wereSet;
  }

  /** Counts the bits equal to {@code value} from {@code from} on, up to {@code limit}. */
  int run(int from, boolean value, int limit) {
    int length = 0;
    while (length < limit) {
      int index = from + length;
      long others = (value ? ~words[word(index)] : words[word(index)]) >>> index;
      if (others != 0) {
        return Math.min(limit, length + Long.numberOfTrailingZeros(others));
      }
      length += Long.SIZE - (index & 63);
    }
    return limit;
  }

  private int word(int index) {
    return (index >>> 6) & (words.length - 1);
  }
}
