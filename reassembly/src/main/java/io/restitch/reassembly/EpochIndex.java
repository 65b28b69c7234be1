package io.restitch.reassembly;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Finds a flow's epochs, newest first: a hash table chained through the epochs themselves.
 *
 * <p>A library map would read two arrays for each fragment where this reads one. The hash
 * multiplies by the golden ratio, which spreads counted ids perfectly, until a chain grows long;
 * from then on by a random number, so that a peer cannot choose ids that collide.
 */
final class EpochIndex {
  private static final int MIN_BUCKETS = 16;
  private static final int MAX_CHAIN = 24;

  private long multiplier = 0x9E3779B97F4A7C15L;
  private @Nullable Epoch[] buckets = new Epoch[MIN_BUCKETS];
  private int size;
  private @Nullable Epoch favourite;

  int size() {
    return size;
  }

  /** Returns a flow's current epoch. */
  @Nullable Epoch newest(long flow) {
    Epoch epoch = favourite;
    return epoch != null && epoch.flow == flow ? epoch : firstOf(flow, buckets[bucket(flow)]);
  }

  /** Spares the look-ups of a flow that is likely to send again, given its current epoch. */
  void favour(Epoch newest) {
    if (favourite != newest) {
      favourite = newest;
    }
  }

  /** Returns the flow's epoch before this one. */
  static @Nullable Epoch older(Epoch epoch) {
    return firstOf(epoch.flow, epoch.chain);
  }

  /** Adds an epoch as its flow's newest. */
  void add(Epoch epoch) {
    if (++size > buckets.length / 4) {
      resize(buckets.length * 2);
    }
    link(epoch);
    favourite = epoch;
    int length = 0;
    for (Epoch link = epoch; link != null; link = link.chain) {
      length++;
    }
    if (length > MAX_CHAIN) {
      multiplier = ThreadLocalRandom.current().nextLong() | 1;
      resize(buckets.length);
    }
  }

  void remove(Epoch epoch) {
    int bucket = bucket(epoch.flow);
    if (buckets[bucket] == epoch) {
      buckets[bucket] = epoch.chain;
    }
    for (Epoch before = buckets[bucket]; before != null; before = before.chain) {
      if (before.chain == epoch) {
        before.chain = epoch.chain;
      }
    }
    epoch.chain = null;
    favourite = null;
    if (--size < buckets.length / 32) {
      resize(buckets.length / 2);
    }
  }

  private void resize(int length) {
    @Nullable Epoch[] old = buckets;
    buckets = new Epoch[length];
    for (Epoch first : old) {
      relink(first);
    }
  }

  /** Links a chain again from its far end, which keeps each flow's epochs in order. */
  private void relink(@Nullable Epoch epoch) {
    if (epoch != null) {
      relink(epoch.chain);
      link(epoch);
    }
  }

  private void link(Epoch epoch) {
    int bucket = bucket(epoch.flow);
    epoch.chain = buckets[bucket];
    buckets[bucket] = epoch;
  }

  private int bucket(long flow) {
    // The mask changes nothing, but spares the array's bounds check.
    int mask = buckets.length - 1;
    return (int) ((flow * multiplier) >>> Long.numberOfLeadingZeros(mask)) & mask;
  }

  private static @Nullable Epoch firstOf(long flow, @Nullable Epoch epoch) {
    while (epoch != null && epoch.flow != flow) {
      epoch = epoch.chain;
    }
    return epoch;
  }
}
