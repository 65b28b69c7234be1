package io.restitch.examples.rdmadump;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.capture.Frame;
import io.restitch.rdma.capture.LinkType;
import io.restitch.rdma.capture.PcapWriter;
import io.restitch.testing.Samples;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;

/** Changed copies of the recorded Ethernet captures. */
final class Edits {
  /** Returns a frame's new bytes, or null to lose it. Fewer bytes stand for a cut. */
  interface Edit {
    byte[] apply(long number, byte[] frame);
  }

  private Edits() {}

  static byte[] bytes(String capture) throws IOException {
    return Files.readAllBytes(Samples.recorded(capture));
  }

  static byte[] edited(String capture, Edit edit) throws IOException {
    var out = new ByteArrayOutputStream();
    try (Capture in = Capture.open(Samples.recorded(capture));
        PcapWriter pcap = PcapWriter.create(out, LinkType.ETHERNET)) {
      while (in.next()) {
        Frame frame = in.frame();
        MemorySegment original = frame.buffer().asSlice(frame.offset(), frame.capturedLength());
        byte[] bytes = edit.apply(frame.number(), original.toArray(ValueLayout.JAVA_BYTE));
        if (bytes != null) {
          int wireLength = Math.max(bytes.length, frame.wireLength());
          pcap.write(frame.timeNs(), MemorySegment.ofArray(bytes), 0, bytes.length, wireLength);
        }
      }
    }
    return out.toByteArray();
  }

  static byte[] snapped(String capture, int snapLength) throws IOException {
    return edited(capture, (_, frame) -> Arrays.copyOf(frame, Math.min(frame.length, snapLength)));
  }

  static byte[] vlanTagged(String capture) throws IOException {
    return edited(
        capture,
        (_, frame) ->
            ByteBuffer.allocate(frame.length + 4)
                .put(frame, 0, 12)
                .putInt(0x8100_6005)
                .put(frame, 12, frame.length - 12)
                .array());
  }

  static byte[] gzipped(byte[] bytes) throws IOException {
    var out = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(out)) {
      gzip.write(bytes);
    }
    return out.toByteArray();
  }
}
