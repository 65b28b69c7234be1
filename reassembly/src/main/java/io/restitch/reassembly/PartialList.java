package io.restitch.reassembly;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An epoch's partials in order of their numbers.
 *
 * <p>The last, which in a healthy flow is the only one, has a field of its own. The others come at
 * the back and age out at the front, so their array keeps room at both ends and a change moves the
 * shorter side. This is a superclass of {@link Epoch} to save a cache miss a fragment.
 */
abstract class PartialList extends Aging {
  private static final Partial[] NONE = {};

  private @Nullable Partial last;
  private Partial[] others = NONE;
  private int head;
  private int count;

  final int size() {
    return last == null ? 0 : count + 1;
  }

  final @Nullable Partial last() {
    return last;
  }

  final Partial get(int index) {
    return index == count ? Objects.requireNonNull(last) : others[head + index];
  }

  /** Returns the index of the first partial that ends at or after {@code number}, or the size. */
  final int search(long number) {
    if (last == null || last.to < number) {
      return size();
    }
    int low = count > 0 && others[head + count - 1].to < number ? count : 0;
    for (int high = count; low < high; ) {
      int middle = (low + high) >>> 1;
      if (others[head + middle].to < number) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Returns the partial whose range has this number. */
  final @Nullable Partial partialAt(long number) {
    int index = search(number);
    return index < size() && get(index).from <= number ? get(index) : null;
  }

  final void add(int index, Partial partial) {
    if (index < size()) {
      addOther(index, partial);
      return;
    }
    if (last != null) {
      addOther(count, last);
    }
    last = partial;
  }

  final void remove(Partial partial) {
    if (partial != last) {
      removeOther(search(partial.from));
    } else {
      last = count == 0 ? null : removeOther(count - 1);
    }
  }

  private void addOther(int index, Partial partial) {
    boolean atFront = index < count - index;
    if (atFront ? head == 0 : head + count == others.length) {
      recentre(partial.storage);
    }
    if (atFront) {
      System.arraycopy(others, head, others, head - 1, index);
      head--;
    } else {
      System.arraycopy(others, head + index, others, head + index + 1, count - index);
    }
    others[head + index] = partial;
    count++;
  }

  private Partial removeOther(int index) {
    Partial removed = others[head + index];
    count--;
    if (index < count - index) {
      System.arraycopy(others, head, others, head + 1, index);
      forget(head++, 1);
    } else {
      System.arraycopy(others, head + index + 1, others, head + index, count - index);
      forget(head + count, 1);
    }
    if (count == 0) {
      removed.storage.lists.give(others, others.length);
      others = NONE;
      head = 0;
    }
    return removed;
  }

  private void recentre(Storage storage) {
    Partial[] roomy = storage.lists.take(count + count / 2 + 2);
    int middle = (roomy.length - count) / 2;
    System.arraycopy(others, head, roomy, middle, count);
    forget(head, count);
    storage.lists.give(others, others.length);
    others = roomy;
    head = middle;
  }

  private void forget(int place, int length) {
    Arrays.fill(others, place, place + length, null);
  }
}
