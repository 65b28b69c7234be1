package io.restitch.benchmarks;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.MemoryNetwork;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MadAgent;
import io.restitch.rdma.mad.MadHeaderWriter;
import io.restitch.rdma.mad.MadListener;
import io.restitch.rdma.mad.MadMessage;
import io.restitch.rdma.mad.MadMethod;
import io.restitch.rdma.mad.MadOrigin;
import io.restitch.rdma.mad.MadTracker;
import io.restitch.rdma.mad.MgmtClass;
import io.restitch.rdma.mad.RmppHeaderWriter;
import io.restitch.rdma.mad.SaHeader;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.transport.TransportTracker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** SA tables sent by RMPP and found in a capture. A score is for one segment. */
@State(Scope.Thread)
@OperationsPerInvocation(RmppBenchmark.PACKETS)
@SuppressWarnings("NullAway.Init") // JMH calls setUp before any benchmark
public class RmppBenchmark {
  static final int PACKETS = 1024;

  private static final int DATA_BYTES = 200;
  private static final int PACKET_BYTES = 20 + 8 + 12 + 8 + Mad.LENGTH + 4;
  private static final long ROUND_NS = 11_000_000_000L; // the TIDs of a round are then forgotten

  /** The segments of one table. */
  @Param({"4", "1024"})
  public int segments;

  private final MemorySegment capture = Arena.ofAuto().allocate(PACKETS * PACKET_BYTES);
  private final MadHeaderWriter header = new MadHeaderWriter();
  private final Packet packet = new Packet();
  private MemorySegment table;
  private Address target;
  private MadAgent sender;
  private MadAgent receiver;
  private MadTracker tracker;
  private TransportTracker transportAlone;
  private long captured;
  private long nowNs;
  private long expected;
  private long delivered;
  private boolean comparing;

  /** Builds the agents, and a capture of one round. */
  @Setup
  public void setUp() {
    byte[] bytes = new byte[SaHeader.LENGTH + segments * DATA_BYTES];
    new Random(1).nextBytes(bytes);
    table = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, bytes);
    new RmppHeaderWriter().wrap(table, 0).active(true);
    var network = MemoryNetwork.builder().mtu(Mad.LENGTH).build();
    Link link = network.attach();
    target = link.address();
    sender = MadAgent.builder(network.attach()).build();
    receiver = MadAgent.builder(link).onRequest((_, _, message) -> take(message)).build();
    transportAlone = TransportTracker.create();
    tracker =
        MadTracker.create(
            new MadListener() {
              @Override
              public void onTransfer(MadOrigin origin, MadMessage transfer) {
                take(transfer);
              }
            });
    record();
    comparing = true;
    transfer();
    track();
    comparing = false;
  }

  /** Checks that every table arrived. */
  @TearDown
  public void tearDown() {
    if (delivered != expected || transportAlone.counters().badIcrc() != 0) {
      throw new IllegalStateException(delivered + " of " + expected + " segments arrived");
    }
  }

  /** Runs both agents on the in-memory link: cutting, windows, ACKs and reassembly. */
  @Benchmark
  public void transfer() {
    nowNs += ROUND_NS;
    expected += PACKETS;
    for (int tid = 0; tid < PACKETS / segments; tid++) {
      header.wrap(table, 0).mgmtClass(MgmtClass.SA).method(MadMethod.GET_MULTI).tid(tid);
      sender.send(target, table, 0, (int) table.byteSize(), nowNs);
      while (receiver.poll(nowNs) + sender.poll(nowNs) > 0) {}
    }
  }

  /** Parses each RoCE packet, checks its ICRC and reassembles the tables. */
  @Benchmark
  @Versus(peers = "transportOnly")
  public void track() {
    nowNs += ROUND_NS;
    expected += PACKETS;
    for (long i = 0; i < PACKETS; i++) {
      tracker.onPacket(parse(i));
    }
  }

  /** Does the same but for the MADs: the floor beneath the tracker. */
  @Benchmark
  public void transportOnly() {
    nowNs += ROUND_NS;
    for (long i = 0; i < PACKETS; i++) {
      transportAlone.onPacket(parse(i));
    }
  }

  private Packet parse(long index) {
    packet.wrapIp(capture, index * PACKET_BYTES, PACKET_BYTES, PACKET_BYTES, index, nowNs + index);
    return packet;
  }

  private void take(MadMessage message) {
    delivered += message.dataLength() / DATA_BYTES;
    if (comparing
        && message
                .buffer()
                .asSlice(message.dataOffset(), message.dataLength())
                .mismatch(table.asSlice(SaHeader.LENGTH))
            >= 0) {
      throw new IllegalStateException("the table differs");
    }
  }

  private void record() {
    var wire =
        new PacketWriter(
            Fabric.ROCE_V2,
            Host.ipv4(0xC0000201),
            Host.ipv4(0xC0000202),
            (buffer, offset, length) ->
                MemorySegment.copy(buffer, offset, capture, captured++ * PACKET_BYTES, length));
    wire.datagram(Mad.GSI_QKEY, Mad.GSI_QP).destQp(Mad.GSI_QP);
    var mad = MemorySegment.ofArray(new byte[Mad.LENGTH]);
    for (int i = 0; i < PACKETS; i++) {
      long index = i % segments;
      boolean last = index == segments - 1;
      header.wrap(mad, 0).mgmtClass(MgmtClass.SA).method(MadMethod.GET_MULTI).tid(i / segments);
      new RmppHeaderWriter().wrapData(mad, 0, index + 1, last, last ? 220 : 0);
      MemorySegment.copy(
          table, SaHeader.LENGTH + index * DATA_BYTES, mad, SaHeader.LENGTH, DATA_BYTES);
      wire.send(mad, 0, Mad.LENGTH);
    }
  }
}
