package io.restitch.rdma.ipoib;

import static io.restitch.rdma.ipoib.Scratch.i32;
import static io.restitch.rdma.ipoib.Scratch.i64;

import java.util.concurrent.ThreadLocalRandom;
import org.agrona.collections.Hashing;

/** One direction of a TCP connection, as a reusable map key with a seeded hash. */
final class Connection {
  private static final long SEED = ThreadLocalRandom.current().nextLong();

  private long sourceHigh;
  private long sourceLow;
  private long destinationHigh;
  private long destinationLow;
  private long portsAndVersion;

  void read(TcpHeaders headers) {
    byte[] bytes = headers.bytes;
    int ip = headers.ipAt;
    boolean ipv6 = headers.ipv6;
    sourceHigh = i64(bytes, ip + (ipv6 ? 8 : 12)); // In IPv4, both addresses.
    sourceLow = ipv6 ? i64(bytes, ip + 16) : 0;
    destinationHigh = ipv6 ? i64(bytes, ip + 24) : 0;
    destinationLow = ipv6 ? i64(bytes, ip + 32) : 0;
    portsAndVersion = (long) i32(bytes, headers.tcpAt) << 1 | (ipv6 ? 1 : 0);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Connection that
        && portsAndVersion == that.portsAndVersion
        && sourceHigh == that.sourceHigh
        && sourceLow == that.sourceLow
        && destinationHigh == that.destinationHigh
        && destinationLow == that.destinationLow;
  }

  @Override
  public int hashCode() {
    long hash = mix(mix(SEED, sourceHigh), sourceLow);
    return Hashing.hash(mix(mix(mix(hash, destinationHigh), destinationLow), portsAndVersion));
  }

  private static long mix(long hash, long word) {
    long product = (hash ^ word) * 0x9E37_79B9_7F4A_7C15L;
    return product ^ Math.multiplyHigh(hash ^ word, 0x9E37_79B9_7F4A_7C15L);
  }
}
