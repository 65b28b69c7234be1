package io.restitch.sequencing;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A hash table of 256-bit keys whose entries each stand in one of two first-in, first-out queues.
 *
 * <p>An entry is eight longs, one cache line, and is named by its offset in {@code entries}. The
 * index is open-addressed and holds each entry's hash, so a miss reads no entry at all. Library
 * maps cannot hold such a key without an object for each.
 */
final class SessionStore {
  static final int MAX_ENTRIES = 1 << 26;
  static final int NONE = 0;

  // Each queue is a ring through a sentinel entry, and is named by that entry.
  static final int ACTIVE = 8;
  static final int FINISHED = 16;

  private static final int STRIDE = 8;
  private static final int VALUE = 4;
  private static final int DEADLINE = 5;
  private static final int HASH_AND_QUEUE = 6;
  private static final int FIRST_ENTRY = FINISHED + STRIDE;
  private static final int SMALL_INDEX = 1 << 15;

  private final long seed0 = ThreadLocalRandom.current().nextLong();
  private final long seed1 = ThreadLocalRandom.current().nextLong();
  private final long seed2 = ThreadLocalRandom.current().nextLong();
  private final long seed3 = ThreadLocalRandom.current().nextLong();

  private long[] entries = new long[8 * STRIDE];
  private int[] links = new int[entries.length / 4];
  private long[] index = new long[64];
  private int unused = FIRST_ENTRY;
  private int free = NONE;
  private int size;

  SessionStore() {
    link(ACTIVE, ACTIVE);
    link(FINISHED, FINISHED);
  }

  int size() {
    return size;
  }

  /** Folds two seeded 128-bit products, so that a peer cannot choose keys that collide. */
  int hash(long k0, long k1, long k2, long k3) {
    return (int) fold(fold(k0 ^ seed0, k1 ^ seed1) ^ seed2, fold(k2 ^ seed2, k3 ^ seed3) ^ seed0);
  }

  /** Returns the entry with this key, or {@link #NONE}. */
  int find(int hash, long k0, long k1, long k2, long k3) {
    int mask = index.length - 1;
    for (int slot = hash & mask; index[slot] != 0; slot = (slot + 1) & mask) {
      if (hashOf(index[slot]) == hash) {
        int entry = (int) index[slot];
        long[] e = entries;
        if (((e[entry] ^ k0) | (e[entry + 1] ^ k1) | (e[entry + 2] ^ k2) | (e[entry + 3] ^ k3))
            == 0) {
          return entry;
        }
      }
    }
    return NONE;
  }

  /** Adds an absent key at the back of the active queue. */
  void add(int hash, long k0, long k1, long k2, long k3, long value, long deadlineNs) {
    int entry = free;
    if (entry == NONE) {
      entry = allocate();
    } else {
      free = next(entry);
    }
    entries[entry] = k0;
    entries[entry + 1] = k1;
    entries[entry + 2] = k2;
    entries[entry + 3] = k3;
    entries[entry + VALUE] = value;
    enqueue(entry, hash, ACTIVE, deadlineNs);
    place(pack(hash, entry));
    size++;
  }

  /** Moves an entry to the back of a queue. */
  void requeue(int entry, int queue, long deadlineNs) {
    link(previous(entry), next(entry));
    enqueue(entry, hashOf(entries[entry + HASH_AND_QUEUE]), queue, deadlineNs);
  }

  void remove(int entry) {
    link(previous(entry), next(entry));
    links[entry >> 2] = free;
    free = entry;
    size--;

    int mask = index.length - 1;
    int hole = hashOf(entries[entry + HASH_AND_QUEUE]) & mask;
    while ((int) index[hole] != entry) {
      hole = (hole + 1) & mask;
    }
    // Pull back whatever probed past the hole, so that no tombstone is needed.
    for (int slot = (hole + 1) & mask; index[slot] != 0; slot = (slot + 1) & mask) {
      if (((slot - hashOf(index[slot])) & mask) >= ((slot - hole) & mask)) {
        index[hole] = index[slot];
        hole = slot;
      }
    }
    index[hole] = 0;
  }

  /** Returns the front of a queue if its deadline has come, or else {@link #NONE}. */
  int due(int queue, long nowNs) {
    int entry = next(queue);
    return entry != queue && entries[entry + DEADLINE] <= nowNs ? entry : NONE;
  }

  long earliestDeadlineNs(int queue) {
    int entry = next(queue);
    return entry == queue ? Deadlines.NEVER : entries[entry + DEADLINE];
  }

  int queue(int entry) {
    return (int) entries[entry + HASH_AND_QUEUE];
  }

  long value(int entry) {
    return entries[entry + VALUE];
  }

  private void enqueue(int entry, int hash, int queue, long deadlineNs) {
    entries[entry + DEADLINE] = deadlineNs;
    entries[entry + HASH_AND_QUEUE] = pack(hash, queue);
    link(previous(queue), entry);
    link(entry, queue);
  }

  private int allocate() {
    if (unused == entries.length) {
      entries = Arrays.copyOf(entries, entries.length + (entries.length >> 4 << 3));
      links = Arrays.copyOf(links, entries.length / 4);
    }
    // Probes past the first slot are mispredicted branches, so a small index is kept sparser.
    if (size >= index.length / (index.length < SMALL_INDEX ? 16 : 3)) {
      long[] old = index;
      index = new long[old.length * 2];
      for (long packed : old) {
        if (packed != 0) {
          place(packed);
        }
      }
    }
    unused += STRIDE;
    return unused - STRIDE;
  }

  private void place(long packed) {
    int mask = index.length - 1;
    int slot = hashOf(packed) & mask;
    while (index[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    index[slot] = packed;
  }

  private int next(int entry) {
    return links[entry >> 2];
  }

  private int previous(int entry) {
    return links[(entry >> 2) + 1];
  }

  private void link(int before, int after) {
    links[before >> 2] = after;
    links[(after >> 2) + 1] = before;
  }

  private static long pack(int hash, int entry) {
    return (long) hash << 32 | entry;
  }

  private static int hashOf(long packed) {
    return (int) (packed >>> 32);
  }

  private static long fold(long a, long b) {
    return (a * b) ^ Math.multiplyHigh(a, b);
  }
}
