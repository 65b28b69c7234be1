package io.restitch.examples.rdmadump;

import static io.restitch.examples.rdmadump.Traffic.A;
import static io.restitch.examples.rdmadump.Traffic.B;
import static io.restitch.examples.rdmadump.Traffic.DATA;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.rpc.RpcHeaderWriter;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.ud.Neth;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import java.util.function.IntConsumer;

/** Captures in which things begin and never end, around one honest flow from A to B. */
final class Floods {
  /** How many things of a flood come between the packets of the honest flow. */
  static final int BETWEEN = 500;

  private static final Host FLOODER = Host.ipv4(0xC6336401);
  private static final Host VICTIM = Host.ipv4(0xC6336402);

  enum Flood {
    FLOWS,
    CM,
    RMPP,
    RPC,
    UCX
  }

  private Floods() {}

  /** Writes {@code count} of each flood. The honest flow has a message for two of its packets. */
  static void write(Set<Flood> floods, int count, OutputStream out) throws IOException {
    Traffic.write(
        out,
        Fabric.ROCE_V2,
        traffic -> {
          IntConsumer step = _ -> {};
          for (Flood flood : floods) {
            step = step.andThen(step(flood, traffic));
          }
          PacketWriter honest = traffic.writer(A, B, 17);
          for (int i = 0; i < count; i++) {
            step.accept(i);
            if (i % BETWEEN == 0) {
              // Each half of a message goes alone, so the message is open during the flood.
              int packet = i / BETWEEN;
              traffic.lose(1 - packet % 2, 1);
              honest.psn(packet & ~1).send(DATA, 0, 2048);
            }
          }
        });
  }

  private static IntConsumer step(Flood flood, Traffic traffic) throws IOException {
    PacketWriter writer = traffic.writer(FLOODER, VICTIM, 1);
    return switch (flood) {
      case FLOWS ->
          i -> {
            traffic.lose(1, 1);
            writer.mtu(256).destQp(100 + i).send(DATA, 0, 257);
          };
      // The TID, the local comm id and the local QP of a real request.
      case CM -> repeat(writer.datagram(0x80010000, 1), firstPayload("nfs3"), 12, 24, 55);
      // The TID of the first segment of a real transfer.
      case RMPP -> repeat(writer.datagram(0x80010000, 1), firstPayload("rmpp"), 12);
      case RPC -> calls(writer.destQp(20));
      case UCX -> streams(writer.destQp(21).datagram(Neth.QKEY, 22));
    };
  }

  private static IntConsumer repeat(PacketWriter writer, MemorySegment mad, int... numbered) {
    return i -> {
      for (int offset : numbered) {
        BigEndian.put32(mad, offset, i + 2);
      }
      writer.send(mad, 0, (int) mad.byteSize());
    };
  }

  /** NFSv3 WRITE calls, each with a read chunk that is never read. */
  private static IntConsumer calls(PacketWriter writer) {
    var send = MemorySegment.ofArray(new byte[200]);
    var header = new RpcHeaderWriter();
    return xid -> {
      int at = header.wrap(send, 0).msg(xid, 32).readSegment(64, xid, 1 << 20, 0x1000).end();
      int[] call = {xid, 0, 2, 100_003, 3, 7};
      for (int word = 0; word < call.length; word++) {
        BigEndian.put32(send, at + 4L * word, call[word]);
      }
      writer.send(send, 0, at + 64);
    };
  }

  /** Two active messages with a gap between them, to a new endpoint each time. */
  private static IntConsumer streams(PacketWriter writer) {
    var packet = MemorySegment.ofArray(new byte[Neth.LENGTH]);
    return endpoint -> {
      for (int psn = 1; psn <= 3; psn += 2) {
        BigEndian.put32(packet, 0, Integer.reverseBytes(endpoint | 1 << 24));
        BigEndian.put32(packet, 4, Integer.reverseBytes(psn));
        writer.send(packet, 0, Neth.LENGTH);
      }
    };
  }

  private static MemorySegment firstPayload(String name) throws IOException {
    try (Capture capture = Capture.open(Samples.recorded(name))) {
      var packet = new Packet();
      if (!capture.next() || capture.frame().decode(packet) != Packet.Result.OK) {
        throw new AssertionError(name + " does not start with a packet");
      }
      MemorySegment payload =
          packet.buffer().asSlice(packet.payloadOffset(), packet.payloadLength());
      return MemorySegment.ofArray(payload.toArray(ValueLayout.JAVA_BYTE));
    }
  }
}
