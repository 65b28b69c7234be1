package io.restitch.reassembly;

import java.util.Arrays;

/**
 * An epoch's partials in order of their numbers.
 *
 * <p>They come at the back and age out at the front, so the array keeps room at both ends and a
 * change moves the shorter side. An empty list gives its array back.
 */
final class PartialList {
  private static final Partial[] NONE = {};

  private Partial[] partials = NONE;
  private int head;
  private int size;

  int size() {
    return size;
  }

  Partial get(int index) {
    return partials[head + index];
  }

  /** Returns the index of the first partial that ends at or after {@code number}, or the size. */
  int search(long number) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (get(middle).to < number) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void add(int index, Partial partial, Storage storage) {
    boolean atFront = index < size - index;
    if (atFront ? head == 0 : head + size == partials.length) {
      recentre(storage);
    }
    if (atFront) {
      System.arraycopy(partials, head, partials, head - 1, index);
      head--;
    } else if (index < size) {
      System.arraycopy(partials, head + index, partials, head + index + 1, size - index);
    }
    partials[head + index] = partial;
    size++;
  }

  void remove(int index, Storage storage) {
    size--;
    if (index < size - index) {
      System.arraycopy(partials, head, partials, head + 1, index);
      forget(head++, 1);
    } else {
      if (index < size) {
        System.arraycopy(partials, head + index + 1, partials, head + index, size - index);
      }
      forget(head + size, 1);
    }
    if (size == 0) {
      storage.give(partials);
      partials = NONE;
      head = 0;
    }
  }

  private void recentre(Storage storage) {
    Partial[] roomy = storage.takeList(size + size / 2 + 2);
    int middle = (roomy.length - size) / 2;
    if (size > 0) {
      System.arraycopy(partials, head, roomy, middle, size);
      forget(head, size);
      storage.give(partials);
    }
    partials = roomy;
    head = middle;
  }

  private void forget(int place, int count) {
    Arrays.fill(partials, place, place + count, null);
  }
}
