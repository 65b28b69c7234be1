package io.restitch.benchmarks;

import io.restitch.rdma.capture.LinkType;
import io.restitch.rdma.capture.PcapWriter;
import io.restitch.rdma.transport.Aeth;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.sequencing.FaultSchedule;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * Writes RoCEv2 captures of any size for timing {@code rdmadump}, the same bytes on every run.
 *
 * <p>Each connection is two flows. Its ends take turns at a SEND, a WRITE or a READ of random
 * length, which the other end answers, and the packets of 32 connections are interleaved.
 */
public final class CaptureGenerator {
  private static final int INTERLEAVED = 32;
  private static final int FILE_HEADER_BYTES = 24;
  private static final int RECORD_HEADER_BYTES = 16;
  private static final long START_NS = 1_800_000_000L * 1_000_000_000;
  private static final int RKEY = 0x1234;

  /** What the traffic looks like. The path MTU is always 1024. */
  public enum Shape {
    /** 64 flows with messages of up to 32 KiB. */
    BULK(32, 32 * 1024, 0),
    /** As {@link #BULK}, with nothing but SENDs and their ACKs. */
    SENDS(32, 32 * 1024, 0),
    /** 64 flows with messages of up to 16 bytes. */
    TINY(32, 16, 0),
    /** As {@link #BULK}, with a tenth of the packets lost, reordered or sent again after a NAK. */
    LOSSY(32, 32 * 1024, 0.1),
    /** 100,000 flows with messages of up to 4 KiB, once the file has 130 MB. */
    FLOWS(50_000, 4 * 1024, 0);

    private final int connections;
    private final int maxMessageBytes;
    private final double faultRate;

    Shape(int connections, int maxMessageBytes, double faultRate) {
      this.connections = connections;
      this.maxMessageBytes = maxMessageBytes;
      this.faultRate = faultRate;
    }
  }

  /**
   * What a file holds.
   *
   * @param frames its frames, each of which is a RoCE packet
   * @param messages its whole messages, or 0 for a lossy file, in which their number is not known
   */
  public record Contents(long frames, long messages) {}

  private final Shape shape;
  private final SplittableRandom random = new SplittableRandom(1);
  private final MemorySegment data;
  private final int[] nextPsns;
  private long messages;

  private CaptureGenerator(Shape shape) {
    this.shape = shape;
    var bytes = new byte[2 * shape.maxMessageBytes];
    random.nextBytes(bytes);
    data = MemorySegment.ofArray(bytes);
    nextPsns = random.ints(2L * shape.connections, 0, 1 << 24).toArray();
  }

  /** Writes a file: the arguments are its shape, its size in megabytes and its path. */
  public static void main(String[] args) throws IOException {
    if (args.length != 3) {
      System.err.println("usage: CaptureGenerator bulk|sends|tiny|lossy|flows MEGABYTES FILE");
      System.exit(2);
    }
    Shape shape = Shape.valueOf(args[0].toUpperCase(Locale.ROOT));
    System.out.println(write(shape, (long) (Double.parseDouble(args[1]) * 1e6), Path.of(args[2])));
  }

  /** Creates or replaces a pcap file, which ends with the first exchange past {@code bytes}. */
  public static Contents write(Shape shape, long bytes, Path file) throws IOException {
    try (PcapWriter pcap = PcapWriter.create(file, LinkType.ETHERNET)) {
      return new CaptureGenerator(shape).fill(pcap, bytes);
    }
  }

  private Contents fill(PcapWriter pcap, long bytes) throws IOException {
    double rate = shape.faultRate;
    FaultSchedule faults = FaultSchedule.builder(2).loss(rate).reordering(rate, 200).build();
    long written = FILE_HEADER_BYTES;
    long frames = 0;
    while (written < bytes) {
      for (byte[] frame : faults.apply(round(bytes - written))) {
        // About 8 Gbit/s.
        pcap.write(START_NS + written, MemorySegment.ofArray(frame), 0, frame.length);
        written += RECORD_HEADER_BYTES + frame.length;
        frames++;
      }
    }
    return new Contents(frames, rate == 0 ? messages : 0);
  }

  /** Returns the frames of the next few exchanges, taking one from each in turn. */
  private List<byte[]> round(long room) {
    var exchanges = new ArrayList<List<byte[]>>();
    int longest = 0;
    while (exchanges.size() < INTERLEAVED && room > 0) {
      List<byte[]> exchange = exchange((int) (messages++ % shape.connections));
      exchanges.add(exchange);
      longest = Math.max(longest, exchange.size());
      room -= exchange.stream().mapToLong(frame -> RECORD_HEADER_BYTES + frame.length).sum();
    }
    var frames = new ArrayList<byte[]>();
    for (int i = 0; i < longest; i++) {
      for (List<byte[]> exchange : exchanges) {
        if (i < exchange.size()) {
          frames.add(exchange.get(i));
        }
      }
    }
    return frames;
  }

  private List<byte[]> exchange(int connection) {
    var frames = new ArrayList<byte[]>();
    int end = 2 * connection + random.nextInt(2);
    PacketWriter requester = writer(end, frames);
    PacketWriter responder = writer(end ^ 1, frames);
    int psn = nextPsns[end];
    int kind = random.nextInt(shape == Shape.SENDS ? 1 : 3);
    int offset = random.nextInt(shape.maxMessageBytes);
    int length = 1 + random.nextInt(shape.maxMessageBytes);
    int attempts = random.nextDouble() < shape.faultRate ? 2 : 1;
    while (attempts-- > 0) {
      requester.psn(psn);
      switch (kind) {
        case 0 -> requester.send(data, offset, length);
        case 1 -> requester.write(offset, RKEY, data, offset, length);
        default -> requester.readRequest(offset, RKEY, length);
      }
      if (attempts > 0) {
        responder.acknowledge(psn, Aeth.NAK_SEQUENCE_ERROR);
      } else if (kind == 2) {
        responder.readResponse(psn, data, offset, length);
      } else {
        responder.acknowledge((requester.psn() - 1) & 0xFF_FFFF, Aeth.ACK);
      }
    }
    nextPsns[end] = requester.psn();
    return frames;
  }

  /** Returns the writer of one end. Ends 2n and 2n + 1 are connected, and 16 hosts share them. */
  private static PacketWriter writer(int end, List<byte[]> frames) {
    int from = 1 + end % 16;
    int to = 1 + (end ^ 1) % 16;
    return new PacketWriter(
            Fabric.ROCE_V2,
            Host.ipv4(0xC0000200 + from),
            Host.ipv4(0xC0000200 + to),
            (buffer, offset, length) ->
                frames.add(buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE)))
        .ethernet(0x0200_0000_0000L + from, 0x0200_0000_0000L + to)
        .destQp(17 + (end ^ 1))
        .mtu(1024);
  }
}
