package io.restitch.reassembly;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A stack of objects kept for reuse, which knows which of them nobody has needed lately. */
final class Spares<T> {
  private final ArrayList<T> stack = new ArrayList<>();
  private int unneeded;

  @Nullable T take() {
    if (stack.isEmpty()) {
      return null;
    }
    unneeded = Math.min(unneeded, stack.size() - 1);
    return stack.removeLast();
  }

  void give(T spare) {
    stack.add(spare);
  }

  /** Lets go of everything, or only of what has lain here since the last trim, and counts it. */
  int trim(boolean all, Consumer<T> discard) {
    int count = all ? stack.size() : unneeded;
    if (count > 0) {
      List<T> bottom = stack.subList(0, count);
      bottom.forEach(discard);
      bottom.clear();
      stack.trimToSize();
    }
    unneeded = stack.size();
    return count;
  }
}
