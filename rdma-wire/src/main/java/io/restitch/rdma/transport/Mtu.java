package io.restitch.rdma.transport;

import io.restitch.rdma.value.PathMtu;

/** What the path MTU, in payload bytes, means for packets. */
final class Mtu {
  static final int MIN = 256;
  static final int MAX = 4096;

  private Mtu() {}

  static boolean isValid(long bytes) {
    return bytes >= MIN && bytes <= MAX && Long.bitCount(bytes) == 1;
  }

  static int require(int bytes) {
    return PathMtu.bytes(PathMtu.code(bytes));
  }

  /** Returns how many PSNs a READ takes. A length past the 2^31 allowed counts as that. */
  static int packets(long length, int mtu) {
    long beforeLast = Math.clamp(length - 1, 0, Integer.MAX_VALUE);
    return 1 + ((int) beforeLast >> Integer.numberOfTrailingZeros(mtu));
  }
}
