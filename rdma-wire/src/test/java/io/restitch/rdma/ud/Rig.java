package io.restitch.rdma.ud;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.MemoryNetwork;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** One interface under test, facing a bare link on which the test plays the peer. */
final class Rig {
  static final int PEER_ID = 5;
  static final long MS = 1_000_000;

  final MemoryNetwork network;
  final Link link;
  final Link peer;
  final UdInterface ud;
  final List<Integer> delivered = new ArrayList<>();
  final List<UdEndpoint> accepted = new ArrayList<>();
  final List<String> closed = new ArrayList<>();
  final List<UdDrop> drops = new ArrayList<>();
  long nowNs;

  Rig() {
    this(settings -> settings);
  }

  Rig(UnaryOperator<UdInterfaceBuilder> settings) {
    this(MemoryNetwork.builder().mtu(1024).build(), settings);
  }

  Rig(MemoryNetwork network, UnaryOperator<UdInterfaceBuilder> settings) {
    this.network = network;
    link = network.attach();
    peer = network.attach();
    UdInterfaceBuilder builder =
        UdInterface.builder(link)
            .onMessage(3, (_, buffer, offset, _) -> delivered.add(first(buffer, offset)))
            .onAccept(accepted::add)
            .onClose((_, reason, unacknowledged) -> closed.add(reason + " " + unacknowledged))
            .onDrop((reason, _, _, _, _) -> drops.add(reason));
    ud = settings.apply(builder).build();
  }

  static int first(MemorySegment buffer, long offset) {
    return buffer.get(ValueLayout.JAVA_BYTE, offset);
  }

  /** Returns an endpoint that is connected out of band, so both first PSNs are 1. */
  UdEndpoint connected() {
    UdEndpoint endpoint = ud.createEndpoint();
    endpoint.connectTo(peer.address(), PEER_ID);
    return endpoint;
  }

  /** Returns an endpoint whose window has grown to {@code window}, with PSN {@code window} next. */
  UdEndpoint warmed(int window) {
    UdEndpoint endpoint = connected();
    for (int psn = 1; psn < window; psn++) {
      send(endpoint, 0);
      receive(Packets.ack(endpoint.id(), 1, psn, 0));
    }
    return endpoint;
  }

  UdEndpoint.Result send(UdEndpoint endpoint, int length) {
    return endpoint.send(3, MemorySegment.ofArray(new byte[length]), 0, length);
  }

  /** Passes packets to the interface in one poll, and returns the trace of all it has sent. */
  List<String> receive(byte[]... packets) {
    for (byte[] packet : packets) {
      inject(peer, packet);
    }
    return at(nowNs / MS);
  }

  void inject(Link from, byte[] packet) {
    Address to = link.address();
    if (!from.send(to, Packets.segment(packet), 0, packet.length)) {
      throw new AssertionError("the interface's queue is full");
    }
  }

  /** Polls at a time in milliseconds, and returns the trace of all that has been sent. */
  List<String> at(long ms) {
    nowNs = ms * MS;
    ud.poll(nowNs);
    var lines = new ArrayList<String>();
    peer.poll(
        (_, buffer, offset, length) ->
            lines.add(Packets.trace(Packets.bytes(buffer, offset, length))),
        Integer.MAX_VALUE);
    return lines;
  }
}
