package io.restitch.rdma.capture;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/**
 * Makes and reads small captures. The resources are the first frames of {@code rc-send-wrap} and
 * {@code rc-any-interface} as editcap, mergecap and the compressors wrote them, and {@code
 * tshark.tsv} is what tshark reads there.
 */
final class Fixtures {
  private Fixtures() {}

  /** The frames read, each as time, wire length and bytes; and the fault's sentence, or "". */
  record Reading(List<String> frames, String fault) {}

  static byte[] resource(String name) throws IOException {
    try (InputStream in = Fixtures.class.getResourceAsStream(name)) {
      return in.readAllBytes();
    }
  }

  static Reading read(byte[] file) {
    return read(new ByteArrayInputStream(file));
  }

  static Reading read(InputStream in) {
    var frames = new ArrayList<String>();
    try (Capture capture = Capture.open(in)) {
      capture.forEachFrame(frame -> frames.add(row(frame)));
      return new Reading(frames, "");
    } catch (CaptureException e) {
      return new Reading(frames, e.getMessage());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String row(Frame frame) {
    byte[] bytes =
        frame.buffer().asSlice(frame.offset(), frame.capturedLength()).toArray(JAVA_BYTE);
    return row(frame.timeNs(), frame.wireLength(), bytes);
  }

  static String row(long timeNs, int wireLength, byte[] bytes) {
    return timeNs + " " + wireLength + " " + HexFormat.of().formatHex(bytes);
  }

  /** Returns a stream that gives at most {@code step} bytes a read and never has more at hand. */
  static InputStream trickle(byte[] bytes, int step) {
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read(byte[] into, int offset, int length) {
        return super.read(into, offset, Math.min(length, step));
      }

      @Override
      public synchronized int available() {
        return 0;
      }
    };
  }

  static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }

  static byte[] join(byte[]... parts) {
    var out = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      out.writeBytes(part);
    }
    return out.toByteArray();
  }

  static byte[] gzip(byte[] bytes) throws IOException {
    var out = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(out)) {
      gzip.write(bytes);
    }
    return out.toByteArray();
  }

  static byte[] pcap(LinkType link, byte[] frame, int capturedLength) throws IOException {
    var out = new ByteArrayOutputStream();
    try (var writer = PcapWriter.create(out, link)) {
      writer.write(1, MemorySegment.ofArray(frame), 0, capturedLength, frame.length);
    }
    return out.toByteArray();
  }

  /** Returns a copy with one little-endian word replaced. */
  static byte[] with(byte[] file, int at, int word) {
    byte[] copy = file.clone();
    ByteBuffer.wrap(copy).order(ByteOrder.LITTLE_ENDIAN).putInt(at, word);
    return copy;
  }

  /** Returns a big-endian pcapng block, with its body padded. */
  static byte[] block(int type, byte[] body) {
    int length = 12 + ((body.length + 3) & ~3);
    return ByteBuffer.allocate(length)
        .putInt(type)
        .putInt(length)
        .put(body)
        .putInt(length - 4, length)
        .array();
  }

  static byte[] section() {
    return block(0x0A0D0D0A, hex("1a2b3c4d 0001 0000 ffffffffffffffff"));
  }

  static byte[] ethernetInterface(String options) {
    return block(1, hex("0001 0000 00000000" + options));
  }

  static byte[] enhancedPacket(int interfaceId, long ticks, byte[] frame, int wireLength) {
    var body = ByteBuffer.allocate(20 + frame.length).putInt(interfaceId).putLong(ticks);
    return block(6, body.putInt(frame.length).putInt(wireLength).put(frame).array());
  }
}
