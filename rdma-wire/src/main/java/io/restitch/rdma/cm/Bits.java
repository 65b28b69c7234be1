package io.restitch.rdma.cm;

import io.restitch.sequencing.Arguments;

/** Fields narrower than the word that holds them. */
final class Bits {
  private Bits() {}

  /** Returns the {@code width} bits of a word that start at bit {@code shift}. */
  static int bits(int word, int shift, int width) {
    return (word >>> shift) & ((1 << width) - 1);
  }

  /** Tells whether a word has bit {@code shift} set. */
  static boolean flag(int word, int shift) {
    return bits(word, shift, 1) != 0;
  }

  /** Returns a word with only bit {@code shift}, if {@code set}. */
  static int bit(boolean set, int shift) {
    return set ? 1 << shift : 0;
  }

  /** Throws unless a value fits in {@code width} bits. */
  static void fits(String name, int value, int width) {
    Arguments.within(name, value, 0, (1 << width) - 1);
  }
}
