package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.VERBS;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.verbs.VerbsAbi.IbvAhAttr;
import java.lang.foreign.Arena;

/** The path to a remote port, for sends on a UD queue pair. */
public final class AddressHandle implements AutoCloseable {
  static final int HOP_LIMIT = 64;

  private final ProtectionDomain domain;
  private final Lifetime lifetime;
  private final long pointer;

  AddressHandle(ProtectionDomain domain, Port from, int gidIndex, Address to) {
    this.domain = domain;
    try (Arena arena = Arena.ofConfined()) {
      long path = Libc.struct(arena, IbvAhAttr.SIZEOF);
      describe(path, from, gidIndex, to);
      pointer = VERBS.create("ibv_create_ah", domain.pointer, path);
    }
    lifetime = new Lifetime("an address handle", domain.lifetime);
  }

  /**
   * Closes the handle. Repeats do nothing.
   *
   * @throws IllegalStateException if a send through it is posted and has not been seen to complete
   */
  @Override
  public void close() {
    lifetime.close(
        () -> {
          domain.refuseIfInUse(lifetime, queuePair -> queuePair.sends().usesPath(pointer));
          VERBS.run("ibv_destroy_ah", pointer);
        });
  }

  /** Returns the {@code struct ibv_ah}, having checked that work in {@code user} may name it. */
  long pointerFor(ProtectionDomain user) {
    if (user != domain) {
      throw new IllegalArgumentException("the address handle belongs to another protection domain");
    }
    lifetime.check();
    return pointer;
  }

  /** Fills in a zeroed {@code struct ibv_ah_attr}. */
  static void describe(long path, Port from, int gidIndex, Address to) {
    if (!from.canAddress(to)) {
      throw new IllegalArgumentException("a RoCE address needs a GID: " + to);
    }
    IbvAhAttr.PORT_NUM.set(path, from.number());
    IbvAhAttr.DLID.set(path, to.lid());
    IbvAhAttr.SRC_PATH_BITS.set(path, to.pathBits());
    if (to.hasGid()) {
      IbvAhAttr.IS_GLOBAL.set(path, 1);
      IbvAhAttr.GRH__DGID__GLOBAL__SUBNET_PREFIX.set(path, to.gidHigh());
      IbvAhAttr.GRH__DGID__GLOBAL__INTERFACE_ID.set(path, to.gidLow());
      IbvAhAttr.GRH__SGID_INDEX.set(path, gidIndex);
      IbvAhAttr.GRH__HOP_LIMIT.set(path, HOP_LIMIT);
    }
  }
}
