package io.restitch.rdma.mad;

import java.lang.foreign.MemorySegment;

/** The place in a buffer that a reusable view or writer is aimed at. */
abstract class Cursor {
  MemorySegment buffer = MemorySegment.NULL;
  long offset;

  @SuppressWarnings("ReferenceEquality") // storing a reference costs a garbage collector's barrier
  final void aim(MemorySegment buffer, long offset) {
    if (this.buffer != buffer) {
      this.buffer = buffer;
    }
    this.offset = offset;
  }
}
