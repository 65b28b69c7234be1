package io.restitch.reassembly;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Finds a flow's epochs, newest first: a hash table chained through the epochs themselves.
 *
 * <p>A library map would read two arrays for each fragment where this reads one. The hash is a
 * random multiplier, so a peer cannot choose ids that collide.
 */
final class EpochIndex {
  private static final int MIN_BUCKETS = 16;

  private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;
  private @Nullable Epoch[] buckets = new Epoch[MIN_BUCKETS];
  private int size;

  int size() {
    return size;
  }

  /** Returns a flow's current epoch. */
  @Nullable Epoch newest(long flow) {
    return firstOf(flow, buckets[bucket(flow)]);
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
    long mixed = flow * multiplier;
    // The second round scatters ids in arithmetic series, which an unlucky multiplier would bunch.
    return (int) (((mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L) >>> 32) & (buckets.length - 1);
  }

  private static @Nullable Epoch firstOf(long flow, @Nullable Epoch epoch) {
    while (epoch != null && epoch.flow != flow) {
      epoch = epoch.chain;
    }
    return epoch;
  }
}
