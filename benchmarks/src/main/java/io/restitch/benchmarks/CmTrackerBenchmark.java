package io.restitch.benchmarks;

import io.restitch.rdma.cm.CmEnd;
import io.restitch.rdma.cm.CmMad;
import io.restitch.rdma.cm.CmMessage;
import io.restitch.rdma.cm.CmTracker;
import io.restitch.rdma.cm.Drep;
import io.restitch.rdma.cm.Dreq;
import io.restitch.rdma.cm.Rep;
import io.restitch.rdma.cm.Req;
import io.restitch.rdma.cm.Rtu;
import io.restitch.rdma.cm.ServiceId;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketSink;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.value.Bytes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The connection tracker, from a packet's bytes and with its ICRC checked. Scores are per packet.
 */
@State(Scope.Thread)
public class CmTrackerBenchmark {
  private static final int CONNECTIONS = 1000;
  private static final int STEPS = 5;
  private static final int PACKET = 308;
  private static final Host CLIENT = Host.ipv4(0xC0000201);
  private static final Host SERVER = Host.ipv4(0xC0000202);

  private final MemorySegment packets =
      Arena.ofAuto().allocate((long) PACKET * CONNECTIONS * STEPS);
  private final Packet packet = new Packet();
  private final CmTracker tracker = CmTracker.builder().build();
  private long nowNs;
  private long connections;
  private long unanswered;

  @Setup
  public void write() {
    for (int i = 0; i < CONNECTIONS; i++) {
      int qp = 100 + i;
      Req request = Req.builder(ServiceId.ip(ServiceId.TCP, 20049), i, qp, i).build();
      write(i, CLIENT, SERVER, request);
      write(CONNECTIONS + i, SERVER, CLIENT, Rep.builder(request, ~i, qp, i).build());
      write(2 * CONNECTIONS + i, CLIENT, SERVER, new Rtu(i, ~i, Bytes.EMPTY));
      write(3 * CONNECTIONS + i, CLIENT, SERVER, new Dreq(i, ~i, qp, Bytes.EMPTY));
      write(4 * CONNECTIONS + i, SERVER, CLIENT, new Drep(~i, i, Bytes.EMPTY));
    }
  }

  private void write(int slot, Host from, Host to, CmMessage message) {
    var mad = MemorySegment.ofArray(new byte[Mad.LENGTH]);
    new CmMad(slot, message).encode(mad, 0);
    PacketSink sink =
        (buffer, offset, length) ->
            MemorySegment.copy(buffer, offset, packets, (long) slot * PACKET, length);
    new PacketWriter(Fabric.ROCE_V2, from, to, sink)
        .destQp(Mad.GSI_QP)
        .datagram(Mad.GSI_QKEY, Mad.GSI_QP)
        .send(mad, 0, Mad.LENGTH);
  }

  @TearDown
  public void check() {
    if (tracker.counters().disconnects(CmEnd.DISCONNECTED) != connections
        || tracker.counters().failures() != unanswered) {
      throw new IllegalStateException(tracker.counters().toString());
    }
  }

  /** A thousand connections open and close. */
  @Benchmark
  @OperationsPerInvocation(CONNECTIONS * STEPS)
  public void handshakes() {
    replay(CONNECTIONS * STEPS);
    connections += CONNECTIONS;
  }

  /** A thousand requests are never answered. */
  @Benchmark
  @OperationsPerInvocation(CONNECTIONS)
  public void unansweredRequests() {
    replay(CONNECTIONS);
    unanswered += CONNECTIONS;
  }

  private void replay(int count) {
    for (int i = 0; i < count; i++) {
      packet.wrapIp(packets, (long) i * PACKET, PACKET, PACKET, i, nowNs);
      tracker.onPacket(packet);
    }
    nowNs += TimeUnit.SECONDS.toNanos(121);
    tracker.expire(nowNs);
  }
}
