package io.restitch.rdma.ud;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The regions that PUTs may write to, in the unsigned order of their addresses. */
final class ExposedMemory {
  private record Region(long rva, MemorySegment memory) {
    boolean contains(long address) {
      return Long.compareUnsigned(address - rva, memory.byteSize()) < 0;
    }
  }

  private final List<Region> regions = new ArrayList<>();

  void add(long rva, MemorySegment memory) {
    long last = rva + memory.byteSize() - 1;
    boolean writable = !memory.isReadOnly() && memory.isAccessibleBy(Thread.currentThread());
    if (!writable || memory.byteSize() == 0 || Long.compareUnsigned(last, rva) < 0) {
      throw new IllegalArgumentException(
          "a region must be writable by this thread, not empty, and end below 2^64: " + memory);
    }
    int below = floor(last);
    if (below >= 0 && (below != floor(rva) || regions.get(below).contains(rva))) {
      throw new IllegalArgumentException("0x" + Long.toHexString(rva) + " overlaps another region");
    }
    regions.add(below + 1, new Region(rva, memory));
  }

  boolean remove(long rva) {
    return regions.removeIf(region -> region.rva == rva);
  }

  /** Copies the bytes and returns true if all of them fall inside one live region. */
  boolean write(long rva, MemorySegment buffer, long offset, int length) {
    int index = floor(rva);
    if (index < 0) {
      return false;
    }
    Region region = regions.get(index);
    MemorySegment memory = region.memory;
    long at = rva - region.rva;
    if (at < 0 || at > memory.byteSize() - length || !memory.scope().isAlive()) {
      return false;
    }
    MemorySegment.copy(buffer, offset, memory, at, length);
    return true;
  }

  /** Returns the last region that starts at or below {@code rva}, or -1. */
  private int floor(long rva) {
    int low = 0;
    int high = regions.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Long.compareUnsigned(regions.get(middle).rva, rva) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - 1;
  }
}
