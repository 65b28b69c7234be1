package io.restitch.rdma.ipoib;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.restitch.rdma.capture.Capture;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;

/** A slow and obvious maker of Ethernet frames of TCP, whose fields tests set directly. */
final class Tcp {
  static final int ACK = 0x10;

  String link = "020000000001 020000000002";
  boolean ipv6;
  int tos;
  int id = 100;
  int fragment = 0x4000;
  int ttl = 64;
  int protocol = 6;

  /** IPv4 options, or IPv6 extension headers that {@link #protocol} names the first of. */
  String ipOptions = "";

  /** The address in the pseudo-header, if a source route makes it differ from the header's. */
  String finalDestination = "";

  int port = 40_000;
  int sequence = -3000;
  int ack = 7;
  int flags = ACK;
  int window = 512;
  String tcpOptions = "";

  byte[] frame(int payloadLength) {
    return frame(data(payloadLength));
  }

  byte[] frame(byte[] payload) {
    byte[] options = hex(tcpOptions);
    ByteBuffer tcp = ByteBuffer.allocate(20 + options.length + payload.length);
    tcp.putShort((short) port).putShort((short) 80).putInt(sequence).putInt(ack);
    tcp.putShort((short) ((5 + options.length / 4) << 12 | flags)).putShort((short) window);
    tcp.putInt(0).put(options).put(payload);
    String source = ipv6 ? "20010db8 00000000 00000000 00000001" : "c0000201";
    String destination = ipv6 ? "20010db8 00000000 00000000 00000002" : "c0000202";
    String last = finalDestination.isEmpty() ? destination : finalDestination;
    byte[] pseudo = hex(source + last + "%08x 0006".formatted(tcp.capacity()));
    tcp.putShort(16, checksum(pseudo, tcp.array()));

    byte[] extra = hex(ipOptions);
    ByteBuffer ip = ByteBuffer.allocate((ipv6 ? 40 : 20) + extra.length);
    if (ipv6) {
      ip.putInt(6 << 28 | tos << 20).putShort((short) (extra.length + tcp.capacity()));
      ip.put((byte) protocol).put((byte) ttl).put(hex(source + destination)).put(extra);
    } else {
      ip.put((byte) (0x40 | ip.capacity() / 4)).put((byte) tos);
      ip.putShort((short) (ip.capacity() + tcp.capacity())).putShort((short) id);
      ip.putShort((short) fragment).put((byte) ttl).put((byte) protocol).putShort((short) 0);
      ip.put(hex(source + destination)).put(extra).putShort(10, checksum(ip.array()));
    }
    byte[] ethernet = hex(link + (ipv6 ? "86dd" : "0800"));
    ByteBuffer frame = ByteBuffer.allocate(ethernet.length + ip.capacity() + tcp.capacity());
    return frame.put(ethernet).put(ip.array()).put(tcp.array()).array();
  }

  /** Returns a frame, and moves on to where the connection's next one starts. */
  byte[] next(int payloadLength) {
    byte[] frame = frame(payloadLength);
    sequence += payloadLength;
    id++;
    return frame;
  }

  /** Returns a frame of untagged Ethernet with an IPoIB header in place of its own. */
  static byte[] asIpoib(byte[] frame) {
    ByteBuffer out = ByteBuffer.allocate(frame.length - 10);
    return out.put(frame, 12, 2).putShort((short) 0).put(frame, 14, frame.length - 14).array();
  }

  static byte[] data(int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(length).nextBytes(bytes);
    return bytes;
  }

  static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }

  static byte[] bytes(MemorySegment buffer, long offset, int length) {
    return buffer.asSlice(offset, length).toArray(JAVA_BYTE);
  }

  static List<byte[]> recorded(String name) throws IOException {
    var frames = new ArrayList<byte[]>();
    try (Capture capture = Capture.open(Samples.recorded(name))) {
      capture.forEachFrame(f -> frames.add(bytes(f.buffer(), f.offset(), f.capturedLength())));
    }
    return frames;
  }

  static Verdict wrap(LargeSend send, byte[] frame, int mss) {
    return send.wrap(MemorySegment.ofArray(frame), 0, frame.length, mss);
  }

  static List<byte[]> cut(LargeSend send, TcpSegmenter segmenter) {
    var segments = new ArrayList<byte[]>();
    for (segmenter.wrap(send); segmenter.next(); ) {
      var target = MemorySegment.ofArray(new byte[3 + segmenter.length()]);
      segments.add(bytes(target, 3, segmenter.writeTo(target, 3)));
    }
    return segments;
  }

  private static short checksum(byte[]... parts) {
    int sum = 0;
    for (byte[] part : parts) {
      for (int i = 0; i < part.length; i++) {
        sum += (part[i] & 0xFF) << (i % 2 == 0 ? 8 : 0);
        sum = (sum & 0xFFFF) + (sum >>> 16);
      }
    }
    return (short) ~sum;
  }
}
