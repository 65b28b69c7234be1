package io.restitch.rdma.transport;

/** The rule for path MTUs, which count payload bytes. */
final class PathMtu {
  static final int MIN = 256;
  static final int MAX = 4096;

  private PathMtu() {}

  static boolean isValid(long bytes) {
    return bytes >= MIN && bytes <= MAX && Long.bitCount(bytes) == 1;
  }

  static int require(int bytes) {
    if (!isValid(bytes)) {
      throw new IllegalArgumentException("mtu must be 256, 512, 1024, 2048 or 4096: " + bytes);
    }
    return bytes;
  }

  /** Returns how many PSNs a READ takes. A length past the 2^31 allowed counts as that. */
  static int packets(long length, int mtu) {
    return (int) Math.max(1, Math.ceilDiv(Math.min(length, 1L << 31), mtu));
  }
}
