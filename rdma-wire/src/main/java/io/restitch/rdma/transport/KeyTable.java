package io.restitch.rdma.transport;

import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Finds members by their five words, compared in full, without making a key object.
 *
 * <p>The hash is seeded, so that a peer cannot choose addresses that collide.
 */
final class KeyTable<T extends Keyed> {
  private final long seed = ThreadLocalRandom.current().nextLong();
  private final long otherSeed = ThreadLocalRandom.current().nextLong();
  private @Nullable Keyed[] buckets = new Keyed[256];
  private int size;

  @Nullable T get(Host source, Host destination, int qp) {
    long rest = Keyed.rest(source.lid(), destination.lid(), qp);
    return get(source.high(), source.low(), destination.high(), destination.low(), rest);
  }

  @SuppressWarnings("unchecked") // Only add() puts members in.
  @Nullable T get(long fromHigh, long fromLow, long toHigh, long toLow, long rest) {
    Keyed member = buckets[bucket(fromHigh, fromLow, toHigh, toLow, rest)];
    while (member != null
        && (member.rest != rest
            || member.sourceLow != fromLow
            || member.destinationLow != toLow
            || member.sourceHigh != fromHigh
            || member.destinationHigh != toHigh)) {
      member = member.nextInBucket;
    }
    return (T) member;
  }

  int size() {
    return size;
  }

  void add(T member) {
    if (++size > buckets.length / 2) {
      grow();
    }
    link(member);
  }

  void remove(T member) {
    size--;
    int bucket = bucket(member);
    Keyed before = Objects.requireNonNull(buckets[bucket]);
    if (before == member) {
      buckets[bucket] = member.nextInBucket;
    } else {
      while (before.nextInBucket != member) {
        before = Objects.requireNonNull(before.nextInBucket);
      }
      before.nextInBucket = member.nextInBucket;
    }
    member.nextInBucket = null;
  }

  private void grow() {
    @Nullable Keyed[] old = buckets;
    buckets = new Keyed[2 * old.length];
    for (Keyed member : old) {
      while (member != null) {
        Keyed next = member.nextInBucket;
        link(member);
        member = next;
      }
    }
  }

  private void link(Keyed member) {
    int bucket = bucket(member);
    member.nextInBucket = buckets[bucket];
    buckets[bucket] = member;
  }

  private int bucket(Keyed key) {
    return bucket(key.sourceHigh, key.sourceLow, key.destinationHigh, key.destinationLow, key.rest);
  }

  private int bucket(long fromHigh, long fromLow, long toHigh, long toLow, long rest) {
    long hosts = mix(mix(fromHigh, fromLow), mix(toHigh, toLow));
    return (int) mix(hosts, rest) & (buckets.length - 1);
  }

  private long mix(long left, long right) {
    long a = left ^ seed;
    long b = right ^ otherSeed;
    return (a * b) ^ Math.multiplyHigh(a, b);
  }
}
