package io.restitch.rdma.rpc;

import io.restitch.sequencing.Deadlines;
import org.jspecify.annotations.Nullable;

/** Keeps a tracker within its limits on age and bytes. The stalest holder goes first. */
final class Eviction {
  /** How much is held for flows that may turn out to carry no RPC. */
  private static final long MAX_UNPROVEN_BYTES = 16 << 20;

  /** How many replies, none with a call, show that a capture has only their direction. */
  private static final int MAX_REPLIES_WITHOUT_CALLS = 256;

  private final Holdings holdings;
  private final Delivery delivery;
  private final long maxBytes;
  private final long maxUnprovenBytes;

  Eviction(long maxBytes, Holdings holdings, Delivery delivery) {
    this.maxBytes = maxBytes;
    this.holdings = holdings;
    this.delivery = delivery;
    maxUnprovenBytes = Math.min(MAX_UNPROVEN_BYTES, maxBytes / 2);
  }

  /** Tells whether a piece is small enough to be held at all. */
  boolean admits(int bytes, boolean proven) {
    return bytes <= (proven ? maxBytes : maxUnprovenBytes);
  }

  void expire(long timeNs) {
    long nowNs = holdings.advance(timeNs);
    for (Pending message;
        (message = holdings.messages.oldest()) != null && isDue(message, nowNs); ) {
      end(message, RpcDropReason.AGED);
    }
    expire(holdings.pieces, nowNs);
    expire(holdings.unproven, nowNs);
  }

  void trim() {
    for (Piece piece;
        holdings.unprovenBytes() > maxUnprovenBytes
            && (piece = holdings.unproven.oldest()) != null; ) {
      if (holdings.isProven(piece.direction)) {
        holdings.prove(piece);
      } else {
        dismiss(piece.direction);
      }
    }
    for (Direction direction;
        holdings.bytes() > maxBytes && (direction = holdings.directions.oldest()) != null; ) {
      Held piece = staler(holdings.pieces.oldest(), holdings.unproven.oldest());
      Held held = staler(piece, holdings.messages.oldest());
      if (held == null || direction.lastUse < held.arrival) {
        end(direction, RpcDropReason.BYTE_LIMIT);
      } else if (held instanceof Pending message) {
        end(message, RpcDropReason.BYTE_LIMIT);
      } else {
        delivery.end((Piece) held, RpcDropReason.BYTE_LIMIT);
      }
    }
  }

  /** Stops holding a direction's data, until it or its opposite is seen to carry RPC. */
  void dismiss(Direction direction) {
    direction.traffic = Direction.Traffic.OTHER;
    for (Piece piece; (piece = direction.pieces.oldest()) != null; ) {
      holdings.release(piece);
    }
  }

  void limitWaitingReplies(Direction direction) {
    if (direction.messages.size() > MAX_REPLIES_WITHOUT_CALLS) {
      stopWaitingForCalls(direction);
    }
  }

  void end(Direction direction, RpcDropReason reason) {
    for (Pending message; (message = direction.messages.oldest()) != null; ) {
      delivery.end(message, reason);
    }
    for (Piece piece; (piece = direction.pieces.oldest()) != null; ) {
      delivery.end(piece, reason);
    }
    holdings.release(direction);
  }

  void endAll() {
    for (Direction direction; (direction = holdings.directions.oldest()) != null; ) {
      end(direction, RpcDropReason.CLOSED);
    }
    holdings.buffers.clear();
  }

  private void end(Pending message, RpcDropReason reason) {
    Direction direction = message.direction;
    boolean lacksCall = !message.isCall && message.byXid.isLinked();
    delivery.end(message, reason);
    if (lacksCall) {
      stopWaitingForCalls(direction);
    }
  }

  private void stopWaitingForCalls(Direction direction) {
    if (direction.hasPaired || direction.callsUnseen) {
      return;
    }
    direction.callsUnseen = true;
    for (var link = direction.messages.first(); link != null; ) {
      Pending message = link.member;
      link = link.next();
      if (!message.isCall) {
        delivery.advance(message);
      }
    }
  }

  private void expire(Chain<Piece> pieces, long nowNs) {
    for (Piece piece; (piece = pieces.oldest()) != null && isDue(piece, nowNs); ) {
      delivery.end(piece, RpcDropReason.AGED);
    }
  }

  private static boolean isDue(Held held, long nowNs) {
    return held.deadlineNs <= nowNs && held.deadlineNs != Deadlines.NEVER;
  }

  private static @Nullable Held staler(@Nullable Held one, @Nullable Held other) {
    return one == null || (other != null && other.arrival < one.arrival) ? other : one;
  }
}
