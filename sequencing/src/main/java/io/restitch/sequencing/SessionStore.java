package io.restitch.sequencing;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A hash table of 256-bit keys whose entries each stand in one of two first-in, first-out queues.
 *
 * <p>An entry is eight longs, one cache line, and is named by its offset in {@code entries}. The
 * index is open-addressed, and a slot holds an entry's hash and queue too, so a miss reads no entry
 * at all. A slot's number is valid until the next change. Library maps cannot hold such a key
 * without an object for each.
 */
final class SessionStore {
  static final int MAX_ENTRIES = 1 << 26;
  static final int NONE = -1;

  // Each queue is a ring through a sentinel entry, and is named by that entry.
  static final int ACTIVE = 0;
  static final int FINISHED = 8;

  private static final int STRIDE = 8;
  private static final int VALUE = 4;
  private static final int DEADLINE = 5;
  private static final int NEXT = 6;
  private static final int PREVIOUS = 7;
  private static final int FINISHED_BIT = 1;
  private static final int SMALL_INDEX = 1 << 15;

  private final long seed0 = ThreadLocalRandom.current().nextLong();
  private final long seed1 = ThreadLocalRandom.current().nextLong();
  private final long seed2 = ThreadLocalRandom.current().nextLong();
  private final long seed3 = ThreadLocalRandom.current().nextLong();

  private long[] entries = new long[8 * STRIDE];
  private long[] index = new long[64];
  private int unused = FINISHED + STRIDE;
  private int free = NONE;
  private int size;

  SessionStore() {
    link(ACTIVE, ACTIVE);
    link(FINISHED, FINISHED);
  }

  int size() {
    return size;
  }

  /** Mixes two seeded 128-bit products, so that a peer cannot choose keys that collide. */
  int hash(long k0, long k1, long k2, long k3) {
    long products = fold(k0 ^ seed0, k1 ^ seed1) ^ fold(k2 ^ seed2, k3 ^ seed3);
    return (int) ((products * 0x9E3779B97F4A7C15L) >>> 32);
  }

  /** Returns the slot of this key, or the empty one where it belongs. */
  int slot(int hash, long k0, long k1, long k2, long k3) {
    int slot = hash & (index.length - 1);
    while (!isEmpty(slot) && !holds(read(slot), hash, k0, k1, k2, k3)) {
      slot++;
    }
    return slot;
  }

  boolean isEmpty(int slot) {
    return read(slot) == 0;
  }

  boolean isFinished(int slot) {
    return (read(slot) & FINISHED_BIT) != 0;
  }

  long value(int slot) {
    return entries[entryOf(read(slot)) + VALUE];
  }

  /** Adds a key in its empty slot, at the back of the active queue. */
  void add(int slot, int hash, long k0, long k1, long k2, long k3, long value, long deadlineNs) {
    int entry = free;
    if (entry == NONE) {
      entry = allocate();
    } else {
      free = (int) entries[entry + NEXT];
    }
    entries[entry] = k0;
    entries[entry + 1] = k1;
    entries[entry + 2] = k2;
    entries[entry + 3] = k3;
    entries[entry + VALUE] = value;
    enqueue(entry, ACTIVE, deadlineNs);
    write(slot, (long) hash << 32 | entry);
    // Probes past the first slot are mispredicted branches, so a small index is kept sparser.
    if (++size > index.length >> (index.length < SMALL_INDEX ? 4 : 2)) {
      growIndex();
    }
  }

  /** Moves an active entry to the back of a queue. */
  void requeue(int slot, int queue, long deadlineNs) {
    enqueue(unlink(slot), queue, deadlineNs);
    write(slot, read(slot) | (queue == FINISHED ? FINISHED_BIT : 0));
  }

  void remove(int slot) {
    int entry = unlink(slot);
    entries[entry + NEXT] = free;
    free = entry;
    size--;

    // Pull back whatever probed past the hole, so that no tombstone is needed.
    int mask = index.length - 1;
    int hole = slot;
    for (int later = hole + 1; !isEmpty(later); later++) {
      if (((later - hashOf(read(later))) & mask) >= later - hole) {
        write(hole, read(later));
        hole = later;
      }
    }
    write(hole, 0);
  }

  /** Returns the slot of the front of a queue if its deadline has come, or else {@link #NONE}. */
  int due(int queue, long nowNs) {
    int entry = (int) entries[queue + NEXT];
    if (entry == queue || entries[entry + DEADLINE] > nowNs) {
      return NONE;
    }
    long k0 = entries[entry];
    long k1 = entries[entry + 1];
    long k2 = entries[entry + 2];
    long k3 = entries[entry + 3];
    return slot(hash(k0, k1, k2, k3), k0, k1, k2, k3);
  }

  long earliestDeadlineNs(int queue) {
    int entry = (int) entries[queue + NEXT];
    return entry == queue ? Deadlines.NEVER : entries[entry + DEADLINE];
  }

  private boolean holds(long packed, int hash, long k0, long k1, long k2, long k3) {
    long[] e = entries;
    int entry = entryOf(packed);
    return hashOf(packed) == hash
        && ((e[entry] ^ k0) | (e[entry + 1] ^ k1) | (e[entry + 2] ^ k2) | (e[entry + 3] ^ k3)) == 0;
  }

  private void enqueue(int entry, int queue, long deadlineNs) {
    entries[entry + DEADLINE] = deadlineNs;
    link((int) entries[queue + PREVIOUS], entry);
    link(entry, queue);
  }

  private int unlink(int slot) {
    int entry = entryOf(read(slot));
    link((int) entries[entry + PREVIOUS], (int) entries[entry + NEXT]);
    return entry;
  }

  private void link(int before, int after) {
    entries[before + NEXT] = after;
    entries[after + PREVIOUS] = before;
  }

  private int allocate() {
    if (unused == entries.length) {
      entries = Arrays.copyOf(entries, entries.length + (entries.length >> 4 << 3));
    }
    unused += STRIDE;
    return unused - STRIDE;
  }

  private void growIndex() {
    long[] old = index;
    index = new long[old.length * 2];
    for (long packed : old) {
      if (packed != 0) {
        int slot = hashOf(packed);
        while (!isEmpty(slot)) {
          slot++;
        }
        write(slot, packed);
      }
    }
  }

  // Slots wrap around here, where the mask also spares the array's bounds check.

  private long read(int slot) {
    return index[slot & (index.length - 1)];
  }

  private void write(int slot, long packed) {
    index[slot & (index.length - 1)] = packed;
  }

  private static int entryOf(long packed) {
    return (int) packed & ~FINISHED_BIT;
  }

  private static int hashOf(long packed) {
    return (int) (packed >>> 32);
  }

  private static long fold(long a, long b) {
    return (a * b) ^ Math.multiplyHigh(a, b);
  }
}
