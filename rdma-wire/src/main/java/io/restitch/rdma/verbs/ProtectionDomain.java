package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.VERBS;

import io.restitch.rdma.link.Address;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The regions, queue pairs and address handles that may be used together. */
public final class ProtectionDomain implements AutoCloseable {
  /** A page-aligned region takes the fewest pages to lock and to translate. */
  private static final int PAGE_BYTES = 4096;

  final Device device;
  final Lifetime lifetime;
  final long pointer;
  final Set<QueuePair> queuePairs = new LinkedHashSet<>();

  ProtectionDomain(Device device) {
    this.device = device;
    pointer = VERBS.create("ibv_alloc_pd", device.context);
    lifetime = new Lifetime("a protection domain", device.lifetime);
  }

  /** Returns the device. */
  public Device device() {
    return device;
  }

  /** Allocates and registers zeroed, page-aligned memory, which lasts until the region closes. */
  public MemoryRegion allocate(long bytes, Access... access) {
    Arguments.within("bytes", bytes, 1, Long.MAX_VALUE);
    return region(null, bytes, access);
  }

  /**
   * Registers the caller's own native memory. Nothing keeps it from being freed while the region is
   * open, and the device would then read and write whatever takes its place.
   */
  public MemoryRegion registerWithUncheckedLifetime(MemorySegment memory, Access... access) {
    if (!memory.isNative() || memory.byteSize() == 0 || !memory.scope().isAlive()) {
      throw new IllegalArgumentException("memory must be native, alive and not empty: " + memory);
    }
    return region(memory, memory.byteSize(), access);
  }

  /** Starts describing a queue pair, whose sends and receives complete on {@code completions}. */
  public QueuePairBuilder queuePair(QueuePair.Type type, CompletionQueue completions) {
    return new QueuePairBuilder(this, type, completions);
  }

  /**
   * Creates the path from a port to the port of {@code to}, for UD sends. On RoCE this resolves the
   * neighbour, which can take a second and fail.
   */
  public AddressHandle addressHandle(Port from, Address to) {
    lifetime.check();
    return new AddressHandle(this, from, from.sourceIndex(to, from.preferredGid()), to);
  }

  /**
   * Closes the domain. Repeats do nothing.
   *
   * @throws IllegalStateException if something made from it is open
   */
  @Override
  public void close() {
    lifetime.close(() -> VERBS.run("ibv_dealloc_pd", pointer));
  }

  /** Throws if some queue pair has unfinished work on the object that is about to close. */
  void refuseIfInUse(Lifetime closing, Predicate<QueuePair> uses) {
    for (QueuePair queuePair : queuePairs) {
      if (uses.test(queuePair)) {
        throw new IllegalStateException(
            "cannot close %s: work on it is posted to %s; poll its completion or close that first"
                .formatted(closing, queuePair));
      }
    }
  }

  private MemoryRegion region(@Nullable MemorySegment given, long bytes, Access... access) {
    lifetime.check();
    Lifetime life = new Lifetime("a region of " + bytes + " bytes", lifetime);
    try {
      MemorySegment memory = given != null ? given : life.allocate(bytes, PAGE_BYTES);
      return new MemoryRegion(this, life, memory, Access.flags(access));
    } catch (RuntimeException | OutOfMemoryError e) {
      life.abandon();
      throw e;
    }
  }
}
