package io.restitch.rdma.ud;

import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.PacketSink;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Missing;
import java.util.ArrayList;
import java.util.List;

/** A tracker on the wire between two queue pairs, and what it has reported. */
final class Tap implements UdListener {
  final List<Integer> psns = new ArrayList<>();
  final List<String> events = new ArrayList<>();
  final UdTracker tracker;
  private final PacketWriter out;
  private final PacketWriter back;

  Tap(int maxStreams) {
    tracker = UdTracker.builder(this).maxStreams(maxStreams).build();
    PacketSink sink = PacketSink.parsing(Fabric.ROCE_V2, tracker);
    out = writer(1, 2, sink);
    back = writer(2, 1, sink);
  }

  static PacketWriter writer(int from, int to, PacketSink sink) {
    return new PacketWriter(Fabric.ROCE_V2, Host.ipv4(from), Host.ipv4(to), sink)
        .datagram(Neth.QKEY, 10 + from)
        .destQp(10 + to);
  }

  Tap out(byte[] packet) {
    out.send(Packets.segment(packet), 0, packet.length);
    return this;
  }

  Tap back(byte[] packet) {
    back.send(Packets.segment(packet), 0, packet.length);
    return this;
  }

  @Override
  public void onMessage(UdMessage message) {
    if (message.toByteArray().length != message.wireLength()) {
      throw new AssertionError("cut: " + message);
    }
    psns.add(message.psn());
  }

  @Override
  public void onGap(UdStream stream, DropReason reason, Missing missing) {
    events.add(stream.destId() + " " + reason + " " + missing);
  }

  @Override
  public void onRestart(UdStream stream) {
    events.add(stream.destId() + " restart");
  }
}
