package io.restitch.examples.rdmadump;

import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** How constants and counts are spelled in the output. */
final class Words {
  private static final Map<Enum<?>, String> SPELLED = new ConcurrentHashMap<>();

  private Words() {}

  /** Spells {@code BYTE_LIMIT} as {@code byte-limit}. */
  static String of(Enum<?> constant) {
    return SPELLED.computeIfAbsent(
        constant, key -> key.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  /** Prints an unsigned value as {@code 0x1f}, without garbage. */
  static StringBuilder appendHex(StringBuilder out, long value) {
    out.append("0x");
    for (int shift = (63 - Long.numberOfLeadingZeros(value | 1)) & ~3; shift >= 0; shift -= 4) {
      out.append(HexFormat.of().toLowHexDigit((int) (value >>> shift)));
    }
    return out;
  }

  /** Returns {@code 1 packet} or {@code 2 packets}. */
  static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
