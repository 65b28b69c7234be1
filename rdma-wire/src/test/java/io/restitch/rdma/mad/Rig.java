package io.restitch.rdma.mad;

import io.restitch.rdma.link.Address;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** One agent on a scripted link: a test plays its peers and its clock. */
final class Rig implements MadLink {
  static final Address PEER = new Address().lid(7).qp(1);

  private record Arrival(Address from, MemorySegment mad) {}

  final MadAgent agent;
  final List<String> events = new ArrayList<>();
  final List<byte[]> delivered = new ArrayList<>();
  final List<byte[]> sent = new ArrayList<>();
  private final ArrayDeque<Arrival> arrivals = new ArrayDeque<>();
  private final long tidMask;
  int room = Integer.MAX_VALUE;
  long nowNs;

  Rig() {
    this(settings -> settings);
  }

  Rig(UnaryOperator<MadAgentBuilder> settings) {
    this(-1, settings);
  }

  Rig(long tidMask, UnaryOperator<MadAgentBuilder> settings) {
    this.tidMask = tidMask;
    var builder =
        MadAgent.builder(this)
            .onRequest((_, _, message) -> deliver("request", message))
            .onResponse((_, message) -> deliver("response", message))
            .onSent((_, _) -> events.add("sent"))
            .onFailure(
                (_, _, failure, status) -> events.add(failure + (status == 0 ? "" : " " + status)))
            .onIncomplete((_, lost) -> events.add(lost.reason() + " " + lost.missing()));
    agent = settings.apply(builder).build();
    agent.poll(0);
  }

  SendResult request(Address to, byte[] message) {
    return agent.request(to, Mads.of(message), 0, message.length, nowNs);
  }

  SendResult submit(Address to, byte[] message) {
    return agent.send(to, Mads.of(message), 0, message.length, nowNs);
  }

  /** Delivers MADs from {@link #PEER}, and returns what the agent has sent since the last call. */
  List<String> receive(byte[]... mads) {
    return receive(PEER, mads);
  }

  List<String> receive(Address from, byte[]... mads) {
    for (byte[] mad : mads) {
      arrivals.add(new Arrival(from, Mads.of(mad)));
    }
    do {
      agent.poll(nowNs);
    } while (!arrivals.isEmpty());
    List<String> briefs = sent.stream().map(Mads::brief).toList();
    sent.clear();
    return briefs;
  }

  /** Delivers one MAD, and leaves what the agent sends in {@link #sent}. */
  void offer(byte[] mad) {
    arrivals.add(new Arrival(PEER, Mads.of(mad)));
    agent.poll(nowNs);
  }

  List<String> afterMs(long ms) {
    nowNs += ms * 1_000_000;
    return receive();
  }

  private void deliver(String kind, MadMessage message) {
    events.add(kind);
    delivered.add(message.data());
  }

  @Override
  public long tidMask() {
    return tidMask;
  }

  @Override
  public int lmc() {
    return 0;
  }

  @Override
  public int mtu() {
    return 256;
  }

  @Override
  public Address address() {
    return new Address().lid(1).qp(1);
  }

  @Override
  public boolean send(Address to, MemorySegment buffer, long offset, int length) {
    if (room == 0) {
      return false;
    }
    room--;
    return sent.add(buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE));
  }

  @Override
  public int poll(Receiver receiver, int limit) {
    int count = 0;
    for (; count < limit && !arrivals.isEmpty(); count++) {
      Arrival arrival = arrivals.remove();
      receiver.onDatagram(arrival.from, arrival.mad, 0, (int) arrival.mad.byteSize());
    }
    return count;
  }

  @Override
  public void close() {}
}
