package io.restitch.rdma.transport;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The array or native memory behind one segment, which lets its packets be read in place.
 *
 * <p>Asking a segment for either allocates. So the segment is replaced ever more rarely, and the
 * packets of other segments are copied.
 */
final class Backing {
  private static final long MOST_BYTES = Integer.MAX_VALUE - 16;
  private static final int MOST_PATIENCE = 1 << 24;

  /** The segment's array, unless it is native, read-only or not of bytes. */
  byte @Nullable [] array;

  private MemorySegment segment = MemorySegment.NULL;
  private @Nullable ByteBuffer direct;

  /** The range of the segment that the array or the direct buffer covers. */
  private long start;

  private long end;
  private int patience;
  private int misses;

  /** Tells whether a range is in {@link #array} or, if that is null, in {@link #direct}. */
  boolean covers(MemorySegment buffer, long offset, int length) {
    return (buffer == segment && offset >= start && offset + length <= end)
        || adopt(buffer, offset);
  }

  /** Returns where an offset of the segment is in the array or the direct buffer. */
  int index(long offset) {
    return (int) (offset - start);
  }

  /** Returns a covered range of native memory. */
  ByteBuffer direct(long offset, int length) {
    return Objects.requireNonNull(direct).limit(index(offset) + length).position(index(offset));
  }

  private boolean adopt(MemorySegment buffer, long offset) {
    if (misses++ < patience) {
      return false;
    }
    misses = 0;
    patience = Math.min(2 * patience + 1, MOST_PATIENCE);
    if (buffer.isNative()) {
      array = null;
      start = buffer.byteSize() <= MOST_BYTES ? 0 : offset;
      end = Math.min(buffer.byteSize(), start + MOST_BYTES);
      direct = buffer.asSlice(start, end - start).asByteBuffer();
    } else if (buffer.heapBase().orElse(null) instanceof byte[] bytes) {
      array = bytes;
      start = -buffer.address();
      end = buffer.byteSize();
      direct = null;
    } else {
      return false;
    }
    segment = buffer;
    return true;
  }
}
