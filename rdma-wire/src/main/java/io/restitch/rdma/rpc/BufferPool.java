package io.restitch.rdma.rpc;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;

/** Heap buffers in power-of-two sizes, with a bounded number of bytes kept for reuse. */
final class BufferPool {
  private static final int MIN_BYTES = 64;

  private final ArrayList<ArrayDeque<MemorySegment>> spares = new ArrayList<>();
  private final long maxSpareBytes;
  private long spareBytes;

  BufferPool(long maxSpareBytes) {
    this.maxSpareBytes = maxSpareBytes;
  }

  /** Returns a buffer of at least {@code bytes}, which is at most 2^30. */
  MemorySegment take(int bytes) {
    int exponent = exponentOf(Math.max(bytes, MIN_BYTES));
    MemorySegment spare = sized(exponent).pollLast();
    if (spare == null) {
      return MemorySegment.ofArray(new byte[1 << exponent]);
    }
    spareBytes -= spare.byteSize();
    return spare;
  }

  void give(MemorySegment buffer) {
    if (buffer.byteSize() == 0 || buffer.byteSize() > maxSpareBytes) {
      return;
    }
    if (spareBytes + buffer.byteSize() > maxSpareBytes) {
      clear(); // so that sizes which are no longer asked for cannot fill the pool for good
    }
    spareBytes += buffer.byteSize();
    sized(exponentOf((int) buffer.byteSize())).addLast(buffer);
  }

  void clear() {
    spares.clear();
    spareBytes = 0;
  }

  private ArrayDeque<MemorySegment> sized(int exponent) {
    while (spares.size() <= exponent) {
      spares.add(new ArrayDeque<>(0));
    }
    return spares.get(exponent);
  }

  private static int exponentOf(int bytes) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(bytes - 1);
  }
}
