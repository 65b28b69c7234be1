package io.restitch.rdma.cm;

import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketHandler;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends CM messages and data to a handler, and writes down what a tracker reports. */
final class Wire implements CmListener {
  static final Host A = Host.ipv4(0xC0000201);
  static final Host B = Host.ipv4(0xC0000202);
  static final Host C = Host.ipv4(0xC0000203);

  final List<String> events = new ArrayList<>();
  long nowNs;

  private final MemorySegment mad = MemorySegment.ofArray(new byte[Mad.LENGTH]);
  private final Packet packet = new Packet();
  private final PacketHandler handler;
  private long frame;
  private @Nullable CmVerdict verdict;

  /** One message on its way. */
  record Sent(Host from, Host to, CmMessage message) {}

  /** The messages of one connection, whose comm ids and PSNs follow from {@code number}. */
  record Script(Host active, int activeQp, Host passive, int passiveQp, int number) {
    Req request() {
      return Req.builder(ServiceId.ip(ServiceId.TCP, 7), number, activeQp, 1000 + number).build();
    }

    Sent req() {
      return new Sent(active, passive, request());
    }

    Sent rep() {
      return new Sent(
          passive, active, Rep.builder(request(), -number, passiveQp, 2000 + number).build());
    }

    Sent rtu() {
      return new Sent(active, passive, new Rtu(number, -number, Bytes.EMPTY));
    }

    Sent dreq() {
      return new Sent(active, passive, new Dreq(number, -number, passiveQp, Bytes.EMPTY));
    }

    Sent drep() {
      return new Sent(passive, active, new Drep(-number, number, Bytes.EMPTY));
    }
  }

  Wire(PacketHandler handler) {
    this.handler = handler;
  }

  static Wire to(CmTracker tracker) {
    var wire = new Wire(tracker);
    tracker.addListener(wire);
    return wire;
  }

  /** Sends messages, and returns the verdict on the last one. */
  CmVerdict send(Sent... messages) {
    for (Sent sent : messages) {
      new CmMad(1, sent.message).encode(mad, 0);
      sendMad(sent.from, sent.to, mad);
    }
    return verdict;
  }

  void sendMad(Host from, Host to, MemorySegment bytes) {
    writer(from, to, Mad.GSI_QP)
        .datagram(Mad.GSI_QKEY, Mad.GSI_QP)
        .send(bytes, 0, (int) bytes.byteSize());
  }

  PacketWriter writer(Host from, Host to, int qp) {
    return new PacketWriter(Fabric.ROCE_V2, from, to, this::deliver).destQp(qp);
  }

  private void deliver(MemorySegment buffer, long offset, int length) {
    packet.wrapIp(buffer, offset, length, length, ++frame, nowNs);
    handler.onPacket(packet);
  }

  @Override
  public void onMessage(Packet packet, CmMad mad, CmVerdict verdict) {
    this.verdict = verdict;
  }

  @Override
  public void onMalformed(Packet packet, CmMad.Fault fault) {
    events.add(fault.name());
  }

  @Override
  public void onConnect(CmConnection connection) {
    events.add("connect " + connection.request().localCommId());
  }

  @Override
  public void onDisconnect(CmConnection connection, CmEnd end) {
    events.add(end + " " + connection.request().localCommId());
  }

  @Override
  public void onFailure(CmAttempt attempt, CmEnd end) {
    events.add(attempt.message().type() + " " + end);
  }
}
