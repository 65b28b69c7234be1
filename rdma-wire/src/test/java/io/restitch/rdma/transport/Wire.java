package io.restitch.rdma.transport;

import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Makes RoCEv2 packets between two hosts as arrays, and plays them to a handler. */
final class Wire {
  static final Host A = Host.ipv4(0xC0000201);
  static final Host B = Host.ipv4(0xC0000202);

  private final Packet packet = new Packet();
  private final PacketHandler handler;
  private long frame;
  long timeNs;

  Wire(PacketHandler handler) {
    this.handler = handler;
  }

  static MemorySegment bytes(int length) {
    var bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return MemorySegment.ofArray(bytes);
  }

  static PacketSink into(List<byte[]> packets) {
    return (buffer, offset, length) ->
        packets.add(buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE));
  }

  /** Returns the packets that {@code work} writes from one host to a queue pair of the other. */
  static List<byte[]> sentBy(Host source, int destQp, Consumer<PacketWriter> work) {
    var packets = new ArrayList<byte[]>();
    work.accept(
        new PacketWriter(Fabric.ROCE_V2, source, source.equals(A) ? B : A, into(packets))
            .destQp(destQp));
    return packets;
  }

  /** Returns the packets of a recorded capture, from their IP headers on. */
  static List<byte[]> recorded(String name) throws IOException {
    var packets = new ArrayList<byte[]>();
    PacketSink sink = into(packets);
    TrackerCapturesTest.read(
        Samples.recorded(name),
        packet -> sink.accept(packet.buffer(), packet.offset(), packet.wireLength()));
    return packets;
  }

  /** Returns a SEND from A to queue pair 2. */
  static List<byte[]> send(int psn, int length) {
    return sentBy(A, 2, writer -> writer.psn(psn).send(bytes(length), 0, length));
  }

  Wire play(List<byte[]> packets) {
    packets.forEach(bytes -> play(bytes, bytes.length));
    return this;
  }

  /** Plays the packets with these indexes. */
  Wire play(List<byte[]> packets, int... order) {
    for (int index : order) {
      play(packets.get(index), packets.get(index).length);
    }
    return this;
  }

  Wire play(byte[] bytes, int captured) {
    var result =
        packet.wrapIp(MemorySegment.ofArray(bytes), 0, captured, bytes.length, ++frame, timeNs);
    if (result != Packet.Result.OK) {
      throw new AssertionError(result);
    }
    handler.onPacket(packet);
    return this;
  }
}
