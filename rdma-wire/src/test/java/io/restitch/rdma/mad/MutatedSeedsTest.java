package io.restitch.rdma.mad;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class MutatedSeedsTest {
  private static void mutate(List<byte[]> seeds, int rounds, Consumer<byte[]> target) {
    var random = new Random(1);
    for (int round = 0; round < rounds; round++) {
      byte[] input = seeds.get(round % seeds.size()).clone();
      for (int changes = random.nextInt(input.length / 16); changes > 0; changes--) {
        input[random.nextInt(input.length)] ^= (byte) (1 << random.nextInt(8));
      }
      target.accept(
          random.nextBoolean() ? input : Arrays.copyOf(input, random.nextInt(input.length)));
    }
  }

  @Test
  void viewsKeepTheirInvariants() throws IOException {
    mutate(MadFuzz.seeds(), 2000, MadFuzz::fuzzerTestOneInput);
  }

  @Test
  void theAgentAndTheTrackerKeepTheirInvariants() throws IOException {
    mutate(RmppFuzz.seeds(), 300, RmppFuzz::fuzzerTestOneInput);
  }
}
