package io.restitch.rdma.ud;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Tracks any payloads. Each follows a byte with its direction and, in seven bits, its length. */
public final class UdTrackerFuzz {
  private UdTrackerFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    var tap = new Tap(4);
    for (var packets = ByteBuffer.wrap(input); packets.hasRemaining(); ) {
      byte head = packets.get();
      byte[] packet = new byte[Math.min(head & 0x7F, packets.remaining())];
      packets.get(packet);
      int before = tap.psns.size();
      for (int copy = 0; copy < 2; copy++) {
        if (head < 0) {
          tap.back(packet);
        } else {
          tap.out(packet);
        }
      }
      assertThat(tap.psns).hasSizeLessThanOrEqualTo(before + 1);
    }
    tap.tracker.finish();
    assertThat(tap.tracker.counters().messages()).isEqualTo(tap.psns.size());
    assertThat(tap.tracker.counters().gaps())
        .isEqualTo(tap.events.stream().filter(event -> !event.endsWith("restart")).count());
  }

  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (String name : List.of("ucx-ud-1.22-lossy", "ucx-ud-1.13")) {
      var seed = new ByteArrayOutputStream();
      for (byte[] packet : CapturesTest.payloads(name).subList(0, 40)) {
        int length = packet.length > 0x7F ? 12 : packet.length;
        seed.write(length == 12 ? length : length | 0x80);
        seed.write(packet, 0, length);
      }
      seeds.add(seed.toByteArray());
    }
    return seeds;
  }
}
