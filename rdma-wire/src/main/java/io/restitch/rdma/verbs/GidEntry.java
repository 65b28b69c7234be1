package io.restitch.rdma.verbs;

import io.restitch.rdma.value.Gid;

/**
 * An entry of a port's GID table.
 *
 * @param index its place in the table
 * @param gid the GID: on RoCEv2, an IP address of the port's network interface
 * @param type the framing of packets sent from it
 */
public record GidEntry(int index, Gid gid, Type type) {
  private static final long LINK_LOCAL_PREFIX = 0xFE80L << 48;

  /** The framings, in the order of {@code enum ibv_gid_type}. */
  public enum Type {
    /** Native InfiniBand. */
    IB,
    /** A GRH straight on Ethernet. */
    ROCE_V1,
    /** UDP over IPv4 or IPv6. */
    ROCE_V2
  }

  /** Kinds of address, best first. A packet's source and destination are of one kind. */
  enum Scope {
    IPV4,
    GLOBAL,
    LINK_LOCAL;

    static Scope of(long high, long low) {
      if (high == 0 && low >>> 32 == 0xFFFF) {
        return IPV4;
      }
      return high == LINK_LOCAL_PREFIX ? LINK_LOCAL : GLOBAL;
    }
  }

  Scope scope() {
    return Scope.of(gid.high(), gid.low());
  }
}
