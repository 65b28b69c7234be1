package io.restitch.benchmarks;

import io.restitch.rdma.rpc.Nfs;
import io.restitch.rdma.rpc.RpcHeaderWriter;
import io.restitch.rdma.rpc.RpcTracker;
import io.restitch.rdma.transport.Aeth;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketHandler;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportMessage;
import io.restitch.rdma.transport.TransportTracker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The whole path from RoCEv2 packets, ICRC checked, to NFSv3 calls and replies. A score is per
 * packet. The packets are written anew outside the timing, so that PSNs and XIDs advance.
 */
@State(Scope.Thread)
public class RpcTrackerBenchmark {
  private static final int PACKETS = 1024;
  private static final int MTU = 4096;
  private static final ValueLayout.OfInt WORD =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

  /** An exchange: two small packets, or 64 packets that move about 250 KB through a chunk. */
  public enum Shape {
    GETATTR,
    READ,
    WRITE
  }

  @Param public Shape shape = Shape.GETATTR;

  private final MemorySegment wire = Arena.global().allocate(PACKETS * (MTU + 128L));
  private final int[] ends = new int[PACKETS + 1];
  private final MemorySegment data = MemorySegment.ofArray(new byte[62 * MTU]);
  private final MemorySegment send = MemorySegment.ofArray(new byte[256]);
  private final RpcHeaderWriter header = new RpcHeaderWriter().wrap(send, 0);
  private final PacketWriter client = writer(1, 2);
  private final PacketWriter server = writer(2, 1).psn(1 << 20);
  private final Packet packet = new Packet();
  private final TransportTracker transport = TransportTracker.create();
  private final RpcTracker tracker =
      RpcTracker.create(rpc -> handle(rpc.buffer(), rpc.offset(), rpc.length()));

  private int count;
  private int xid;
  private long frame;
  private long sentRpcBytes;
  private long sentTransportBytes;
  private long receivedBytes;
  private long lastWords;

  /** Shows both trackers which two directions belong together, as any real traffic soon does. */
  @Setup
  public void connect() {
    transport.addListener(
        new TransportListener() {
          @Override
          public void onMessage(TransportMessage message) {
            handle(message.buffer(), message.offset(), message.length());
          }
        });
    exchange(Shape.GETATTR);
    server.acknowledge(client.psn() - 1, Aeth.ACK);
    replay(tracker);
    replay(transport);
    sentRpcBytes = 0;
    sentTransportBytes = 0;
    receivedBytes = 0;
  }

  /** Writes the next packets. */
  @Setup(Level.Invocation)
  public void write() {
    for (count = 0; count < PACKETS; ) {
      exchange(shape);
    }
  }

  /** Delivers whole RPCs. */
  @Benchmark
  @OperationsPerInvocation(PACKETS)
  @Versus(peers = "transportAlone")
  public long rpc() {
    return replay(tracker);
  }

  /** Stops at SENDs, READs and WRITEs. */
  @Benchmark
  @OperationsPerInvocation(PACKETS)
  public long transportAlone() {
    return replay(transport);
  }

  /** Fails unless every byte was delivered, and every reply paired. */
  @TearDown
  public void check() {
    boolean ranRpc = tracker.counters().calls() > 1;
    if (receivedBytes != (ranRpc ? sentRpcBytes : sentTransportBytes)
        || tracker.counters().unpaired() != 0) {
      throw new AssertionError(receivedBytes + " bytes came: " + tracker);
    }
  }

  private long replay(PacketHandler handler) {
    for (int i = 0; i < count; i++) {
      int length = ends[i + 1] - ends[i];
      packet.wrap(Fabric.ROCE_V2, wire, ends[i], length, length, ++frame, frame);
      handler.onPacket(packet);
    }
    return lastWords;
  }

  private void handle(MemorySegment buffer, long offset, int length) {
    receivedBytes += length;
    lastWords += buffer.get(WORD, offset + length - 4);
  }

  private void exchange(Shape kind) {
    int key = ++xid;
    int bytes = kind == Shape.GETATTR ? 0 : kind == Shape.READ ? 62 * MTU : 61 * MTU;
    header.msg(xid, 128);
    if (kind == Shape.READ) {
      header.writeChunk().segment(key, bytes, 0);
    } else if (kind == Shape.WRITE) {
      header.readSegment(112, key, bytes, 0);
    }
    int at = header.end();
    put(put(put(put(put(at, xid), 0), 2), Nfs.PROGRAM), 3);
    put(put(at + 20, kind == Shape.GETATTR ? 1 : kind == Shape.READ ? 6 : 7), 0);
    client.send(send, 0, at + 112);
    sentTransportBytes += at;

    header.msg(xid, 64);
    if (kind == Shape.READ) {
      server.write(0, key, data, 0, bytes);
      header.writeChunk().segment(key, bytes, 0);
    } else if (kind == Shape.WRITE) {
      client.readResponse(server.readRequest(0, key, bytes), data, 0, bytes);
    }
    at = header.end();
    MemorySegment.copy(data, 0, send, at, 128);
    put(put(at, xid), 1);
    put(at + 28, 1); // attributes follow
    put(at + 124, bytes);
    server.send(send, 0, at + 128);
    sentRpcBytes += 112 + bytes + 128;
    sentTransportBytes += 112 + bytes + at + 128;
  }

  private int put(int at, int word) {
    send.set(WORD, at, word);
    return at + 4;
  }

  private PacketWriter writer(int source, int destination) {
    return new PacketWriter(
            Fabric.ROCE_V2,
            Host.ipv4(0xC0000200 + source),
            Host.ipv4(0xC0000200 + destination),
            (buffer, offset, length) -> {
              MemorySegment.copy(buffer, offset, wire, ends[count], length);
              ends[count + 1] = ends[count] + length;
              count++;
            })
        .destQp(16 + destination)
        .mtu(MTU);
  }
}
