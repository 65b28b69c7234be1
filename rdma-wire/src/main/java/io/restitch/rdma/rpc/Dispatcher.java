package io.restitch.rdma.rpc;

import io.restitch.rdma.rpc.Direction.Traffic;
import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.MessageKind;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.Service;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportMessage;
import io.restitch.sequencing.SerialSpace;

/** Sorts the transport's messages into RPC SENDs, transfers of chunks and everything else. */
final class Dispatcher implements TransportListener {
  private static final int LARGEST_MTU = 4096;

  private final RpcHandler handler;
  private final Backlog backlog;
  private final Delivery delivery;
  private final Eviction eviction;
  private final RpcCounters counters;
  private final XidMatcher xids = new XidMatcher();
  private final StrayReads strayReads = new StrayReads();
  private final OfferedMemory offeredMemory = new OfferedMemory();

  Dispatcher(RpcTracker.Builder settings, Backlog backlog, RpcCounters counters) {
    this.backlog = backlog;
    this.counters = counters;
    handler = settings.handler;
    delivery = new Delivery(settings, backlog, counters);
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
    Direction server = backlog.open(flow);
    if (early == null) {
      int mtu = flow.mtu() == 0 ? LARGEST_MTU : flow.mtu();
      record(server, request.psn(), Math.clamp((length + mtu - 1) / mtu, 1, 1 << 23), false);
    } else {
      record(server, early.psn, early.psnCount, true);
      onTransfer(early, true, request.reth().rkey(), request.reth().va());
    }
    delivery.onRequest(server);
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
    RpcHeader header = delivery.layout.header;
    Recognizer.Kind kind =
        Recognizer.recognize(
            header, send.buffer(), send.offset(), send.intactLength(), send.wireLength());
    boolean standsAlone = Recognizer.standsAlone(kind, header);
    if (kind == Recognizer.Kind.OTHER && backlog.find(send.flow()) == null) {
      return;
    }
    Direction direction = backlog.open(send.flow());
    long psn = record(direction, send.psn(), psnCount(send), true);
    if (!standsAlone && (kind == Recognizer.Kind.OTHER || !backlog.isProven(direction))) {
      onOther(direction, send);
    } else if (kind != Recognizer.Kind.DONE) {
      backlog.advance(send.timeNs());
      backlog.markRpc(direction);
      PendingRpc message = backlog.addMessage(direction, send);
      try {
        message.begin(header, kind == Recognizer.Kind.CALL, psn);
        if (!message.isCall) {
          direction.highestReplyPsn = Math.max(direction.highestReplyPsn, message.replyPsn);
        } else if (header.proc() != RpcHeader.Proc.NOMSG) {
          int start = header.encodedLength();
          long lead = Math.min(message.length - start, Recognizer.firstPosition(header.readList()));
          message.procedure.read(message.buffer, message.offset + start, lead);
        }
        offeredMemory.record(message, header);
        pairAndAdvance(message);
      } finally {
        backlog.keepMessage(message);
      }
      eviction.limitWaitingReplies(direction);
    }
    delivery.onRequest(direction);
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
    Direction server = isRead ? direction.peer() : direction;
    if (server != null && data.hasRemoteAddress()) {
      record(server, data.psn(), psnCount(data), true);
    }
    if (!eviction.admits(data.intactLength(), proven)) {
      counters.unclaimed += proven ? 1 : 0;
    } else if (data.wireLength() > 0) {
      backlog.advance(data.timeNs());
      Transfer transfer = backlog.addTransfer(direction, data, proven);
      try {
        if (data.hasRemoteAddress()) {
          onTransfer(transfer, isRead, data.rkey(), data.va());
        } else {
          transfer.psnCount = psnCount(data);
          onStrayRead(transfer);
        }
      } finally {
        backlog.keep(transfer);
      }
    }
    if (server != null) {
      delivery.onRequest(server);
    }
  }

  private void onStrayRead(Transfer transfer) {
    StrayReads.Request request = strayReads.requestOf(transfer, offeredMemory);
    if (request == null) {
      strayReads.add(transfer);
      return;
    }
    Direction server = transfer.direction.peer();
    if (server != null) {
      record(server, transfer.psn, transfer.psnCount, true);
    }
    onTransfer(transfer, true, request.handle, request.address);
  }

  private void onTransfer(Transfer transfer, boolean isRead, int handle, long address) {
    transfer.address = address;
    if (delivery.finder.file(transfer, isRead, handle)) {
      delivery.onTransfer(transfer, isRead, handle);
    } else {
      delivery.end(transfer, RpcDropReason.BYTE_LIMIT);
    }
  }

  private long record(Direction direction, int psn, int count, boolean isFinished) {
    long unwrapped = direction.record(psn, count, isFinished);
    if (direction.byAge.isLinked()) {
      backlog.charge(direction);
    }
    return unwrapped;
  }

  private static int psnCount(TransportMessage message) {
    return SerialSpace.BITS_24.wrap(message.lastPsn() - message.psn()) + 1;
  }
}
