package io.restitch.rdma.rpc;

import io.restitch.sequencing.Deadlines;
import org.jspecify.annotations.Nullable;

/** Keeps a tracker within its limits on age and bytes. The stalest holder goes first. */
final class Eviction {
  /** How much is held for flows that may turn out to carry no RPC. */
  private static final long MAX_UNPROVEN_BYTES = 16 << 20;

  /** How many replies, none with a call, show that a capture has only their direction. */
  private static final int MAX_REPLIES_WITHOUT_CALLS = 256;

  private final Backlog backlog;
  private final Delivery delivery;
  private final long maxBytes;
  private final long maxUnprovenBytes;

  Eviction(long maxBytes, Backlog backlog, Delivery delivery) {
    this.maxBytes = maxBytes;
    this.backlog = backlog;
    this.delivery = delivery;
    maxUnprovenBytes = Math.min(MAX_UNPROVEN_BYTES, maxBytes / 2);
  }

  /** Tells whether a transfer is small enough to be held at all. */
  boolean admits(int bytes, boolean proven) {
    return bytes <= (proven ? maxBytes : maxUnprovenBytes);
  }

  void expire(long timeNs) {
    long nowNs = backlog.advance(timeNs);
    for (PendingRpc message;
        (message = backlog.messages.oldest()) != null && isDue(message, nowNs); ) {
      end(message, RpcDropReason.AGED);
    }
    expire(backlog.transfers, nowNs);
    expire(backlog.unproven, nowNs);
  }

  void trim() {
    for (Transfer transfer;
        backlog.unprovenBytes() > maxUnprovenBytes
            && (transfer = backlog.unproven.oldest()) != null; ) {
      if (backlog.isProven(transfer.direction)) {
        backlog.prove(transfer);
      } else {
        dismiss(transfer.direction);
      }
    }
    for (Direction direction;
        backlog.bytes() > maxBytes && (direction = backlog.directions.oldest()) != null; ) {
      HeldMessage transfer = staler(backlog.transfers.oldest(), backlog.unproven.oldest());
      HeldMessage held = staler(transfer, backlog.messages.oldest());
      if (held == null || direction.lastUse < held.arrival) {
        end(direction, RpcDropReason.BYTE_LIMIT);
      } else if (held instanceof PendingRpc message) {
        end(message, RpcDropReason.BYTE_LIMIT);
      } else {
        delivery.end((Transfer) held, RpcDropReason.BYTE_LIMIT);
      }
    }
  }

  /** Stops holding a direction's data, until it or its opposite is seen to carry RPC. */
  void dismiss(Direction direction) {
    direction.traffic = Direction.Traffic.OTHER;
    for (Transfer transfer; (transfer = direction.transfers.oldest()) != null; ) {
      backlog.release(transfer);
    }
  }

  void limitWaitingReplies(Direction direction) {
    if (direction.messages.size() > MAX_REPLIES_WITHOUT_CALLS) {
      stopWaitingForCalls(direction);
    }
  }

  void end(Direction direction, RpcDropReason reason) {
    for (PendingRpc message; (message = direction.messages.oldest()) != null; ) {
      delivery.end(message, reason);
    }
    for (Transfer transfer; (transfer = direction.transfers.oldest()) != null; ) {
      delivery.end(transfer, reason);
    }
    backlog.release(direction);
  }

  void endAll() {
    for (Direction direction; (direction = backlog.directions.oldest()) != null; ) {
      end(direction, RpcDropReason.CLOSED);
    }
    backlog.buffers.clear();
  }

  private void end(PendingRpc message, RpcDropReason reason) {
    Direction direction = message.direction;
    boolean lacksCall = !message.isCall && message.byXid.isLinked();
    delivery.end(message, reason);
    if (lacksCall) {
      stopWaitingForCalls(direction);
    }
  }

  private void stopWaitingForCalls(Direction direction) {
    if (direction.hasPairedReply || direction.callsUnseen) {
      return;
    }
    direction.callsUnseen = true;
    for (var link = direction.messages.first(); link != null; ) {
      PendingRpc message = link.member;
      link = link.next();
      if (!message.isCall) {
        delivery.advance(message);
      }
    }
  }

  private void expire(Chain<Transfer> transfers, long nowNs) {
    for (Transfer transfer; (transfer = transfers.oldest()) != null && isDue(transfer, nowNs); ) {
      delivery.end(transfer, RpcDropReason.AGED);
    }
  }

  private static boolean isDue(HeldMessage held, long nowNs) {
    return held.deadlineNs <= nowNs && held.deadlineNs != Deadlines.NEVER;
  }

  private static @Nullable HeldMessage staler(
      @Nullable HeldMessage one, @Nullable HeldMessage other) {
    return one == null || (other != null && other.arrival < one.arrival) ? other : one;
  }
}
