package io.restitch.rdma.rpc;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Runs the fuzz targets, which check their own invariants, on seeds with random bytes changed. */
class RpcFuzzTest {
  private static final int ROUNDS = Integer.getInteger("restitch.fuzzRounds", 400);
  private static final int[] BYTES = {0, 1, 2, 4, 0x7F, 0x80, 0xFF};

  @Test
  void headersSurviveDamage() throws IOException {
    mutate(RpcHeaderFuzz.seeds(), 3, RpcHeaderFuzz::fuzzerTestOneInput);
  }

  @Test
  void theTrackerSurvivesDamage() throws IOException {
    mutate(RpcTrackerFuzz.seeds(), 60, RpcTrackerFuzz::fuzzerTestOneInput);
  }

  private static void mutate(List<byte[]> seeds, int maxChanges, Consumer<byte[]> target) {
    var random = new Random(8166);
    for (int round = 0; round < ROUNDS; round++) {
      byte[] input = seeds.get(round % seeds.size()).clone();
      for (int left = random.nextInt(maxChanges + 1); left > 0; left--) {
        input[random.nextInt(input.length)] = (byte) BYTES[random.nextInt(BYTES.length)];
      }
      target.accept(input);
    }
  }
}
