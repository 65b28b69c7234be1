package io.restitch.benchmarks;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.FlowCounters;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Icrc;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.transport.TransportTracker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * One packet through the decoder, the ICRC check and the tracker, with flows taking turns.
 *
 * <p>The peer only checks the ICRC. Both sides first give the packet its queue pair and PSN, and
 * mend its ICRC to match, which is two loads since a CRC is linear.
 */
@State(Scope.Thread)
public class TransportTrackerBenchmark {
  private static final int BTH_START = 28;
  private static final int HALF = 12;

  /** Flows, and bytes a SEND: four full packets, or one tiny one. */
  @Param({"64x16384", "100000x16"})
  public String shape = "";

  private final TransportTracker tracker = TransportTracker.create();
  private final Packet packet = new Packet();
  private final Icrc icrc = new Icrc();
  private final MemorySegment buffer = Arena.ofAuto().allocate(32768);
  private final int[] icrcs = new int[4];
  private final int[][] icrcChanges = new int[4][1 << HALF];
  private int flows;
  private int packets;
  private int length;
  private int flow;
  private int psn;
  private long frame;

  /** Writes one message, and finds what each half of a queue pair or PSN does to an ICRC. */
  @Setup
  public void setUp() {
    flows = Integer.parseInt(shape.substring(0, shape.indexOf('x')));
    int bytes = Integer.parseInt(shape.substring(shape.indexOf('x') + 1));
    new PacketWriter(Fabric.ROCE_V2, Host.ipv4(0xC0000201), Host.ipv4(0xC0000202), this::keep)
        .mtu(4096)
        .send(MemorySegment.ofArray(new byte[bytes]), 0, bytes);
    for (int i = 0; i < packets; i++) {
      icrcs[i] = icrcWith(i, 0, 0);
    }
    for (int value = 0; value < 1 << HALF; value++) {
      icrcChanges[0][value] = icrcs[0] ^ icrcWith(0, value, 0);
      icrcChanges[1][value] = icrcs[0] ^ icrcWith(0, value << HALF, 0);
      icrcChanges[2][value] = icrcs[0] ^ icrcWith(0, 0, value);
      icrcChanges[3][value] = icrcs[0] ^ icrcWith(0, 0, value << HALF);
    }
  }

  /** Checks that every packet was good, and that every message came out. */
  @TearDown
  public void check() {
    FlowCounters totals = tracker.counters();
    if (packet.icrc() != Packet.Checksum.GOOD
        || totals.badIcrc() + totals.retransmissions() > 0
        || totals.messages() < totals.packets() / packets - flows) {
      throw new AssertionError(totals.toString());
    }
  }

  @Benchmark
  @Versus(peers = "icrcAlone")
  public void track() {
    tracker.onPacket(next());
  }

  @Benchmark
  public Packet.Checksum icrcAlone() {
    return next().icrc();
  }

  private Packet next() {
    int index = psn & (packets - 1);
    long at = number(index, flow, psn);
    int change = change(0, flow) ^ change(2, psn);
    Icrc.write(buffer, at + length - Icrc.LENGTH, icrcs[index] ^ change);
    if (++flow == flows) {
      flow = 0;
      psn = (psn + 1) & 0xFFFFFF;
    }
    packet.wrapIp(buffer, at, length, length, ++frame, frame);
    return packet;
  }

  private int change(int field, int value) {
    return icrcChanges[field][value & ((1 << HALF) - 1)] ^ icrcChanges[field + 1][value >> HALF];
  }

  private int icrcWith(int index, int qp, int sequence) {
    return icrc.compute(
        Fabric.ROCE_V2, buffer, number(index, qp, sequence), BTH_START, length - Icrc.LENGTH);
  }

  /** Numbers one of the message's packets, and returns where it is. */
  private long number(int index, int qp, int sequence) {
    long at = (long) index * length;
    BigEndian.put64(buffer, at + BTH_START + 4, ((long) qp << 32) | sequence);
    return at;
  }

  private void keep(MemorySegment source, long offset, int packetLength) {
    length = packetLength;
    MemorySegment.copy(source, offset, buffer, (long) packets++ * length, length);
  }
}
