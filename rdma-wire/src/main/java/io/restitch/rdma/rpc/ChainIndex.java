package io.restitch.rdma.rpc;

import java.util.ArrayDeque;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.collections.Hashing;
import org.agrona.collections.Object2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Chains found by a scope, such as a flow's id, and a word from the wire: an XID or an R_Key.
 *
 * <p>Keys are compared in full, under a hash seeded so that chosen words cannot slow it. A chain
 * leaves the index with its last member.
 */
final class ChainIndex<T> {
  private final Object2ObjectHashMap<Keyed, Keyed> chains = new Object2ObjectHashMap<>();
  private final ArrayDeque<Keyed> spares = new ArrayDeque<>();
  private final long seed = ThreadLocalRandom.current().nextLong() | 1;
  private Keyed probe = new Keyed();

  @Nullable Chain<T> find(long scope, int word) {
    return chains.isEmpty() ? null : chains.get(probe.aim(scope, word));
  }

  /** Returns the chain for a key, to which the caller must add if it is empty. */
  Chain<T> open(long scope, int word) {
    Keyed chain = chains.get(probe.aim(scope, word));
    if (chain == null) {
      chain = probe;
      chains.put(chain, chain);
      probe = spares.isEmpty() ? new Keyed() : spares.removeLast();
    }
    return chain;
  }

  private final class Keyed extends Chain<T> {
    private long scope;
    private int word;
    private int hash;

    Keyed aim(long scope, int word) {
      this.scope = scope;
      this.word = word;
      hash = Hashing.hash((scope * seed + word) * seed);
      return this;
    }

    @Override
    void onEmpty() {
      chains.remove(this);
      if (spares.size() < Backlog.MAX_SPARES) {
        spares.addLast(this);
      }
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof ChainIndex<?>.Keyed that && scope == that.scope && word == that.word;
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
