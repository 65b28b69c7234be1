package io.restitch.benchmarks;

import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.rdma.ud.Neth;
import io.restitch.rdma.ud.NethWriter;
import io.restitch.rdma.ud.UdTracker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Tracking active messages from their IP packets, beside the transport tracker that it listens to.
 * One packet is renumbered in place, so the ICRC is not checked on either side.
 */
@State(Scope.Thread)
public class UdTrackerBenchmark {
  private static final int PAYLOAD_BYTES = 256;

  /** How many endpoints the messages go to, in turn. */
  @Param({"1", "1024"})
  public int streams;

  private final MemorySegment bytes = Arena.ofAuto().allocate(512);
  private final Packet packet = new Packet();
  private final NethWriter neth = new NethWriter();
  private final TransportTracker transport = TransportTracker.builder().checkIcrc(false).build();
  private int length;
  private long fed;
  private long delivered;
  private final UdTracker tracker =
      UdTracker.builder(message -> delivered += message.length())
          .attachTo(TransportTracker.builder().checkIcrc(false).build());

  /** Writes the packet. */
  @Setup
  public void setUp() {
    new PacketWriter(Fabric.ROCE_V2, Host.ipv4(1), Host.ipv4(2), this::keep)
        .datagram(Neth.QKEY, 17)
        .destQp(18)
        .send(MemorySegment.ofArray(new byte[PAYLOAD_BYTES]), 0, PAYLOAD_BYTES);
    packet.wrapIp(bytes, 0, length, length, 0, 0);
    neth.wrap(bytes, packet.payloadOffset());
  }

  /** Checks that every packet gave a message. */
  @TearDown
  public void tearDown() {
    if (delivered != tracker.counters().packets() * (PAYLOAD_BYTES - Neth.LENGTH)
        || tracker.counters().packets() + transport.counters().messages() != fed) {
      throw new IllegalStateException(fed + " fed: " + tracker + "; " + transport);
    }
  }

  /** Finds one active message. */
  @Benchmark
  @Versus(peers = "transportAlone")
  public void track() {
    tracker.onPacket(next());
  }

  /** Finds one datagram. */
  @Benchmark
  public void transportAlone() {
    transport.onPacket(next());
  }

  private Packet next() {
    long psn = fed >> Integer.numberOfTrailingZeros(streams);
    neth.activeMessage((int) fed & (streams - 1), 3, 0).psn((int) psn);
    packet.wrapIp(bytes, 0, length, length, ++fed, fed);
    return packet;
  }

  private void keep(MemorySegment buffer, long offset, int length) {
    MemorySegment.copy(buffer, offset, bytes, 0, length);
    this.length = length;
  }
}
