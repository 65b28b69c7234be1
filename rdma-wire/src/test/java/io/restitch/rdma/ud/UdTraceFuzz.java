package io.restitch.rdma.ud;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Traces any bytes, whole and cut, in a buffer that ends where they do. */
public final class UdTraceFuzz {
  private UdTraceFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    for (int cut : new int[] {0, 1, 4096, Integer.MAX_VALUE - input.length}) {
      var trace = new UdTrace().rawNeth(true).assume2015(input.length % 8 == 4 && input[1] < 0);
      var line = new StringBuilder();
      trace.appendTo(line, Packets.segment(input), 0, input.length, input.length + cut);
      assertThat(line).matches("[ -~]{1,320}");
    }
  }

  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<>(CapturesTest.payloads("ucx-ud-1.22-lossy").subList(0, 20));
    seeds.add(Packets.creq(1, 2));
    seeds.add(Packets.put(1, 2, 3, new byte[4]));
    return seeds;
  }
}
