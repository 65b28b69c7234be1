package io.restitch.reassembly;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the least recently used of its members, at no cost to using one.
 *
 * <p>A use only raises {@link Aging#lastUse}. The heap is sorted by older readings of that field,
 * and corrects a reading when it reaches the top. A linked list would instead write to two cold
 * neighbours for every fragment.
 */
final class StalestFirst<T extends Aging> {
  private final ArrayList<T> heap = new ArrayList<>();
  private int peak;

  /** Adds a member, or takes note that its last use was lowered. */
  void add(T member) {
    if (member.heapIndex < 0) {
      member.heapIndex = heap.size();
      heap.add(member);
      peak = Math.max(peak, heap.size());
    } else if (member.heapKey <= member.lastUse()) {
      return;
    }
    member.heapKey = member.lastUse();
    siftUp(member);
  }

  void remove(T member) {
    if (member.heapIndex < 0) {
      return;
    }
    T last = heap.removeLast();
    if (last != member) {
      put(last, member.heapIndex);
      siftUp(last);
      siftDown(last);
    }
    member.heapIndex = -1;
  }

  @Nullable T stalest() {
    while (!heap.isEmpty()) {
      T top = heap.getFirst();
      if (!top.inUse()) {
        remove(top);
      } else if (top.heapKey == top.lastUse()) {
        return top;
      } else {
        top.heapKey = top.lastUse();
        siftDown(top);
      }
    }
    return null;
  }

  /** Returns the members in no order, with some that are not in use. */
  List<T> members() {
    return heap;
  }

  /** Gives back room, if the queue has shrunk to a small part of its greatest size. */
  void trim() {
    if (heap.size() <= peak / 4) {
      heap.trimToSize();
      peak = heap.size();
    }
  }

  private void siftUp(T member) {
    int index = member.heapIndex;
    while (index > 0 && heap.get((index - 1) / 2).heapKey > member.heapKey) {
      put(heap.get((index - 1) / 2), index);
      index = (index - 1) / 2;
    }
    put(member, index);
  }

  private void siftDown(T member) {
    int index = member.heapIndex;
    for (int child; (child = 2 * index + 1) < heap.size(); index = child) {
      if (child + 1 < heap.size() && heap.get(child + 1).heapKey < heap.get(child).heapKey) {
        child++;
      }
      if (heap.get(child).heapKey >= member.heapKey) {
        break;
      }
      put(heap.get(child), index);
    }
    put(member, index);
  }

  private void put(T member, int index) {
    heap.set(index, member);
    member.heapIndex = index;
  }
}
