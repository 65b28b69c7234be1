package io.restitch.rdma.ipoib;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.reassembly.BufferChain;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A frame is refused, or cut into valid segments that hold its payload. The input is a byte for the
 * MSS, a byte for where the frame is split, and the frame.
 */
public final class LargeSendFuzz {
  private LargeSendFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    if (input.length < 2) {
      return;
    }
    MemorySegment frame = MemorySegment.ofArray(input).asSlice(2).asReadOnly();
    int length = input.length - 2;
    int split = Math.min(input[1] & 0xFF, length);
    LargeSend send = permissive();
    var chain = new BufferChain().add(frame, 0, split).add(frame, split, length - split);
    if (send.wrap(chain, 7 * input[0]) != Verdict.OK) {
      return;
    }
    var payload = new ByteArrayOutputStream();
    Coalescer.Handler handler =
        unit ->
            payload.writeBytes(
                Tcp.bytes(unit.buffer(), unit.payloadOffset(), unit.payloadLength()));
    try (var coalescer = Coalescer.create(Framing.IPOIB, handler)) {
      for (byte[] segment : Tcp.cut(send, new TcpSegmenter(Framing.IPOIB))) {
        coalescer.offer(MemorySegment.ofArray(segment), 0, segment.length, 0);
      }
      assertThat(coalescer.count(EndReason.BAD_CHECKSUM)).isZero();
    }
    assertThat(payload.toByteArray())
        .isEqualTo(Tcp.bytes(frame, send.payloadOffset(), send.payloadLength()));
  }

  public static List<byte[]> seeds() throws IOException {
    var tcp = new Tcp();
    tcp.ipOptions = "01 830b04 0a000001 0a000002";
    var frames = new ArrayList<>(List.of(tcp.frame(90), Tcp.recorded("lso-ipv4-large").get(2)));
    tcp.ipv6 = true;
    tcp.protocol = 0;
    tcp.ipOptions = "2b00 0104 00000000 0602 0201 00000000" + "fd".repeat(16);
    frames.addAll(List.of(tcp.frame(90), Tcp.recorded("lso-ipv6-large").get(4)));
    return frames.stream()
        .map(
            frame ->
                ByteBuffer.allocate(2 + frame.length).putShort((short) 0x0922).put(frame).array())
        .toList();
  }

  static LargeSend permissive() {
    return LargeSend.builder().maxHeaderBytes(4000).maxPayloadBytes(1 << 20).minSegments(1).build();
  }
}
