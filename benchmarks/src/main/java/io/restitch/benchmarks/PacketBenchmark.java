package io.restitch.benchmarks;

import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Icrc;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketWriter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.zip.CRC32;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The ICRC and the writing of a RoCEv2 packet with 4096 bytes of payload, beside a bare CRC. */
@State(Scope.Thread)
public class PacketBenchmark {
  private static final int PAYLOAD = 4096;
  private static final int BTH_START = 28;
  private static final int HEADERS = 40;

  private final MemorySegment packet = Arena.ofAuto().allocate(HEADERS + PAYLOAD + Icrc.LENGTH, 64);
  private final ByteBuffer payload = packet.asSlice(HEADERS, PAYLOAD).asByteBuffer();
  private final byte[] message = new byte[PAYLOAD];
  private final MemorySegment messageSegment = MemorySegment.ofArray(message);
  private final byte[] copy = new byte[PAYLOAD];
  private final Icrc icrc = new Icrc();
  private final CRC32 crc = new CRC32();
  private final PacketWriter writer =
      new PacketWriter(Fabric.ROCE_V2, Host.ipv4(0xC0000201), Host.ipv4(0xC0000202), this::keep)
          .mtu(PAYLOAD);
  private MemorySegment written = MemorySegment.NULL;
  private long writtenAt;

  /** Makes the packet. */
  @Setup
  public void setUp() {
    new Random(1).nextBytes(message);
    write();
    MemorySegment.copy(written, writtenAt, packet, 0, packet.byteSize());
  }

  /** Checks the CRCs, and the latest packet written. */
  @TearDown
  public void check() {
    var view = new Packet();
    int length = (int) packet.byteSize();
    if (icrc() != Icrc.read(packet, HEADERS + PAYLOAD)
        || bareCrc() != bareCopyAndCrc()
        || view.wrapIp(written, writtenAt, length, length, 0, 0) != Packet.Result.OK
        || view.icrc() != Packet.Checksum.GOOD) {
      throw new AssertionError("a CRC is wrong");
    }
  }

  @Benchmark
  @Versus(peers = "bareCrc", target = 0.8)
  public int icrc() {
    return icrc.compute(Fabric.ROCE_V2, packet, 0, BTH_START, HEADERS + PAYLOAD);
  }

  @Benchmark
  public long bareCrc() {
    crc.reset();
    crc.update(payload.clear());
    return crc.getValue();
  }

  @Benchmark
  @Versus(peers = "bareCopyAndCrc")
  public int write() {
    return writer.send(messageSegment, 0, PAYLOAD);
  }

  @Benchmark
  public long bareCopyAndCrc() {
    System.arraycopy(message, 0, copy, 0, PAYLOAD);
    crc.reset();
    crc.update(copy);
    return crc.getValue();
  }

  private void keep(MemorySegment buffer, long offset, int length) {
    written = buffer;
    writtenAt = offset + length - packet.byteSize();
  }
}
