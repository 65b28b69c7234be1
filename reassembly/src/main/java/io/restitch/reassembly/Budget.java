package io.restitch.reassembly;

import org.jspecify.annotations.Nullable;

/**
 * Counts what a table holds against its limits.
 *
 * <p>A {@link Run} is counted once, as if it were full, so that its fragments cost nothing here.
 */
final class Budget {
  private final long maxBytes;
  private final int maxFragments;
  private final Storage storage;

  int partials;
  int runs;
  long fragments;
  long bytes;

  Budget(long maxBytes, int maxFragments, Storage storage) {
    this.maxBytes = maxBytes;
    this.maxFragments = maxFragments;
    this.storage = storage;
  }

  /** Keeps runs an eighth short of the limits, since reaching one spills them all. */
  boolean hasRoomFor(int runFragments, int runBytes) {
    return Math.max(fragments + runFragments, partials + runs + 1)
            <= maxFragments - (maxFragments >> 3)
        && bytes + runBytes <= maxBytes - (maxBytes >> 3);
  }

  void add(int moreFragments, long moreBytes) {
    fragments += moreFragments;
    bytes += moreBytes;
  }

  /** Returns the limit that is exceeded, if any. */
  @Nullable DropReason excess() {
    if (bytes > maxBytes || (storage.isOverBudget() && fragments > 0)) {
      return DropReason.BYTE_LIMIT;
    }
    return Math.max(fragments, partials + runs) > maxFragments ? DropReason.FRAGMENT_LIMIT : null;
  }
}
