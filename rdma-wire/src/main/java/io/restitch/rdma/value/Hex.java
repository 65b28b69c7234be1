package io.restitch.rdma.value;

import java.util.HexFormat;

/** Prints keys and addresses in hex, without garbage. */
public final class Hex {
  private Hex() {}

  /** Prints an unsigned value as {@code 0x1f}, and returns {@code out}. */
  public static StringBuilder append(StringBuilder out, long value) {
    return appendDigits(out.append("0x"), value);
  }

  static StringBuilder appendDigits(StringBuilder out, long value) {
    for (int shift = (63 - Long.numberOfLeadingZeros(value | 1)) & ~3; shift >= 0; shift -= 4) {
      out.append(HexFormat.of().toLowHexDigit((int) (value >>> shift)));
    }
    return out;
  }
}
