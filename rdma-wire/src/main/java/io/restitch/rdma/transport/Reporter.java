package io.restitch.rdma.transport;

import io.restitch.rdma.transport.FlowCounters.Count;
import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Message;
import io.restitch.reassembly.Missing;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns what the reassembly tables hand out into the transport's views, counts it and tells it. */
final class Reporter {
  private final TransportMessage message = new TransportMessage();
  private final IncompleteMessage incomplete = new IncompleteMessage();
  private final Reth reth = new Reth();
  private TransportListener[] listeners = {};

  void add(TransportListener listener) {
    listeners = Arrays.copyOf(listeners, listeners.length + 1);
    listeners[listeners.length - 1] = Objects.requireNonNull(listener, "listener");
  }

  TransportListener[] listeners() {
    return listeners;
  }

  void packet(Flow flow, Packet packet, Arrival arrival) {
    for (TransportListener listener : listeners) {
      listener.onPacket(flow, packet, arrival);
    }
  }

  void datagram(Flow flow, Packet packet) {
    if (packet.destQp() > 1) {
      int length = packet.payloadLength();
      message.wrap(flow, MessageKind.SEND, packet.psn(), 1, Tag.of(packet, packet.opcode()));
      message.setBytes(
          packet.buffer(), packet.payloadOffset(), length, packet.payloadWireLength(), length);
      deliver(flow);
    }
    for (TransportListener listener : listeners) {
      listener.onDatagram(flow, packet);
    }
  }

  /** Delivers a SEND or WRITE, unless its packets disagree on what it is or how long. */
  void request(Flow flow, Message whole) {
    MessageKind kind = kindOf(whole.tag(0));
    int prefix = Tag.opcode(whole.tag(0)).prefixLength;
    wrap(flow, kind, whole, prefix);
    boolean consistent = true;
    if (prefix > 0 && reth.wrap(whole.buffer(), whole.offset(), whole.length(0))) {
      message.setRemoteAddress(reth.va(), reth.rkey());
      consistent = reth.dmaLength() == message.wireLength();
    }
    for (int i = 1; i < whole.fragmentCount(); i++) {
      consistent &= kindOf(whole.tag(i)) == kind;
    }
    if (consistent) {
      deliver(flow);
    } else {
      incomplete.wrap(
          flow, kind, DropReason.MALFORMED, message.psn(), flow.lastFrame, message.wireLength());
      giveUp(flow);
    }
  }

  /** Delivers a READ, with the address of its first byte if its request is known. */
  void read(Flow responder, Message whole, @Nullable PendingRead request) {
    wrap(responder, MessageKind.READ, whole, 0);
    if (request != null) {
      message.setRemoteAddress(request.va + request.length - whole.wireLength(), request.rkey);
    }
    deliver(responder);
  }

  /**
   * Reports a drop, with its missing PSNs as the READ requests correct them.
   *
   * @param excused how many at the start are no part of it
   * @param more how many to add at the end, or if negative to take off
   */
  void dropped(Flow flow, DropReason reason, Missing missing, int excused, int more) {
    if (missing.heldFragments() == 0) {
      incomplete.wrap(flow, null, reason, missing.first(0) + excused, flow.lastFrame, 0);
    } else {
      long tag = missing.heldTag(0);
      long bytes = missing.heldWireBytes() - Tag.opcode(tag).prefixLength;
      long frame = Tag.frame(tag, flow.lastFrame);
      incomplete.wrap(flow, kindOf(tag), reason, missing.heldSequence(0), frame, bytes);
    }
    for (int i = 0; i < missing.rangeCount(); i++, excused = 0) {
      int count = missing.count(i) - excused + (i == missing.rangeCount() - 1 ? more : 0);
      incomplete.addMissing(missing.first(i) + excused, count);
    }
    if (!incomplete.isGap() || incomplete.rangeCount() > 0) {
      giveUp(flow);
    }
  }

  /** Reports responses that claim to be a whole READ, and are only the end of this one. */
  void tail(Flow responder, Message tail, PendingRead read) {
    int psn = tail.firstSequence();
    incomplete.wrap(
        responder, MessageKind.READ, DropReason.MALFORMED, psn, read.frame, tail.wireLength());
    incomplete.addMissing(read.psn, read.indexOf(psn));
    giveUp(responder);
  }

  /** Reports a READ of which only the request came. */
  void unanswered(Flow responder, PendingRead read, int packets, DropReason reason) {
    incomplete.wrap(responder, MessageKind.READ, reason, read.psn, read.frame, 0);
    incomplete.addMissing(read.psn, packets);
    giveUp(responder);
  }

  private void wrap(Flow flow, MessageKind kind, Message whole, int prefix) {
    int packets = whole.fragmentCount();
    message.wrap(flow, kind, whole.firstSequence(), packets, whole.tag(packets - 1));
    int prefixHere = Math.min(prefix, whole.length(0));
    message.setBytes(
        whole.buffer(),
        whole.offset() + prefixHere,
        whole.length() - prefixHere,
        whole.wireLength() - prefix,
        whole.intactLength() - prefixHere);
  }

  private void deliver(Flow flow) {
    flow.counters.add(Count.MESSAGES, 1);
    flow.counters.add(Count.BYTES, message.wireLength());
    for (TransportListener listener : listeners) {
      listener.onMessage(message);
    }
  }

  private void giveUp(Flow flow) {
    if (incomplete.isGap()) {
      flow.counters.add(Count.GAPS, 1);
    } else {
      flow.counters.add(Count.INCOMPLETE, 1);
    }
    for (TransportListener listener : listeners) {
      listener.onIncomplete(incomplete);
    }
  }

  private static MessageKind kindOf(long tag) {
    return Objects.requireNonNull(Tag.opcode(tag).operation().kind());
  }
}
