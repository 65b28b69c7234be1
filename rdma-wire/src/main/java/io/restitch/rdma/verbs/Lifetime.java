package io.restitch.rdma.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Guards a native object against use after close, closing before its dependents, and a second
 * thread. With those ruled out, its pointer is valid whenever {@link #check} returns.
 */
final class Lifetime {
  private static final int CACHE_LINE = 64;

  private final String name;
  private final AtomicReference<@Nullable Thread> owner;
  private final List<Lifetime> parents;
  private final Set<Lifetime> dependents = new LinkedHashSet<>();
  private @Nullable Arena arena;
  private boolean closed;

  /** Starts a family of objects, which belongs to the calling thread. */
  Lifetime(String name) {
    this.name = name;
    this.owner = new AtomicReference<>(Thread.currentThread());
    this.parents = List.of();
  }

  /** Starts the lifetime of an object that must close before its parents, all of one family. */
  Lifetime(String name, Lifetime... parents) {
    this.name = name;
    this.owner = parents[0].owner;
    this.parents = List.of(parents);
    for (Lifetime parent : parents) {
      parent.dependents.add(this);
    }
  }

  /** Throws unless the object is open and this thread may use it. */
  void check() {
    checkThread();
    if (closed) {
      throw new IllegalStateException(name + " is closed");
    }
  }

  boolean isClosed() {
    checkThread();
    return closed;
  }

  /** Gives the family up, to the next thread that uses any of it. */
  void handOver() {
    check();
    owner.set(null);
  }

  /** Returns zeroed memory that lasts until the object closes. */
  MemorySegment allocate(long bytes, long alignment) {
    if (arena == null) {
      arena = Arena.ofShared();
    }
    return arena.allocate(bytes, alignment);
  }

  /** Returns the address of zeroed memory that lasts until the object closes. */
  long allocate(long bytes) {
    return allocate(bytes, CACHE_LINE).address();
  }

  /**
   * Runs {@code destroy} unless the object is closed. If it throws, the object stays open. Memory
   * that another thread holds in a system call is refused by its arena, and freed by a repeat.
   */
  void close(Runnable destroy) {
    if (!isClosed()) {
      if (!dependents.isEmpty()) {
        throw new IllegalStateException(
            "cannot close " + name + " before " + dependents.iterator().next().name);
      }
      destroy.run();
      closed = true;
      for (Lifetime parent : parents) {
        parent.dependents.remove(this);
      }
    }
    if (arena != null) {
      arena.close();
      arena = null;
    }
  }

  /** Ends the lifetime of an object whose native half could not be made. */
  void abandon() {
    close(() -> {});
  }

  @Override
  public String toString() {
    return name;
  }

  @SuppressWarnings("ReferenceEquality") // Threads are compared by identity.
  private void checkThread() {
    if (owner.get() != Thread.currentThread()) {
      claim();
    }
  }

  /** Takes a family that was handed over, or whose thread has ended. */
  private void claim() {
    Thread holder;
    do {
      holder = owner.get();
      if (holder != null && holder.isAlive()) {
        throw new WrongThreadException(
            name + " belongs to thread \"" + holder.getName() + "\", which has not handed it over");
      }
    } while (!owner.compareAndSet(holder, Thread.currentThread()));
  }
}
