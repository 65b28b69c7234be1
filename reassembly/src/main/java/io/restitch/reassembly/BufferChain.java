package io.restitch.reassembly;

import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/**
 * One run of bytes that lies in several buffers: a reusable list of references, which copies
 * nothing.
 *
 * <p>The buffers stay the caller's, and must be valid while the chain is read. An instance belongs
 * to one thread.
 */
public final class BufferChain {
  private MemorySegment[] buffers = new MemorySegment[2];
  private long[] offsets = new long[2];
  private int[] starts = new int[3];
  private int count;

  /** Creates an empty chain. */
  public BufferChain() {}

  /** Empties the chain. */
  public BufferChain clear() {
    Arrays.fill(buffers, 0, count, null);
    count = 0;
    return this;
  }

  /** Appends a piece, unless it is empty. The total must stay within an {@code int}. */
  public BufferChain add(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    Arguments.within("length", length, 0, Integer.MAX_VALUE - length());
    if (length == 0) {
      return this;
    }
    if (count == buffers.length) {
      buffers = Arrays.copyOf(buffers, 2 * count);
      offsets = Arrays.copyOf(offsets, 2 * count);
      starts = Arrays.copyOf(starts, 2 * count + 1);
    }
    buffers[count] = buffer;
    offsets[count] = offset;
    starts[count + 1] = starts[count] + length;
    count++;
    return this;
  }

  /** Returns the total length. */
  public int length() {
    return starts[count];
  }

  /** Returns the number of pieces. */
  public int pieceCount() {
    return count;
  }

  /** Returns the buffer of a piece. */
  public MemorySegment buffer(int piece) {
    return buffers[Objects.checkIndex(piece, count)];
  }

  /** Returns where a piece starts in its buffer. */
  public long offset(int piece) {
    return offsets[Objects.checkIndex(piece, count)];
  }

  /** Returns the length of a piece. */
  public int length(int piece) {
    return starts[Objects.checkIndex(piece, count) + 1] - starts[piece];
  }

  /** Copies {@code length} bytes, from place {@code from} of the chain on, to {@code target}. */
  public void copyTo(int from, int length, MemorySegment target, long targetOffset) {
    Objects.checkFromIndexSize(from, length, length());
    Objects.checkFromIndexSize(targetOffset, length, target.byteSize());
    if (count == 1) {
      MemorySegment.copy(buffers[0], offsets[0] + from, target, targetOffset, length);
      return;
    }
    for (int piece = pieceAt(from), done = 0; done < length; piece++) {
      int skipped = from + done - starts[piece];
      int step = Math.min(length - done, length(piece) - skipped);
      MemorySegment.copy(
          buffers[piece], offsets[piece] + skipped, target, targetOffset + done, step);
      done += step;
    }
  }

  /** Returns the piece that holds the byte at a place in the chain. */
  int pieceAt(int place) {
    int found = Arrays.binarySearch(starts, 0, count, place);
    return found < 0 ? -found - 2 : found;
  }

  /** Returns the place in the chain of a piece's first byte. */
  int start(int piece) {
    return starts[piece];
  }
}
