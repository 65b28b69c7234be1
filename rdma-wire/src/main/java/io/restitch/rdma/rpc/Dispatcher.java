package io.restitch.rdma.rpc;

import io.restitch.rdma.rpc.Direction.Traffic;
import io.restitch.rdma.rpc.Recognizer.Kind;
import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.MessageKind;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.Service;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportMessage;
import org.jspecify.annotations.Nullable;

/** Sorts the transport's messages into RPC SENDs, transfers of chunk data and everything else. */
final class Dispatcher implements TransportListener {
  private static final int LARGEST_MTU = 4096;

  private final RpcHandler handler;
  private final Backlog backlog;
  private final Delivery delivery;
  private final Eviction eviction;
  private final RpcCounters counters;
  private final RpcHeader header = new RpcHeader();
  private final XidMatcher xids = new XidMatcher();
  private final StrayReads strayReads = new StrayReads();
  private final OfferedMemory offeredMemory = new OfferedMemory();

  Dispatcher(RpcTracker.Builder settings, Backlog backlog, RpcCounters counters) {
    this.backlog = backlog;
    this.counters = counters;
    handler = settings.handler;
    delivery = new Delivery(settings, header, backlog, counters);
    eviction = new Eviction(settings.maxBytes, backlog, delivery);
  }

  @Override
  public void onMessage(TransportMessage message) {
    if (message.flow().service() != Service.RC) {
      return;
    }
    try {
      if (message.kind() == MessageKind.SEND) {
        onSend(message);
      } else {
        onData(message, message.kind() == MessageKind.READ);
      }
    } finally {
      // Done last, so that a handler which throws here cannot cost the tracker this message.
      eviction.expire(message.timeNs());
      eviction.trim();
    }
  }

  @Override
  public void onReadRequest(Flow flow, Packet request) {
    long length = request.reth().dmaLength();
    Transfer early = strayReads.take(flow, request.psn(), length);
    if (flow.reverse() == null) {
      strayReads.add(flow, request);
    }
    if (early == null && backlog.find(flow) == null) {
      return;
    }
    Direction responder = backlog.open(flow);
    responder.servesChunks = true;
    if (early == null) {
      int mtu = flow.mtu() == 0 ? LARGEST_MTU : flow.mtu();
      int packets = Math.clamp(Math.ceilDiv(length, mtu), 1, 1 << 23);
      backlog.record(responder, request.psn(), packets, false);
    } else {
      onTransfer(early, true, request.reth().rkey(), request.reth().va(), responder);
    }
    delivery.onRequest(responder);
    eviction.trim();
  }

  @Override
  public void onRestart(Flow flow) {
    Direction old = backlog.find(flow);
    if (old != null) {
      eviction.end(old, RpcDropReason.RESTARTED);
      Direction fresh = backlog.open(flow);
      fresh.lastReverse = fresh.lastReverse == null ? old.lastReverse : fresh.lastReverse;
    }
  }

  @Override
  public void onDisconnect(Flow flow) {
    Direction direction = backlog.find(flow);
    if (direction != null) {
      direction.disconnected = true;
    }
  }

  @Override
  public void onFlowEnd(Flow flow, boolean evicted) {
    Direction direction = backlog.find(flow);
    if (direction != null) {
      eviction.end(direction, evicted ? RpcDropReason.FLOW_LIMIT : RpcDropReason.CLOSED);
    }
  }

  @Override
  public void onFinish() {
    eviction.endAll();
  }

  // Long enough that the JIT compiles it on its own. Inlined into the transport's call chain, its
  // loads would pass the limit on inlining depth and become calls.
  private void onSend(TransportMessage send) {
    Kind shown =
        Recognizer.recognize(
            header, send.buffer(), send.offset(), send.intactLength(), send.wireLength());
    if (shown == Kind.OTHER && backlog.find(send.flow()) == null) {
      return;
    }
    Direction direction = backlog.open(send.flow());
    long psn = backlog.record(direction, send.psn(), HeldMessage.psnCount(send), true);
    if (Recognizer.standsAlone(shown, header, send.intactLength())) {
      backlog.markRpc(direction);
    }
    boolean isHeaderCut = shown == Kind.CUT_IN_LISTS;
    Kind kind =
        isHeaderCut || shown == Kind.CUT_AFTER_LISTS
            ? kindOfCut(send, direction, isHeaderCut)
            : shown;
    if (kind == Kind.OTHER || !backlog.isProven(direction)) {
      direction.psns.markUnreadable(psn);
      onOther(direction, send);
    } else if (kind != Kind.DONE) {
      backlog.advance(send.timeNs());
      backlog.markRpc(direction);
      PendingRpc message = backlog.addMessage(direction, send);
      try {
        message.begin(header, kind == Kind.CALL, isHeaderCut, psn);
        direction.callsLessReplies += message.isCall ? 1 : -1;
        if (!isHeaderCut) {
          learnFrom(message);
        } else if (message.isCall) {
          direction.psns.markUnreadable(psn);
        }
        pairAndAdvance(message);
      } finally {
        backlog.keepMessage(message);
      }
      eviction.limitWaitingReplies(direction);
    }
    delivery.onRequest(direction);
  }

