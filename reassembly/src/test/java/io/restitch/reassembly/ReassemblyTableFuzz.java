package io.restitch.reassembly;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Reads bytes as operations on an {@link AuditedTable}, sensible or not. */
public final class ReassemblyTableFuzz {
  private static final int OPERATION_BYTES = 3;

  private ReassemblyTableFuzz() {}

  /** Runs the settings in the first two bytes and the operations after them. */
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
    long[] next = {-30, -30};
    int orderliness = input.length < 2 ? 0 : Math.min(250, 2 * (input[1] & 0xFF));
    for (int at = 2; at + OPERATION_BYTES <= input.length; at += OPERATION_BYTES) {
      int kind = input[at] & 0xFF;
      int detail = input[at + 2] & 0xFF;
      int flow = kind % 8 == 7 ? 1 : 0;
      // Numbers count up through the wrap, or stray a few places from the count.
      int stray = input[at + 1] & 0xFF;
      long number = stray <= orderliness ? next[flow]++ : next[flow] + detail % 24 - 12;
      if (stray <= orderliness && detail % 8 != 0) {
        kind %= 200;
      }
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
