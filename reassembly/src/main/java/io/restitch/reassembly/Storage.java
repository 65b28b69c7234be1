package io.restitch.reassembly;

/**
 * A table's arrays: pools them by power-of-two size, and keeps their total bounded.
 *
 * <p>Doubling takes up to twice what is held. On top of that comes an allowance for guesses, where
 * a message gets room for what its flow's last one needed, so that nothing is copied twice.
 */
final class Storage {
  private static final int SIZES = 31;
  private static final long MIN_ALLOWANCE = 1 << 20;

  private final Spares<Block>[] blocks = pools();
  private final Spares<Slots>[] slots = pools();
  private final Spares<Partial[]>[] lists = pools();
  private final long allowance;
  private final long budget;
  private long inUse;
  private long spare;

  Storage(long maxBytes, int maxFragments) {
    allowance = Math.max(MIN_ALLOWANCE, maxBytes / 2);
    budget = 2 * maxBytes + 4L * Slots.BYTES_EACH * maxFragments + allowance;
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

  Block takeBlock(int minBytes) {
    int size = sizeOf(minBytes);
    Block block = blocks[size].take();
    taken(1L << size, block != null);
    return block == null ? new Block(1 << size) : block;
  }

  Slots takeSlots(int minFragments) {
    int size = sizeOf(minFragments) + 1;
    Slots table = slots[size].take();
    taken((long) Slots.BYTES_EACH << size, table != null);
    return table == null ? new Slots(1 << size) : table;
  }

  Partial[] takeList(int minPartials) {
    int size = sizeOf(minPartials);
    Partial[] list = lists[size].take();
    return list == null ? new Partial[1 << size] : list;
  }

  void give(Partial[] list) {
    lists[sizeOf(list.length)].give(list);
  }

  void give(Block block) {
    if (block != Block.EMPTY) {
      given(block.bytes.length);
      blocks[sizeOf(block.bytes.length)].give(block);
    }
  }

  void give(Slots table) {
    if (table != Slots.NONE) {
      table.clear();
      given(bytesOf(table));
      slots[sizeOf(table.capacity())].give(table);
    }
  }

  /** Lets go of every spare, or only of those that nobody took since the last trim. */
  void trim(boolean all) {
    for (int size = 0; size < SIZES; size++) {
      lists[size].trim(all, _ -> {});
      spare -= (long) blocks[size].trim(all, _ -> {}) << size;
      spare -= ((long) slots[size].trim(all, _ -> {}) * Slots.BYTES_EACH) << size;
    }
  }

  private void taken(long bytes, boolean wasSpare) {
    inUse += bytes;
    if (wasSpare) {
      spare -= bytes;
    } else if (footprint() > budget) {
      trim(true);
    }
  }

  private void given(long bytes) {
    inUse -= bytes;
    spare += bytes;
  }

  private static long bytesOf(Slots table) {
    return (long) Slots.BYTES_EACH * table.capacity();
  }

  private static int sizeOf(int count) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(count - 1);
  }

  @SuppressWarnings("unchecked") // Java has no generic array creation
  private static <T> Spares<T>[] pools() {
    var pools = (Spares<T>[]) new Spares<?>[SIZES];
    for (int size = 0; size < SIZES; size++) {
      pools[size] = new Spares<>();
    }
    return pools;
  }
}
