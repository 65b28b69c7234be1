package io.restitch.reassembly;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What is known of each held fragment: entries in order of arrival, found by number.
 *
 * <p>While fragments come in order, an entry's place follows from its number. After that a hash
 * index is kept, in which a number's home is its low bits, so consecutive numbers never collide.
 *
 * <p>This is a superclass of {@link Partial}, not a field of it, to save a cache miss a fragment.
 */
abstract class FragmentLog extends Aging {
  static final int ABSENT = -1;

  private static final int WORDS = 4;
  private static final int TAG = 1;
  private static final int OFFSET = 2;
  private static final int LENGTHS = 3;
  private static final int MAX_GUESSED_INDEX = 256;

  private static final long[] NO_ENTRIES = {};
  private static final int[] NO_INDEX = {};
  private static final MemorySegment[] NO_BUFFERS = {};

  final Storage storage;

  private long[] entries = NO_ENTRIES;
  private int used;

  /** Holds an entry's place plus one, in its first {@code indexMask + 1} elements. */
  private int[] index = NO_INDEX;

  private int indexMask;

  /** The buffers of the borrowed fragments that are not in their message's usual one. */
  private MemorySegment[] buffers = NO_BUFFERS;

  FragmentLog(Storage storage) {
    this.storage = storage;
  }

  /** Returns how many entries there are, with those of fragments that were split off. */
  final int entries() {
    return used;
  }

  final int entryCapacity() {
    return entries.length >> 2;
  }

  final boolean hasRoomForEntry() {
    return used * WORDS < entries.length;
  }

  final boolean isInOrder() {
    return indexMask == 0;
  }

  final int find(long number) {
    if (isInOrder()) {
      long entry = used == 0 ? ABSENT : number - number(0);
      return entry >= 0 && entry < used ? (int) entry : ABSENT;
    }
    return index[probe(number)] - 1;
  }

  /** Adds an entry, for which there must be room. */
  final void log(long number, long tag, long offset, int length, int wireLength) {
    long[] words = entries;
    int at = used * WORDS;
    words[at + LENGTHS] = (long) wireLength << 32 | length;
    words[at + OFFSET] = offset;
    words[at + TAG] = tag;
    words[at] = number;
    used++;
  }

  /** Leaves order behind, and indexes the number of the entry that is about to be added. */
  final void indexNext(long number) {
    if (2 * used >= indexMask) {
      rebuildIndex();
    }
    index[probe(number)] = used + 1;
  }

  final long number(int entry) {
    return entries[entry * WORDS];
  }

  final long tag(int entry) {
    return entries[entry * WORDS + TAG];
  }

  final long offset(int entry) {
    return entries[entry * WORDS + OFFSET];
  }

  final void offset(int entry, long offset) {
    entries[entry * WORDS + OFFSET] = offset;
  }

  final int length(int entry) {
    return (int) entries[entry * WORDS + LENGTHS];
  }

  final int wireLength(int entry) {
    return (int) (entries[entry * WORDS + LENGTHS] >>> 32);
  }

  final @Nullable MemorySegment ownBuffer(int entry) {
    return entry < buffers.length ? buffers[entry] : null;
  }

  /** Notes the buffer of the entry that is about to be added. */
  final void ownBufferOfNext(MemorySegment buffer) {
    if (used >= buffers.length) {
      MemorySegment[] grown = storage.buffers.take(entryCapacity());
      System.arraycopy(buffers, 0, grown, 0, buffers.length);
      giveBuffersBack();
      buffers = grown;
    }
    buffers[used] = buffer;
  }

  /** Makes room for one more entry, or for {@code expected} in all if memory allows a guess. */
  final void growEntries(int expected) {
    boolean guess = expected > used && storage.canGuess((long) expected * WORDS * Long.BYTES);
    long[] old = entries;
    entries = storage.entries.take((guess ? expected : used + 1) * WORDS);
    System.arraycopy(old, 0, entries, 0, used * WORDS);
    storage.entries.give(old, old.length);
  }

  final void clearEntries() {
    if (buffers.length > 0) {
      giveBuffersBack();
    }
    used = 0;
    indexMask = 0;
  }

  final void giveEntriesBack() {
    storage.entries.give(entries, entries.length);
    storage.indexes.give(index, index.length);
    entries = NO_ENTRIES;
    index = NO_INDEX;
  }

  private void giveBuffersBack() {
    Arrays.fill(buffers, 0, Math.min(used, buffers.length), null);
    storage.buffers.give(buffers, buffers.length);
    buffers = NO_BUFFERS;
  }

  private void rebuildIndex() {
    int expected = Math.max(used + 1, Math.min(entryCapacity(), MAX_GUESSED_INDEX));
    int size = Integer.highestOneBit(4 * expected - 1);
    if (size > index.length) {
      storage.indexes.give(index, index.length);
      index = storage.indexes.take(size);
    }
    Arrays.fill(index, 0, size, 0);
    indexMask = size - 1;
    for (int entry = 0; entry < used; entry++) {
      index[probe(number(entry))] = entry + 1;
    }
  }

  /** Returns the number's place in the index, or the empty one where it belongs. */
  private int probe(long number) {
    int place = (int) number & indexMask;
    while (index[place] != 0 && number(index[place] - 1) != number) {
      // Each number has an odd step of its own, so two runs with the same homes do not pile up.
      int step = (int) ((number * 0x9E3779B97F4A7C15L) >>> 32) | 1;
      place = (place + step) & indexMask;
    }
    return place;
  }
}
