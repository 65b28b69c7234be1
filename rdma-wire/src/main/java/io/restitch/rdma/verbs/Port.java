package io.restitch.rdma.verbs;

import io.restitch.rdma.link.Address;
import java.util.Comparator;
import java.util.List;

/**
 * A device's port, as it was when it was queried.
 *
 * @param number its number, from 1
 * @param active whether it can carry traffic
 * @param ethernet whether it runs RoCE rather than InfiniBand
 * @param lid its LID, 0 on RoCE
 * @param lmc how many low bits of the LID choose a path
 * @param mtu its active MTU, in payload bytes
 * @param gids the entries of its GID table that are in use
 */
public record Port(
    int number, boolean active, boolean ethernet, int lid, int lmc, int mtu, List<GidEntry> gids) {
  /** Copies the list. */
  public Port {
    gids = List.copyOf(gids);
  }

  /**
   * Returns the GID that most peers can reach: RoCEv2 before RoCEv1, and then IPv4, global IPv6 and
   * link-local, in that order.
   *
   * @throws VerbsException if the port has none
   */
  public GidEntry preferredGid() {
    return best(Comparator.comparing(GidEntry::scope));
  }

  /** Returns the GID at {@code index}, or throws {@link IllegalArgumentException}. */
  public GidEntry gid(int index) {
    for (GidEntry entry : gids) {
      if (entry.index() == index) {
        return entry;
      }
    }
    throw new IllegalArgumentException("port " + number + " has no GID " + index + ": " + gids);
  }

  /** Linux matches no MAD response that comes over IPv4 with its request, so IPv4 comes last. */
  GidEntry preferredGidForMads() {
    return best(
        Comparator.comparing((GidEntry entry) -> entry.gid().isIpv4())
            .thenComparing(GidEntry::scope));
  }

  /** Tells whether an address can name a port on this kind of fabric. */
  boolean canAddress(Address to) {
    return !ethernet || to.hasGid();
  }

  /** Returns the address of a queue pair that sends from {@code entry}. */
  Address address(GidEntry entry, int qp, int qkey) {
    return new Address()
        .lid(lid)
        .gid(entry.gid().high(), entry.gid().low())
        .gidIndex(entry.index())
        .qp(qp)
        .qkey(qkey);
  }

  /**
   * Returns the index of the GID to reach {@code to} from: the one it names if that can reach it,
   * or else {@code own} if that can, or else any that can.
   */
  int sourceIndex(Address to, GidEntry own) {
    GidEntry.Scope scope = GidEntry.Scope.of(to.gidHigh(), to.gidLow());
    GidEntry best = own;
    for (int i = 0; i < gids.size(); i++) {
      GidEntry entry = gids.get(i);
      if (entry.type() == own.type() && entry.scope() == scope) {
        if (entry.index() == to.gidIndex()) {
          return entry.index();
        }
        best = best.scope() == scope ? best : entry;
      }
    }
    return best.index();
  }

  /** Returns the index of the GID that a packet was sent to, or that of {@code own}. */
  int indexOf(long high, long low, GidEntry own) {
    for (int i = 0; i < gids.size(); i++) {
      GidEntry entry = gids.get(i);
      if (entry.type() == own.type() && entry.gid().high() == high && entry.gid().low() == low) {
        return entry.index();
      }
    }
    return own.index();
  }

  private GidEntry best(Comparator<GidEntry> byAddress) {
    String advice = "port " + number + " has no GID: give its network interface an IP address";
    return gids.stream()
        .min(
            Comparator.comparing((GidEntry entry) -> entry.type() != GidEntry.Type.ROCE_V2)
                .thenComparing(byAddress)
                .thenComparingInt(GidEntry::index))
        .orElseThrow(() -> new VerbsException(advice, 0));
  }
}
