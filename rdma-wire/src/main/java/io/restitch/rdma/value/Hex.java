package io.restitch.rdma.value;

import java.util.HexFormat;

/** Prints keys and addresses in hex, without garbage. */
public final class Hex {
  private Hex() {}

  /** Prints an unsigned value as {@code 0x1f}, and returns {@code out}. */
  public static StringBuilder append(StringBuilder out, long value) {
    return append(out, value, 1);
  }

  /** Prints an unsigned value with leading zeros, as {@code 0x001f}, and returns {@code out}. */
  public static StringBuilder append(StringBuilder out, long value, int minDigits) {
    int zeros = minDigits - (Long.SIZE + 3 - Long.numberOfLeadingZeros(value | 1)) / 4;
    return appendDigits(out.append("0x").repeat('0', Math.max(0, zeros)), value);
  }

  static StringBuilder appendDigits(StringBuilder out, long value) {
    for (int shift = (63 - Long.numberOfLeadingZeros(value | 1)) & ~3; shift >= 0; shift -= 4) {
      out.append(HexFormat.of().toLowHexDigit((int) (value >>> shift)));
    }
    return out;
  }
}
