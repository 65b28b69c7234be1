package io.restitch.rdma.value;

/** The codes of the five path MTUs: 1 is 256 bytes, and each next one doubles it, up to 4096. */
public final class PathMtu {
  private static final int UNIT = 128;
  private static final int MAX_CODE = 5;

  private PathMtu() {}

  /** Returns the bytes that a code stands for, or 0 if it stands for none. */
  public static int bytes(int code) {
    return code >= 1 && code <= MAX_CODE ? UNIT << code : 0;
  }

  /** Returns the code of an MTU, or throws {@link IllegalArgumentException} if it has none. */
  public static int code(int mtuBytes) {
    int code = Integer.numberOfTrailingZeros(mtuBytes / UNIT);
    if (mtuBytes == 0 || bytes(code) != mtuBytes) {
      throw new IllegalArgumentException(
          "mtuBytes must be 256, 512, 1024, 2048 or 4096: " + mtuBytes);
    }
    return code;
  }
}
