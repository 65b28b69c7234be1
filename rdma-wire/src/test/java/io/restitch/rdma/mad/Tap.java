package io.restitch.rdma.mad;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketWriter;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** A tracker between two hosts, with a record of what it reports. */
final class Tap implements MadListener {
  private static final int BEFORE_MAD = 20 + 8 + 12 + 8; // IPv4, UDP, BTH and DETH

  final MadTracker tracker;
  final List<String> events = new ArrayList<>();
  final List<byte[]> delivered = new ArrayList<>();
  final PacketWriter forth = writer(1, 2);
  final PacketWriter back = writer(2, 1);
  private final Packet packet = new Packet();
  long nowNs;
  int snapLength = 1000;
  private long frame;

  Tap() {
    this(settings -> settings);
  }

  Tap(UnaryOperator<MadTracker.Builder> settings) {
    tracker = settings.apply(MadTracker.builder(this)).build();
  }

  /** Returns the payloads of the packets to QPs 0 and 1 in a capture. */
  static List<byte[]> madsOf(Path path) throws IOException {
    var mads = new ArrayList<byte[]>();
    try (var capture = Capture.open(path)) {
      capture.forEachPacket(
          packet -> {
            if (packet.destQp() <= 1) {
              mads.add(
                  packet
                      .buffer()
                      .asSlice(packet.payloadOffset(), packet.payloadLength())
                      .toArray(ValueLayout.JAVA_BYTE));
            }
          });
    }
    return mads;
  }

  void see(PacketWriter direction, byte[] mad) {
    direction.send(Mads.of(mad), 0, mad.length);
  }

  private PacketWriter writer(int from, int to) {
    return new PacketWriter(
            Fabric.ROCE_V2, Host.ipv4(0xC0000200 + from), Host.ipv4(0xC0000200 + to), this::capture)
        .datagram(Mad.GSI_QKEY, 1)
        .destQp(1);
  }

  private void capture(MemorySegment buffer, long offset, int length) {
    int captured = Math.min(length, BEFORE_MAD + snapLength);
    packet.wrapIp(buffer, offset, captured, length, ++frame, nowNs);
    tracker.onPacket(packet);
  }

  @Override
  public void onMad(MadOrigin origin, MadMessage mad) {
    events.add(mad.toString());
  }

  @Override
  public void onTransfer(MadOrigin origin, MadMessage transfer) {
    events.add((transfer.isCut() ? "cut " : "whole ") + transfer.dataWireLength());
    delivered.add(transfer.data());
  }

  @Override
  public void onIncomplete(MadOrigin origin, IncompleteTransfer lost) {
    events.add(
        lost.reason()
            + " "
            + lost.missing()
            + (lost.abortStatus() == 0 ? "" : " " + lost.abortStatus()));
  }
}
