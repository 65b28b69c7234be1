package io.restitch.reassembly;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What is known of each held fragment, by its number: an open-addressed table that is at most half
 * full.
 *
 * <p>A number's home is its low bits, so consecutive numbers never collide, in whatever order they
 * come. Keys carry a generation, so emptying the table writes nothing.
 */
final class Slots {
  static final int BYTES_EACH = 32;
  static final int ABSENT = -1;
  static final Slots NONE = new Slots(1);

  private static final int WORDS = 4;
  private static final int TAG = 1;
  private static final int OFFSET = 2;
  private static final int LENGTHS = 3;

  private final long[] words;
  private int generation = 1;
  private int used;

  /** The buffers of borrowed fragments that are not in their message's common one. */
  private @Nullable MemorySegment @Nullable [] buffers;

  private boolean holdsBuffers;

  Slots(int capacity) {
    words = new long[capacity * WORDS];
  }

  int capacity() {
    return words.length / WORDS;
  }

  boolean isFull() {
    return used >= words.length >> 3;
  }

  int find(long number) {
    int slot = probe(number);
    return isUsed(slot) ? slot : ABSENT;
  }

  int add(long number, long tag, long offset, int length, int wireLength) {
    int slot = probe(number);
    words[slot] = key(number);
    words[slot + TAG] = tag;
    words[slot + OFFSET] = offset;
    words[slot + LENGTHS] = (long) wireLength << 32 | length;
    used++;
    return slot;
  }

  void addCopy(Slots other, int slot, long number) {
    int copy =
        add(
            number,
            other.tag(slot),
            other.offset(slot),
            other.length(slot),
            other.wireLength(slot));
    MemorySegment buffer = other.buffer(slot);
    if (buffer != null) {
      buffer(copy, buffer);
    }
  }

  /** Returns the slot at a place in the table, or {@link #ABSENT} if it is empty. */
  int at(int place) {
    return isUsed(place * WORDS) ? place * WORDS : ABSENT;
  }

  long number(int slot, long near) {
    return near + ((int) words[slot] - (int) near);
  }

  long tag(int slot) {
    return words[slot + TAG];
  }

  long offset(int slot) {
    return words[slot + OFFSET];
  }

  void offset(int slot, long offset) {
    words[slot + OFFSET] = offset;
  }

  int length(int slot) {
    return (int) words[slot + LENGTHS];
  }

  int wireLength(int slot) {
    return (int) (words[slot + LENGTHS] >>> 32);
  }

  @Nullable MemorySegment buffer(int slot) {
    return buffers == null ? null : buffers[slot / WORDS];
  }

  void buffer(int slot, MemorySegment buffer) {
    if (buffers == null) {
      buffers = new MemorySegment[capacity()];
    }
    buffers[slot / WORDS] = buffer;
    holdsBuffers = true;
  }

  void clear() {
    used = 0;
    if (++generation == 0) {
      Arrays.fill(words, 0);
      generation = 1;
    }
    if (holdsBuffers && buffers != null) {
      Arrays.fill(buffers, null);
      holdsBuffers = false;
    }
  }

  /** Returns the number's slot, or the empty one where it belongs. */
  private int probe(long number) {
    int mask = words.length - 1;
    int slot = ((int) number * WORDS) & mask;
    while (isUsed(slot) && words[slot] != key(number)) {
      // An odd step of its own for each number, so that two runs with the same homes do not pile
      // up.
      int step = (int) ((number * 0x9E3779B97F4A7C15L) >>> 32) | 1;
      slot = (slot + step * WORDS) & mask;
    }
    return slot;
  }

  private boolean isUsed(int slot) {
    return (int) (words[slot] >>> 32) == generation;
  }

  private long key(long number) {
    return (long) generation << 32 | (number & 0xFFFFFFFFL);
  }
}
