package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.Aeth;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.transport.TransportTracker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Both ends of an RC connection. Each operation returns its packets, for a test to arrange. */
final class Connection {
  static final Host SERVER = Host.ipv4(0xC0000202);
  static final int MTU = 256;

  private static final MemorySegment SEND = MemorySegment.ofArray(new byte[1 << 17]);

  final End client;
  final End server;

  /** Creates a connection from a numbered host, whose PSNs follow from its queue pair number. */
  Connection(int host, int qp) {
    Host address = Host.ipv4(0x0A000000 + host);
    client = new End(address, SERVER, qp, qp * 200_000 - 3_400_005);
    server = new End(SERVER, address, qp + 0x10_0000, qp * 300_000 - 5_100_009);
    client.peer = server;
    server.peer = client;
  }

  /** Tells a tracker what the CM exchange would. */
  void announce(TransportTracker tracker) {
    tracker.connect(
        client.host, server.destQp, client.firstPsn, SERVER, client.destQp, server.firstPsn, MTU);
  }

  /** One end, which sends to the other. */
  static final class End {
    final Host host;
    final Host other;
    final int destQp;
    final int firstPsn;
    final PacketWriter writer;
    private final List<byte[]> packets = new ArrayList<>();
    private End peer = this;

    private End(Host host, Host other, int destQp, int firstPsn) {
      this.host = host;
      this.other = other;
      this.destQp = destQp;
      this.firstPsn = firstPsn & 0xFF_FFFF;
      writer =
          new PacketWriter(
              Fabric.ROCE_V2,
              host,
              other,
              (buffer, offset, length) ->
                  packets.add(buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE)));
      writer.destQp(destQp).psn(firstPsn).mtu(MTU);
    }

    List<byte[]> send(byte[] bytes) {
      return written(out -> out.send(MemorySegment.ofArray(bytes), 0, bytes.length));
    }

    /** Sends an RDMA_MSG with no chunks. */
    List<byte[]> msg(XdrBytes rpc) {
      return send(header -> header.msg(rpc.xid, 32), rpc.whole());
    }

    /** Sends an RDMA_MSG with these lists, and the message less its chunks. */
    List<byte[]> msg(XdrBytes rpc, UnaryOperator<RpcHeaderWriter> lists) {
      return send(header -> lists.apply(header.msg(rpc.xid, 32)), rpc.reduced());
    }

    List<byte[]> nomsg(int xid, UnaryOperator<RpcHeaderWriter> lists) {
      return send(header -> lists.apply(header.nomsg(xid, 32)), new byte[0]);
    }

    List<byte[]> write(int handle, long address, byte[] data) {
      return written(
          out -> out.write(address, handle, MemorySegment.ofArray(data), 0, data.length));
    }

    /** Reads the peer's memory: the first packet is the request, and the rest are the data. */
    List<byte[]> read(int handle, long address, byte[] data) {
      int psn = writer.psn();
      List<byte[]> all = written(out -> out.readRequest(address, handle, data.length));
      all.addAll(
          peer.written(out -> out.readResponse(psn, MemorySegment.ofArray(data), 0, data.length)));
      return all;
    }

    /** Acknowledges the peer's latest request. */
    List<byte[]> acknowledge() {
      return written(out -> out.acknowledge(peer.writer.psn() - 1, Aeth.ACK));
    }

    private List<byte[]> send(UnaryOperator<RpcHeaderWriter> header, byte[] inline) {
      MemorySegment buffer = SEND;
      int length = header.apply(new RpcHeaderWriter().wrap(buffer, 0)).end();
      MemorySegment.copy(MemorySegment.ofArray(inline), 0, buffer, length, inline.length);
      return written(out -> out.send(buffer, 0, length + inline.length));
    }

    private List<byte[]> written(Consumer<PacketWriter> operation) {
      operation.accept(writer);
      var all = new ArrayList<>(packets);
      packets.clear();
      return all;
    }
  }
}
