package io.restitch.rdma.value;

/**
 * The five path MTUs, in payload bytes, and their codes: 1 is 256, and each next one doubles it.
 */
public final class PathMtu {
  /** The least path MTU. */
  public static final int MIN = 256;

  /** The greatest path MTU. */
  public static final int MAX = 4096;

  private static final int UNIT = MIN / 2;
  private static final int MAX_CODE = 5;

  private PathMtu() {}

  /** Tells whether so many bytes are a path MTU. */
  public static boolean isValid(long bytes) {
    return bytes >= MIN && bytes <= MAX && (bytes & (bytes - 1)) == 0;
  }

  /** Returns {@code mtuBytes}, or throws {@link IllegalArgumentException} if it is no path MTU. */
  public static int require(int mtuBytes) {
    if (!isValid(mtuBytes)) {
      throw new IllegalArgumentException(
          "mtuBytes must be 256, 512, 1024, 2048 or 4096: " + mtuBytes);
    }
    return mtuBytes;
  }

  /** Returns the bytes that a code stands for, or 0 if it stands for none. */
  public static int bytes(int code) {
    return code >= 1 && code <= MAX_CODE ? UNIT << code : 0;
  }

  /** Returns the code of an MTU, or throws {@link IllegalArgumentException} if it has none. */
  public static int code(int mtuBytes) {
    return Integer.numberOfTrailingZeros(require(mtuBytes) / UNIT);
  }

  /** Returns how many packets a message takes. A length past the 2^31 allowed counts as that. */
  public static int packets(long length, int mtuBytes) {
    long beforeLast = Math.clamp(length - 1, 0, Integer.MAX_VALUE);
    return 1 + ((int) beforeLast >> Integer.numberOfTrailingZeros(mtuBytes));
  }
}
