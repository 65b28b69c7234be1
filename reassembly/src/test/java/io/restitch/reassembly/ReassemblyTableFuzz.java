package io.restitch.reassembly;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Reads bytes as operations on an {@link AuditedTable}, sensible or not. */
public final class ReassemblyTableFuzz {
  private static final int OPERATION_BYTES = 3;

  private ReassemblyTableFuzz() {}

  /** Runs the settings in the first byte and the operations after it. */
  public static void fuzzerTestOneInput(byte[] input) {
    int bits = input.length == 0 ? 0 : input[0];
    var table =
        new AuditedTable(
            new AuditedTable.Settings(
                (bits & 1) != 0,
                (bits & 6) == 6,
                (bits & 24) == 24 ? 6 : 1000,
                (bits & 96) == 96 ? 24 : 10_000,
                (bits & 130) == 130 ? 12 : 10_000));
    for (int at = 1; at + OPERATION_BYTES <= input.length; at += OPERATION_BYTES) {
      int kind = input[at] & 0xFF;
      int detail = input[at + 2] & 0xFF;
      long flow = kind % 8 == 7 ? 1 : 0;
      // Numbers drift upward through the wrap, each within a few places of the drift.
      long number = at / 8 - 30L + (input[at + 1] & 15);
      if (kind < 232) {
        var bytes = new byte[kind < 200 ? 4 : detail % 7];
        Arrays.fill(bytes, (byte) (number + (detail > 250 ? 1 : 0)));
        table.offer(flow, number, position(number, kind < 220 ? bits : detail), bytes);
      } else if (kind < 238) {
        table.skip(flow, number, 1 + detail % 5);
      } else if (kind < 255) {
        table.pass(detail % AuditedTable.MAX_AGE_NS / (kind < 250 ? 8 : 1));
      } else {
        table.reset(flow);
      }
    }
    table.close();
  }

  /** Returns random operations under each kind of setting. */
  public static List<byte[]> seeds() {
    return IntStream.range(0, 32).mapToObj(seed -> random(seed, 600)).toList();
  }

  static byte[] random(long seed, int length) {
    var input = new byte[length];
    new SplittableRandom(seed).nextBytes(input);
    return input;
  }

  /** Cuts the numbers into messages of several lengths, in a way that {@code salt} chooses. */
  private static Position position(long number, int salt) {
    return Position.of(isBoundary(number, salt), isBoundary(number + 1, salt));
  }

  private static boolean isBoundary(long number, int salt) {
    return new SplittableRandom(number * 256 + salt).nextInt(4) == 0;
  }
}
