package io.restitch.rdma.ud;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.agrona.collections.IntArrayList;

/**
 * Numbered buffers for the packets that all endpoints of an interface keep. A packet is written
 * into the {@linkplain #spare spare} slot and then {@linkplain #take taken}, so a failure between
 * the two leaks nothing. A buffer is made on first use, and grows to the MTU only if it has to.
 */
final class PacketPool {
  private static final int SMALLEST = 64;

  private final int mtu;
  private final long limit;
  private final IntArrayList free = new IntArrayList();
  private MemorySegment[] buffers = new MemorySegment[8];
  private int[] lengths = new int[buffers.length];
  private int made;

  PacketPool(long maxBytes, int mtu) {
    this.mtu = mtu;
    this.limit = maxBytes / mtu;
  }

  /** Tells whether {@code count} more packets fit the limit. Obeying it is up to the caller. */
  boolean hasRoom(int count) {
    return made - free.size() + count <= limit;
  }

  /** Returns a free slot with room for {@code length} bytes, which stays free. */
  int spare(int length) {
    if (free.isEmpty()) {
      addSlot();
    }
    int slot = free.getInt(free.size() - 1);
    if (buffers[slot].byteSize() < length) {
      int size = Math.min(mtu, BitUtil.findNextPositivePowerOfTwo(Math.max(SMALLEST, length)));
      buffers[slot] = MemorySegment.ofArray(new byte[size]);
    }
    lengths[slot] = length;
    return slot;
  }

  /** Takes the slot that {@link #spare} has just returned. */
  void take() {
    free.removeAt(free.size() - 1);
  }

  void release(int slot) {
    free.addInt(slot);
  }

  MemorySegment buffer(int slot) {
    return buffers[slot];
  }

  int length(int slot) {
    return lengths[slot];
  }

  int taken() {
    return made - free.size();
  }

  private void addSlot() {
    if (made == buffers.length) {
      buffers = Arrays.copyOf(buffers, made * 2);
      lengths = Arrays.copyOf(lengths, made * 2);
    }
    buffers[made] = MemorySegment.NULL;
    free.addInt(made++);
  }
}
