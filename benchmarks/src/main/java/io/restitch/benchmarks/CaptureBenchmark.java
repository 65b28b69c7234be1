package io.restitch.benchmarks;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.capture.Frame;
import io.restitch.rdma.capture.LinkType;
import io.restitch.rdma.capture.PcapWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Opening a cached file and reading every frame down to its network layer, beside only reading (and
 * inflating) its bytes. One frame in four is the size of an ACK, and the rest carry 1024 bytes.
 */
@State(Scope.Thread)
public class CaptureBenchmark {
  private static final int FRAMES = 32_768;
  private static final int DATA_BYTES = 1082;
  private static final int ACK_BYTES = 62;
  private static final int READ_BYTES = 256 * 1024;

  @Param({"pcap", "pcapng", "gzip"})
  public String format = "";

  private final ByteBuffer direct = ByteBuffer.allocateDirect(READ_BYTES);
  private final byte[] array = new byte[READ_BYTES];
  private Path file = Path.of("");

  @Setup
  public void writeFile() throws IOException {
    file = Files.createTempFile("restitch", "." + format);
    try (OutputStream out = Files.newOutputStream(file)) {
      switch (format) {
        case "pcap" -> writePcap(out);
        case "pcapng" -> writePcapng(out);
        default -> writePcap(new GZIPOutputStream(out));
      }
    }
    long frameBytes = FRAMES / 4 * (3L * DATA_BYTES + ACK_BYTES);
    if (frames() != frameBytes - 14L * FRAMES || bareRead() < frameBytes) {
      throw new IllegalStateException("bytes are missing");
    }
  }

  @TearDown
  public void deleteFile() throws IOException {
    Files.delete(file);
  }

  @Benchmark
  @OperationsPerInvocation(FRAMES)
  @Versus(peers = "bareRead")
  public long frames() throws IOException {
    long bytes = 0;
    try (Capture capture = Capture.open(file)) {
      Frame frame = capture.frame();
      while (capture.next()) {
        bytes += frame.etherType() == Frame.IPV4 ? frame.networkCapturedLength() : 0;
      }
    }
    return bytes;
  }

  @Benchmark
  @OperationsPerInvocation(FRAMES)
  public long bareRead() throws IOException {
    long bytes = 0;
    if (format.equals("gzip")) {
      try (InputStream in = new GZIPInputStream(Files.newInputStream(file), 64 * 1024)) {
        for (int count = 0; count >= 0; count = in.read(array)) {
          bytes += count;
        }
      }
      return bytes;
    }
    try (FileChannel channel = FileChannel.open(file)) {
      for (int count = 0; count >= 0; count = channel.read(direct.clear())) {
        bytes += count;
      }
    }
    return bytes;
  }

  private static void writePcap(OutputStream out) throws IOException {
    var random = new SplittableRandom(1);
    try (var writer = PcapWriter.create(out, LinkType.ETHERNET)) {
      for (int i = 0; i < FRAMES; i++) {
        byte[] frame = frame(i, random);
        writer.write(1000L * i, MemorySegment.ofArray(frame), 0, frame.length);
      }
    }
  }

  private static void writePcapng(OutputStream out) throws IOException {
    var random = new SplittableRandom(1);
    ByteBuffer bytes = ByteBuffer.allocate(FRAMES * (DATA_BYTES + 36));
    bytes.order(ByteOrder.LITTLE_ENDIAN);
    bytes.putInt(0x0A0D0D0A).putInt(28).putInt(0x1A2B3C4D).putInt(1).putLong(-1).putInt(28);
    bytes.putInt(1).putInt(20).putInt(LinkType.ETHERNET.code()).putInt(0).putInt(20);
    for (int i = 0; i < FRAMES; i++) {
      byte[] frame = frame(i, random);
      int pad = -frame.length & 3;
      int length = 32 + frame.length + pad;
      bytes.putInt(6).putInt(length).putLong(0).putInt(i).putInt(frame.length).putInt(frame.length);
      bytes.put(frame).put(new byte[pad]).putInt(length);
    }
    out.write(bytes.array(), 0, bytes.position());
  }

  /** An Ethernet frame of IPv4 and UDP, with letters that deflate to about half. */
  private static byte[] frame(int index, SplittableRandom random) {
    byte[] frame = new byte[index % 4 == 3 ? ACK_BYTES : DATA_BYTES];
    for (int i = 42; i < frame.length; i++) {
      frame[i] = (byte) ('a' + random.nextInt(16));
    }
    ByteBuffer.wrap(frame).putInt(12, 0x0800_4500).put(23, (byte) 17);
    return frame;
  }
}
