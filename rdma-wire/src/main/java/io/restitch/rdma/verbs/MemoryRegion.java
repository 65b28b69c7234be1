package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.VERBS;

import io.restitch.rdma.verbs.VerbsAbi.IbvMr;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Memory that the device may read and write. */
public final class MemoryRegion implements AutoCloseable {
  private final ProtectionDomain domain;
  private final Lifetime lifetime;
  private final MemorySegment memory;
  private final long address;
  private final long bytes;
  private final long pointer;
  private final int lkey;
  private final int rkey;

  MemoryRegion(ProtectionDomain domain, Lifetime lifetime, MemorySegment memory, int access) {
    this.domain = domain;
    this.lifetime = lifetime;
    this.memory = memory;
    address = memory.address();
    bytes = memory.byteSize();
    int local = memory.isReadOnly() ? 0 : VerbsAbi.IBV_ACCESS_LOCAL_WRITE;
    pointer = VERBS.create("ibv_reg_mr", domain.pointer, address, bytes, access | local);
    lkey = IbvMr.LKEY.get(pointer);
    rkey = IbvMr.RKEY.get(pointer);
  }

  /** Returns the memory. If the region allocated it, any thread may use it until the close. */
  public MemorySegment memory() {
    return memory;
  }

  /** Returns the address that a peer gives for the region's first byte. */
  public long address() {
    return address;
  }

  /** Returns the key that a peer needs for a READ, a WRITE or an atomic. */
  public int rkey() {
    return rkey;
  }

  /**
   * Deregisters the memory, and frees it if the region allocated it. Repeats do nothing.
   *
   * @throws IllegalStateException if work on it is posted and has not been seen to complete
   */
  @Override
  public void close() {
    lifetime.close(
        () -> {
          domain.refuseIfInUse(lifetime, queuePair -> queuePair.usesRegion(lkey));
          VERBS.run("ibv_dereg_mr", pointer);
        });
  }

  @Override
  public String toString() {
    return lifetime.toString();
  }

  int lkey() {
    return lkey;
  }

  /** Returns the address of a range, having checked that work in {@code user} may name it. */
  long addressOf(ProtectionDomain user, long offset, int length, boolean toFill) {
    if (user != domain) {
      throw new IllegalArgumentException(this + " belongs to another protection domain");
    }
    lifetime.check();
    if (!memory.scope().isAlive()) {
      throw new IllegalStateException("the memory of " + this + " has been freed");
    }
    // Some providers copy small payloads in with the CPU, which a read-only page would kill.
    if (toFill && memory.isReadOnly()) {
      throw new IllegalArgumentException(this + " is read-only");
    }
    return address + Objects.checkFromIndexSize(offset, length, bytes);
  }
}
