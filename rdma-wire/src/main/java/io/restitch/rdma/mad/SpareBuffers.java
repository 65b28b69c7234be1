package io.restitch.rdma.mad;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.BitUtil;

/**
 * Up to 4 MiB of buffers kept for reuse, by powers of two, so that mixed lengths make no garbage.
 */
final class SpareBuffers {
  private static final int MAX_BYTES = 4 << 20;

  private final List<ArrayDeque<MemorySegment>> bySize =
      Stream.generate(ArrayDeque<MemorySegment>::new).limit(sizeClass(MAX_BYTES) + 1).toList();
  private long bytes;

  /** Returns a buffer of at least {@code length} bytes, with any content. */
  MemorySegment take(int length) {
    int size = length > MAX_BYTES ? length : BitUtil.findNextPositivePowerOfTwo(length);
    MemorySegment spare = size > MAX_BYTES ? null : bySize.get(sizeClass(size)).pollLast();
    if (spare == null) {
      return MemorySegment.ofArray(new byte[size]);
    }
    bytes -= size;
    return spare;
  }

  /**
   * Takes a buffer back. When full it starts afresh, since what it holds may no longer be asked
   * for.
   */
  void give(MemorySegment buffer) {
    long size = buffer.byteSize();
    if (size <= MAX_BYTES) {
      if (bytes + size > MAX_BYTES) {
        clear();
      }
      bySize.get(sizeClass(size)).addLast(buffer);
      bytes += size;
    }
  }

  void clear() {
    bySize.forEach(ArrayDeque::clear);
    bytes = 0;
  }

  private static int sizeClass(long size) {
    return Long.numberOfTrailingZeros(size);
  }
}
