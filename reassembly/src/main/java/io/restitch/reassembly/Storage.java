package io.restitch.reassembly;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A table's arrays: pools them by power-of-two size, and keeps their total bounded.
 *
 * <p>Doubling takes up to twice what is held. On top of that comes an allowance for guesses, where
 * a message gets room for what its flow's last one needed, so that nothing is copied twice.
 */
final class Storage {
  private static final long MIN_ALLOWANCE = 1 << 20;
  private static final long BYTES_A_FRAGMENT = 160;

  private final List<Pool<?>> pools = new ArrayList<>();

  final Pool<Block> blocks = pool(Block::new, 1);
  final Pool<long[]> entries = pool(long[]::new, Long.BYTES);
  final Pool<int[]> indexes = pool(int[]::new, Integer.BYTES);
  final Pool<MemorySegment[]> buffers = pool(MemorySegment[]::new, Integer.BYTES);
  final Pool<Partial[]> lists = pool(Partial[]::new, Integer.BYTES);

  private final long allowance;
  private final long budget;
  private long inUse;
  private long spare;

  Storage(long maxBytes, int maxFragments) {
    allowance = Math.max(MIN_ALLOWANCE, maxBytes / 2);
    budget = 2 * maxBytes + BYTES_A_FRAGMENT * maxFragments + allowance;
  }

  /** Tells whether {@code bytes} may be set aside for data that has not come yet. */
  boolean canGuess(long bytes) {
    return inUse + 2 * bytes <= allowance;
  }

  /** Tells whether room left behind by split messages has outgrown what the limits imply. */
  boolean isOverBudget() {
    return inUse > budget;
  }

  long footprint() {
    return inUse + spare;
  }

  /** Lets go of every spare, or only of those that nobody took since the last trim. */
  void trim(boolean all) {
    for (int i = 0; i < pools.size(); i++) {
      pools.get(i).trim(all);
    }
  }

  private <T> Pool<T> pool(IntFunction<T> factory, int elementBytes) {
    var pool = new Pool<>(factory, elementBytes);
    pools.add(pool);
    return pool;
  }

  /** The spare arrays of one type. */
  final class Pool<T> {
    private final List<Spares<T>> bySize = new ArrayList<>();
    private final IntFunction<T> factory;
    private final long elementBytes;

    private Pool(IntFunction<T> factory, int elementBytes) {
      this.factory = factory;
      this.elementBytes = elementBytes;
    }

    /** Returns an array of at least this length, with whatever its last user left in it. */
    T take(int minLength) {
      int size = sizeOf(minLength);
      while (bySize.size() <= size) {
        bySize.add(new Spares<>());
      }
      inUse += elementBytes << size;
      T array = bySize.get(size).take();
      if (array != null) {
        spare -= elementBytes << size;
        return array;
      }
      if (footprint() > budget) {
        Storage.this.trim(true);
      }
      return factory.apply(1 << size);
    }

    /** Takes an array back, unless it is an empty one that stood for none. */
    void give(T array, int length) {
      if (length > 0) {
        inUse -= elementBytes * length;
        spare += elementBytes * length;
        bySize.get(sizeOf(length)).give(array);
      }
    }

    private void trim(boolean all) {
      for (int size = 0; size < bySize.size(); size++) {
        spare -= bySize.get(size).trim(all, _ -> {}) * (elementBytes << size);
      }
    }

    private static int sizeOf(int length) {
      return Integer.SIZE - Integer.numberOfLeadingZeros(length - 1);
    }
  }
}
