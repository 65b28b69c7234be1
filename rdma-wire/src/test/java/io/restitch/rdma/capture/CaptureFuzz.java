package io.restitch.rdma.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.transport.Packet;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Any bytes give frames within their bounds and then an end or a sentence, however they arrive. */
public final class CaptureFuzz {
  private CaptureFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    assertThat(digest(Fixtures.trickle(input, 7)))
        .isEqualTo(digest(new ByteArrayInputStream(input)));
  }

  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (String name : List.of("cut.pcap", "modified.pcap", "sections.pcapng", "cut.pcap.gz")) {
      seeds.add(Fixtures.resource(name));
    }
    for (LinkLayersTest.Wrapped wrapped : LinkLayersTest.wrapped()) {
      byte[] frame = Fixtures.hex(wrapped.frame());
      seeds.add(Fixtures.pcap(wrapped.link(), frame, frame.length));
    }
    return seeds;
  }

  private static long digest(InputStream in) {
    long digest = 0;
    var packet = new Packet();
    try (Capture capture = Capture.open(in)) {
      Frame frame = capture.frame();
      while (capture.next()) {
        long start = frame.networkOffset() - frame.offset();
        int captured = frame.networkCapturedLength();
        if (start < 0
            || captured < 0
            || start + captured > frame.capturedLength()
            || captured > frame.networkWireLength()
            || frame.offset() + frame.capturedLength() > frame.buffer().byteSize()) {
          throw new AssertionError("out of bounds: " + frame);
        }
        digest =
            31 * digest
                + frame.timeNs()
                + frame.toString().hashCode()
                + frame.decode(packet).hashCode();
      }
      return digest;
    } catch (CaptureException e) {
      assertThat(e.getMessage()).startsWith("The ").endsWith(".").doesNotContain("\n");
      return ~digest;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
