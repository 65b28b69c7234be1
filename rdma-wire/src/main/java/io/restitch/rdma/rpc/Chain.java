package io.restitch.rdma.rpc;

import org.jspecify.annotations.Nullable;

/** A linked list whose members bring their own links, so that joining it allocates nothing. */
class Chain<T> {
  private @Nullable Link<T> first;
  private @Nullable Link<T> last;
  private int size;

  final @Nullable Link<T> first() {
    return first;
  }

  final @Nullable Link<T> last() {
    return last;
  }

  final @Nullable T oldest() {
    return first == null ? null : first.member;
  }

  final int size() {
    return size;
  }

  /** Makes a link the last, taking it out of any chain that it is in. */
  final void append(Link<T> link) {
    if (link != last) {
      link.unlink();
      insertAfter(last, link);
    }
  }

  /** Puts a free link after another, or at the front if that is null. */
  final void insertAfter(@Nullable Link<T> previous, Link<T> link) {
    Link<T> next = previous == null ? first : previous.next;
    link.chain = this;
    join(previous, link);
    join(link, next);
    size++;
  }

  /** Hears that the last member has left. */
  void onEmpty() {}

  private void join(@Nullable Link<T> previous, @Nullable Link<T> next) {
    if (previous == null) {
      first = next;
    } else {
      previous.next = next;
    }
    if (next == null) {
      last = previous;
    } else {
      next.previous = previous;
    }
  }

  /** A member's place in at most one chain. */
  static final class Link<T> {
    final T member;
    private @Nullable Chain<T> chain;
    private @Nullable Link<T> previous;
    private @Nullable Link<T> next;

    Link(T member) {
      this.member = member;
    }

    @Nullable Link<T> previous() {
      return previous;
    }

    @Nullable Link<T> next() {
      return next;
    }

    boolean isLinked() {
      return chain != null;
    }

    boolean isIn(Chain<T> candidate) {
      return chain == candidate;
    }

    void unlink() {
      Chain<T> left = chain;
      if (left != null) {
        left.join(previous, next);
        chain = null;
        previous = null;
        next = null;
        if (--left.size == 0) {
          left.onEmpty();
        }
      }
    }
  }
}