  /** Tells a call from a reply, for a SEND that is cut before it says which it is. */
  private Kind kindOfCut(TransportMessage send, Direction direction, boolean isHeaderCut) {
    if (send.hasInvalidatedKey()) {
      return Kind.REPLY;
    }
    return isHeaderCut || header.hasChunks() ? direction.kindWithChunks() : Kind.OTHER;
  }

  /** Takes what a new message's whole header, and a call's first words, have to tell. */
  private void learnFrom(PendingRpc message) {
    if (header.hasChunks()) {
      offeredMemory.record(message, header);
      if (message.isCall) {
        message.direction.offersChunks = true;
        Ownership.observe(message);
      }
    }
    if (message.isCall && header.proc() != RpcHeader.Proc.NOMSG) {
      int start = header.encodedLength();
      long lead = Math.min(message.length - start, Recognizer.firstPosition(header.readList()));
      message.procedure.read(message.buffer, message.offset + start, lead);
    }
  }

  private void pairAndAdvance(PendingRpc message) {
    PendingRpc other = xids.pair(message);
    if (other == null || other.settled) {
      if (other != null) {
        backlog.release(other);
      }
      delivery.advanceWrapped(message);
      return;
    }
    PendingRpc call = message.isCall ? message : other;
    PendingRpc reply = message.isCall ? other : message;
    if (reply.isError) {
      delivery.settle(call, RpcDropReason.REFUSED);
    } else {
      delivery.advance(call);
    }
    delivery.advance(reply);
  }

  private void onOther(Direction direction, TransportMessage send) {
    Direction peer = direction.peer();
    if (direction.traffic == Traffic.RPC || (peer != null && peer.traffic == Traffic.RPC)) {
      counters.unreadable++;
      handler.onUnreadable(send);
    } else if (!send.isCut()) {
      eviction.dismiss(direction);
    }
  }

  private void onData(TransportMessage data, boolean isRead) {
    Direction direction = backlog.open(data.flow());
    boolean proven = backlog.isProven(direction);
    if (!proven && direction.traffic == Traffic.OTHER) {
      return;
    }
    if (!eviction.admits(data.intactLength(), proven)) {
      counters.unclaimed += proven ? 1 : 0;
      return;
    }
    Direction responder = isRead ? direction.peer() : direction;
    if (data.wireLength() > 0) {
      backlog.advance(data.timeNs());
      Transfer transfer = backlog.addTransfer(direction, data, proven);
      try {
        if (data.hasRemoteAddress()) {
          onTransfer(transfer, isRead, data.rkey(), data.va(), responder);
        } else {
          onStrayRead(transfer);
        }
      } finally {
        backlog.keep(transfer);
      }
    } else if (responder != null) {
      backlog.record(responder, data.psn(), 1, true);
    }
    if (responder != null) {
      delivery.onRequest(responder);
    }
  }

  private void onStrayRead(Transfer transfer) {
    StrayReads.Request request = strayReads.requestOf(transfer, offeredMemory);
    if (request == null) {
      strayReads.add(transfer);
    } else {
      onTransfer(transfer, true, request.handle, request.address, transfer.direction.peer());
    }
  }

  /** Takes a transfer whose memory is known, with the direction that asked for it if that is. */
  private void onTransfer(
      Transfer transfer, boolean isRead, int handle, long address, @Nullable Direction responder) {
    transfer.address = address;
    transfer.responder = responder;
    if (responder != null) {
      responder.servesChunks = true;
      transfer.unwrappedPsn = backlog.record(responder, transfer.psn, transfer.psnCount, true);
    }
    delivery.onTransfer(transfer, isRead, handle);
  }
}
