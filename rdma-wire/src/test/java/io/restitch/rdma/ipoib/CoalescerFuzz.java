package io.restitch.rdma.ipoib;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Whatever is offered comes out, and cutting the merged units gives their segments back. The input
 * is frames, each after a 16-bit length whose top bit asks for its checksums to be made right.
 */
public final class CoalescerFuzz {
  private CoalescerFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    var frames = new ArrayList<byte[]>();
    ByteBuffer in = ByteBuffer.wrap(input);
    while (in.remaining() >= 2) {
      short length = in.getShort();
      byte[] frame = new byte[Math.min(length & 0x7FFF, in.remaining())];
      in.get(frame);
      frames.add(length < 0 ? finished(frame) : frame);
    }
    check(frames);
  }

  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (String name : List.of("lso-ipv4-segments", "lso-ipv6-segments")) {
      ByteBuffer seed = ByteBuffer.allocate(8192);
      for (byte[] frame : Tcp.recorded(name).subList(0, 4)) {
        seed.putShort((short) (0x8000 | frame.length)).put(frame);
      }
      seeds.add(Arrays.copyOf(seed.array(), seed.position()));
    }
    var tcp = new Tcp();
    ByteBuffer small = ByteBuffer.allocate(8 * 59);
    for (int i = 0; i < 8; i++) {
      tcp.port = i / 3;
      small.putShort((short) (0x8000 | 57)).put(tcp.next(3));
    }
    seeds.add(small.array());
    return seeds;
  }

  static void check(List<byte[]> frames) {
    var send = LargeSendFuzz.permissive();
    var out = new ArrayList<byte[]>();
    Coalescer.Handler handler =
        unit -> {
          byte[] frame = Tcp.bytes(unit.buffer(), unit.offset(), unit.length());
          if (unit.segmentCount() == 1) {
            out.add(frame);
          } else {
            assertThat(frame).isEqualTo(finished(frame));
            assertThat(Tcp.wrap(send, frame, unit.mss())).isEqualTo(Verdict.OK);
            out.addAll(Tcp.cut(send, new TcpSegmenter(Framing.ETHERNET, unit.idRule())));
          }
        };
    try (var coalescer =
        Coalescer.builder(Framing.ETHERNET, handler)
            .maxFlows(2)
            .maxUnitBytes(4000)
            .maxHoldNs(20)
            .build()) {
      for (int i = 0; i < frames.size(); i++) {
        coalescer.offer(MemorySegment.ofArray(frames.get(i)), 0, frames.get(i).length, i);
        assertThat(coalescer.heldFlows()).isLessThanOrEqualTo(2);
      }
    }
    assertThat(canonical(out)).isEqualTo(canonical(frames));
  }

  /** Leaves out what merging may change: trailers, an unused urgent pointer, and order of flows. */
  private static List<ByteBuffer> canonical(List<byte[]> frames) {
    return frames.stream()
        .map(CoalescerFuzz::withoutUrgentPointer)
        .map(CoalescerFuzz::finished)
        .map(ByteBuffer::wrap)
        .sorted()
        .toList();
  }

  private static byte[] withoutUrgentPointer(byte[] frame) {
    var send = LargeSendFuzz.permissive();
    if (Tcp.wrap(send, frame, 0xFFFF) != Verdict.OK) {
      return frame;
    }
    int tcpAt = send.payloadOffset() - send.templateLength() + send.tcpOffset();
    return ByteBuffer.wrap(frame.clone()).putShort(tcpAt + 18, (short) 0).array();
  }

  private static byte[] finished(byte[] frame) {
    var send = LargeSendFuzz.permissive();
    return Tcp.wrap(send, frame, 0xFFFF) == Verdict.OK
        ? Tcp.cut(send, new TcpSegmenter(Framing.ETHERNET)).getFirst()
        : frame;
  }
}
