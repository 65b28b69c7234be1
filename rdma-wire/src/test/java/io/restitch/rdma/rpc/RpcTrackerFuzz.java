package io.restitch.rdma.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.TransportTracker;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Feeds a tracker with small limits any IP packets, whatever their ICRC. Each is preceded by its
 * length in two bytes, by how many bytes to cut off it, and by a delay in seconds.
 */
public final class RpcTrackerFuzz implements RpcHandler {
  private static final long MAX_BYTES = 1 << 14;

  private long delivered;
  private long reported;

  private RpcTrackerFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    var handler = new RpcTrackerFuzz();
    var tracker =
        RpcTracker.builder(handler)
            .binding(input.length % 8 < 4 ? Exchange.BINDING : Binding.nfs())
            .maxBytes(MAX_BYTES)
            .attachTo(TransportTracker.builder().checkIcrc(false).build());
    var packet = new Packet();
    var buffer = MemorySegment.ofArray(input);
    long nowNs = 0;
    for (var in = ByteBuffer.wrap(input); in.remaining() > 4; ) {
      int length = Math.min(in.getChar(), in.remaining() - 2);
      int captured = Math.max(0, length - Byte.toUnsignedInt(in.get()));
      nowNs += in.get() * 1_000_000_000L;
      int at = in.position();
      if (packet.wrap(Fabric.ROCE_V2, buffer, at, captured, length, at, nowNs)
          == Packet.Result.OK) {
        tracker.onPacket(packet);
      }
      in.position(at + length);
      assertThat(tracker.heldBytes()).isBetween(0L, MAX_BYTES);
    }
    tracker.finish();
    RpcCounters totals = tracker.counters();
    assertThat(tracker.heldBytes()).isZero();
    assertThat(totals.calls() + totals.replies()).isEqualTo(handler.delivered);
    assertThat(totals.incomplete()).isEqualTo(handler.reported);
  }

  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (int seed = 0; seed < 16; seed++) {
      var connection = new Connection(1, 17);
      var out = new ByteArrayOutputStream();
      for (int round = 0; round < 2; round++) {
        int xid = 0x4000_0000 + round;
        long address = seed % 4 == 0 ? (long) xid << 32 : 0;
        var exchange =
            new Exchange(connection.client, connection.server, xid, 0, address, 2L * seed + round);
        while (!exchange.isDone()) {
          for (byte[] packet : exchange.next()) {
            out.write(ByteBuffer.allocate(4).putChar((char) packet.length).array());
            out.write(packet);
          }
        }
      }
      seeds.add(out.toByteArray());
    }
    return seeds;
  }

  @Override
  public void onMessage(RpcMessage rpc) {
    delivered++;
    byte[] bytes = rpc.toByteArray();
    assertThat(rpc.isWhole()).isEqualTo(!rpc.isCut() && rpc.looseChunks() == 0);
    assertThat(bytes.length).isLessThanOrEqualTo(rpc.wireLength());
    if (bytes.length >= 8) {
      assertThat(ByteBuffer.wrap(bytes).getInt()).as("%s", rpc).isEqualTo(rpc.xid());
    }
  }

  @Override
  public void onIncomplete(IncompleteRpc rpc) {
    reported++;
    assertThat(rpc.missingBytes()).as("%s", rpc).isBetween(0L, rpc.wireLength());
  }
}
