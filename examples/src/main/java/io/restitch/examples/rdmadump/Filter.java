package io.restitch.examples.rdmadump;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.value.Gid;
import java.net.InetAddress;

/**
 * Chooses the flows that are shown. It is applied to what the trackers put out, never to what goes
 * in, so it cannot change what is reassembled. An option's values are alternatives, and every
 * option that was given must match.
 */
final class Filter {
  private static final String LID = "lid:";

  private final Host[] hosts;
  private final Host[] sources;
  private final Host[] destinations;
  private final int[] qps;

  /** Parses the options' values, or throws {@link IllegalArgumentException} with a sentence. */
  Filter(String[] hosts, String[] sources, String[] destinations, String[] qps) {
    this.hosts = parse(hosts);
    this.sources = parse(sources);
    this.destinations = parse(destinations);
    this.qps = new int[qps.length];
    for (int i = 0; i < qps.length; i++) {
      this.qps[i] = number(qps[i], 0, 0xFF_FFFF, "queue pair");
    }
  }

  boolean keepsAll() {
    return hosts.length + sources.length + destinations.length + qps.length == 0;
  }

  boolean keeps(Flow flow) {
    return keepsAll() || keeps(flow.source(), flow.destination(), flow.destQp());
  }

  boolean keeps(Host source, Host destination, int destQp) {
    boolean qpMatches = qps.length == 0;
    for (int qp : qps) {
      qpMatches |= qp == destQp;
    }
    return qpMatches
        && (allows(hosts, source) || allows(hosts, destination))
        && allows(sources, source)
        && allows(destinations, destination);
  }

  /** A host that has a LID and a GID goes by either. */
  private static boolean allows(Host[] wanted, Host host) {
    for (Host one : wanted) {
      if (one.lid() != 0
          ? one.lid() == host.lid()
          : one.high() == host.high() && one.low() == host.low()) {
        return true;
      }
    }
    return wanted.length == 0;
  }

  private static Host[] parse(String[] addresses) {
    var parsed = new Host[addresses.length];
    for (int i = 0; i < parsed.length; i++) {
      parsed[i] = parse(addresses[i]);
    }
    return parsed;
  }

  private static Host parse(String address) {
    if (address.startsWith(LID)) {
      return Host.ofLid(number(address.substring(LID.length()), 1, 0xFFFF, "LID"));
    }
    if (address.matches("(0x)?\\p{XDigit}+")) {
      return Host.ofLid(number(address, 1, 0xFFFF, "LID"));
    }
    try {
      Gid gid = Gid.of(InetAddress.ofLiteral(address));
      return Host.ipv6(gid.high(), gid.low());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "'" + address + "' is no address: write it as 192.0.2.1, fe80::1 or lid:4", e);
    }
  }

  // Not Integer.decode, which would read 017 as octal.
  private static int number(String text, int min, int max, String what) {
    long value = -1;
    if (text.matches("0[xX]\\p{XDigit}{1,15}")) {
      value = Long.parseLong(text.substring(2), 16);
    } else if (text.matches("\\d{1,15}")) {
      value = Long.parseLong(text);
    }
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "'" + text + "' is no " + what + ": use a number from " + min + " to " + max);
    }
    return (int) value;
  }
}
