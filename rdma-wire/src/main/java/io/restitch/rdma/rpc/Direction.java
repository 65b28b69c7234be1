package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.Flow;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a connection. A call and the data of its READs travel in one direction, and so
 * do a reply and its WRITEs, so chunks are found even when the two are never paired.
 */
final class Direction {
  /** What the direction's SENDs have shown it to carry. */
  enum Traffic {
    UNKNOWN,
    RPC,
    OTHER
  }

  final Flow flow;
  final PsnHistory psns = new PsnHistory();
  final Chain<PendingRpc> messages = new Chain<>();
  final Chain<Transfer> transfers = new Chain<>();

  /** The messages that wait for a gap in this direction's PSNs to close. */
  final Chain<PendingRpc> waitingForGaps = new Chain<>();

  Traffic traffic = Traffic.UNKNOWN;
  boolean disconnected;

  // Kept by Backlog.
  final Chain.Link<Direction> byAge = new Chain.Link<>(this);
  @Nullable Direction opposite;
  long lastUse;
  long listedAt;
  long chargedBytes;

  /** The flow that this one was last paired with. The transport forgets that at a restart. */
  @Nullable Flow lastReverse;

  // How its replies have found their calls. If none does for long, they stop waiting for them.
  boolean hasPairedReply;
  long unpairedReplies;
  boolean callsUnseen;

  // Kept by OfferedMemory: how many of its messages have named memory, and whether two the same.
  long chunkedMessages;
  boolean reusesMemory;

  // Its role: whether its calls offer chunks, and whether it READs or WRITEs the other end's.
  boolean offersChunks;
  boolean servesChunks;
  long callsLessReplies;

  Direction(Flow flow) {
    this.flow = flow;
  }

  /** Returns the opposite direction, if the transport has paired the two. */
  @Nullable Direction peer() {
    return opposite != null && opposite.flow == flow.reverse() ? opposite : null;
  }

  /**
   * Returns what this direction's SENDs with chunks are, for one that is cut before it says. That
   * is {@code OTHER} before anything shows a role, and once the backchannel has had chunks too.
   */
  Recognizer.Kind kindWithChunks() {
    Direction peer = peer();
    boolean calls = offersChunks || (peer != null && peer.servesChunks);
    boolean replies = servesChunks || (peer != null && peer.offersChunks);
    if (!calls && !replies) {
      long excess = callsLessReplies - (peer == null ? 0 : peer.callsLessReplies);
      calls = excess > 0;
      replies = excess < 0;
    }
    return calls == replies
        ? Recognizer.Kind.OTHER
        : calls ? Recognizer.Kind.CALL : Recognizer.Kind.REPLY;
  }

  /** Estimates the heap that this direction takes. */
  long footprint() {
    return 512 + psns.footprint();
  }
}
