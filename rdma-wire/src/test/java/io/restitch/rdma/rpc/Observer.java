package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.TransportMessage;
import io.restitch.rdma.transport.TransportTracker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** A tracker that is shown packets a microsecond apart, and a copy of all that it says. */
class Observer implements RpcHandler {
  /** Names a message. */
  record MessageId(Host source, Host destination, int destQp, int xid, boolean isCall) {
    static MessageId of(Rpc rpc) {
      return new MessageId(
          rpc.flow().source(),
          rpc.flow().destination(),
          rpc.flow().destQp(),
          rpc.xid(),
          rpc.isCall());
    }
  }

  /** A delivered message. */
  @SuppressWarnings("ArrayRecordComponent") // never compared as a whole
  record Seen(
      MessageId key,
      String text,
      byte[] bytes,
      int wireLength,
      boolean cut,
      boolean paired,
      List<byte[]> loose) {}

  final TransportTracker transport = TransportTracker.builder().checkIcrc(false).build();
  final RpcTracker tracker;
  final List<Seen> messages = new ArrayList<>();
  final List<MessageId> incompleteKeys = new ArrayList<>();
  final List<String> incomplete = new ArrayList<>();
  final List<String> others = new ArrayList<>();
  int snapLength = Integer.MAX_VALUE;
  long nowNs;

  private final Packet packet = new Packet();
  private long frame;

  Observer() {
    this(settings -> settings);
  }

  Observer(UnaryOperator<RpcTracker.Builder> settings) {
    tracker = settings.apply(RpcTracker.builder(this)).attachTo(transport);
  }

  @SafeVarargs
  final Observer see(List<byte[]>... operations) {
    for (List<byte[]> operation : operations) {
      for (byte[] bytes : operation) {
        byte[] captured = Arrays.copyOf(bytes, Math.min(bytes.length, snapLength));
        var buffer = MemorySegment.ofArray(captured);
        nowNs += 1000;
        packet.wrap(Fabric.ROCE_V2, buffer, 0, captured.length, bytes.length, ++frame, nowNs);
        tracker.onPacket(packet);
        buffer.fill((byte) 0xEE); // as a capture reuses its buffer
      }
    }
    return this;
  }

  Observer finish() {
    tracker.finish();
    return this;
  }

  List<byte[]> bytes() {
    return messages.stream().map(Seen::bytes).toList();
  }

  List<String> texts() {
    return messages.stream().map(Seen::text).toList();
  }

  @Override
  public void onMessage(RpcMessage rpc) {
    var loose = new ArrayList<byte[]>();
    for (int i = 0; i < rpc.looseChunks(); i++) {
      var chunk = rpc.buffer().asSlice(rpc.looseChunkOffset(i), rpc.looseChunkLength(i));
      loose.add(chunk.toArray(ValueLayout.JAVA_BYTE));
    }
    messages.add(
        new Seen(
            MessageId.of(rpc),
            rpc.toString(),
            rpc.toByteArray(),
            rpc.wireLength(),
            rpc.isCut(),
            rpc.isPaired(),
            loose));
  }

  @Override
  public void onIncomplete(IncompleteRpc rpc) {
    incompleteKeys.add(MessageId.of(rpc));
    incomplete.add(rpc.toString());
  }

  @Override
  public void onError(Rpc rpc, RpcHeader header) {
    others.add(rpc + " " + header);
  }

  @Override
  public void onUnanswered(Rpc call, RpcDropReason reason) {
    others.add("unanswered " + call + " " + reason);
  }

  @Override
  public void onUnreadable(TransportMessage send) {
    others.add("unreadable " + send.wireLength());
  }
}
