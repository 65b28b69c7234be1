package io.restitch.rdma.transport;

import io.restitch.rdma.value.Gid;
import io.restitch.sequencing.Arguments;

/**
 * One end of a packet's path: a GID or IP address, a LID, or both.
 *
 * <p>An IPv4 address is held as {@code ::ffff:a.b.c.d}, which is also its RoCE GID.
 *
 * @param high the first eight bytes of the address, which is all zero without a GRH
 * @param low the last eight bytes of the address
 * @param lid the LID on native InfiniBand, and 0 on RoCE
 */
public record Host(long high, long low, int lid) {

  /** Checks the LID. */
  public Host {
    Arguments.within("lid", lid, 0, 0xFFFF);
  }

  /** Returns the host with an IPv4 address, such as {@code 0xC0000201} for 192.0.2.1. */
  public static Host ipv4(int address) {
    return new Host(0, Gid.ipv4Low(address), 0);
  }

  /** Returns the host with an IPv6 address or GID. */
  public static Host ipv6(long high, long low) {
    return new Host(high, low, 0);
  }

  /** Returns the InfiniBand port with a LID. */
  public static Host ofLid(int lid) {
    return new Host(0, 0, lid);
  }

  /** Tells whether the host has a GID or IP address, and not only a LID. */
  public boolean hasAddress() {
    return (high | low) != 0;
  }

  /** Tells whether the address is an IPv4 one. */
  public boolean isIpv4() {
    return gid().isIpv4();
  }

  /** Returns the address, which is all zero for a host that has only a LID. */
  public Gid gid() {
    return new Gid(high, low);
  }

  /** Prints the address as RFC 5952 asks, or without one the LID, as in {@code lid:4}. */
  public StringBuilder appendTo(StringBuilder out) {
    return append(out, high, low, lid);
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  // Written out because the generated methods of a record take tens of milliseconds to link.
  @Override
  public boolean equals(Object other) {
    return other instanceof Host host && high == host.high && low == host.low && lid == host.lid;
  }

  @Override
  public int hashCode() {
    return (Long.hashCode(high) * 31 + Long.hashCode(low)) * 31 + lid;
  }

  static StringBuilder append(StringBuilder out, long high, long low, int lid) {
    return (high | low) == 0 ? out.append("lid:").append(lid) : Gid.append(out, high, low);
  }
}
