package io.restitch.examples.rdmadump;

import io.restitch.rdma.capture.LinkType;
import io.restitch.rdma.capture.PcapWriter;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.PacketSink;
import io.restitch.rdma.transport.PacketWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;

/** Writes made-up packets into a capture, a microsecond apart. */
final class Traffic implements PacketSink {
  static final Host A = Host.ipv4(0xC0000201);
  static final Host B = Host.ipv4(0xC0000202);
  static final MemorySegment DATA = MemorySegment.ofArray(new byte[4096]);

  private final PcapWriter pcap;
  private final Fabric fabric;
  private long timeNs;
  private int toLose;
  private int toKeep;

  /** Makes the traffic of a test. */
  interface Script {
    void play(Traffic traffic) throws IOException;
  }

  private Traffic(PcapWriter pcap, Fabric fabric) {
    this.pcap = pcap;
    this.fabric = fabric;
  }

  static byte[] capture(Script script) throws IOException {
    return capture(Fabric.ROCE_V2, script);
  }

  static byte[] capture(Fabric fabric, Script script) throws IOException {
    var out = new ByteArrayOutputStream();
    write(out, fabric, script);
    return out.toByteArray();
  }

  static void write(OutputStream out, Fabric fabric, Script script) throws IOException {
    LinkType type = fabric == Fabric.INFINIBAND ? LinkType.INFINIBAND : LinkType.RAW_IP;
    try (PcapWriter pcap = PcapWriter.create(out, type)) {
      script.play(new Traffic(pcap, fabric));
    }
  }

  PacketWriter writer(Host from, Host to, int destQp) {
    return new PacketWriter(fabric, from, to, this).destQp(destQp).mtu(1024);
  }

  void pause(long ns) {
    timeNs += ns;
  }

  /** Keeps the next {@code kept} packets, and loses {@code lost} after them. */
  void lose(int kept, int lost) {
    toKeep = kept;
    toLose = lost;
  }

  @Override
  public void accept(MemorySegment buffer, long offset, int length) {
    if (toKeep > 0) {
      toKeep--;
    } else if (toLose > 0) {
      toLose--;
      return;
    }
    try {
      pcap.write(timeNs += 1000, buffer, offset, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
