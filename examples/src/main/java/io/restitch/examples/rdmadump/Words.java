package io.restitch.examples.rdmadump;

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

  /** Returns {@code 1 packet} or {@code 2 packets}. */
  static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
