package io.restitch.reassembly;

import java.lang.foreign.MemorySegment;

/** An array for copied payload, with the segment that handlers read it through. */
final class Block {
  static final int MAX_BYTES = 1 << 30;
  static final Block EMPTY = new Block(0);

  final byte[] bytes;
  final MemorySegment segment;

  Block(int capacity) {
    bytes = new byte[capacity];
    segment = MemorySegment.ofArray(bytes);
  }
}
