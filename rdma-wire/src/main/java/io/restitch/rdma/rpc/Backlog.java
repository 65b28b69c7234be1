package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.TransportMessage;
import io.restitch.sequencing.Deadlines;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.agrona.collections.Long2LongCounterMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Everything that a tracker holds, oldest first, and what it costs. */
final class Backlog {
  /** How many objects of each kind are kept for reuse. */
  static final int MAX_SPARES = 4096;

  // Estimates of the heap that an object takes, with its links and index entries.
  private static final int PENDING_BYTES = 512;
  private static final int TRANSFER_BYTES = 384;

  /** How many arrivals stale a busy direction's place in its list may be. */
  private static final int RELIST_INTERVAL = 64;

  final Chain<Direction> directions = new Chain<>();
  final Chain<PendingRpc> messages = new Chain<>();
  final Chain<Transfer> transfers = new Chain<>();

  /** The transfers of directions that have not shown yet whether they carry RPC. */
  final Chain<Transfer> unproven = new Chain<>();

  final BufferPool buffers;

  private final Long2ObjectHashMap<Direction> byFlow = new Long2ObjectHashMap<>();
  private final Long2LongCounterMap rpcByHostPair = new Long2LongCounterMap(0);
  private final ArrayDeque<PendingRpc> spareMessages = new ArrayDeque<>();
  private final ArrayDeque<Transfer> spareTransfers = new ArrayDeque<>();
  private final long maxAgeNs;
  private long nowNs = Long.MIN_VALUE;
  private long arrivals;
  private long bytes;
  private long unprovenBytes;

  Backlog(long maxBytes, long maxAgeNs) {
    this.maxAgeNs = maxAgeNs;
    buffers = new BufferPool(maxBytes);
  }

  long bytes() {
    return bytes;
  }

  long unprovenBytes() {
    return unprovenBytes;
  }

  /** Moves the clock, which never goes back, and returns it. */
  long advance(long timeNs) {
    nowNs = Math.max(nowNs, timeNs);
    return nowNs;
  }

  @Nullable Direction find(Flow flow) {
    return byFlow.get(flow.id());
  }

  /** Returns a flow's direction, joined to the opposite one if the transport has paired them. */
  Direction open(Flow flow) {
    Direction direction = use(flow);
    Flow reverse = flow.reverse();
    Direction opposite = direction.opposite;
    if (reverse != null
        && (opposite == null || opposite.flow != reverse || !opposite.byAge.isLinked())) {
      opposite = use(reverse);
      direction.opposite = opposite;
      direction.lastReverse = reverse;
      opposite.opposite = direction;
      opposite.lastReverse = flow;
    }
    return direction;
  }

  /** Records a request in its direction's history, and returns its first PSN unwrapped. */
  long record(Direction direction, int psn, int count, boolean isFinished) {
    long unwrapped = direction.psns.record(psn, count, isFinished);
    if (direction.byAge.isLinked()) {
      charge(direction);
    }
    return unwrapped;
  }

  void markRpc(Direction direction) {
    if (direction.traffic != Direction.Traffic.RPC) {
      direction.traffic = Direction.Traffic.RPC;
      rpcByHostPair.incrementAndGet(direction.flow.hostPairId());
    }
  }

  /** Tells whether a direction, or what may be its opposite, has carried RPC. */
  boolean isProven(Direction direction) {
    Direction peer = direction.peer();
    if (direction.traffic == Direction.Traffic.RPC) {
      return true;
    }
    return peer != null
        ? peer.traffic == Direction.Traffic.RPC
        : direction.traffic == Direction.Traffic.UNKNOWN
            && rpcByHostPair.containsKey(direction.flow.hostPairId());
  }

  PendingRpc addMessage(Direction direction, TransportMessage send) {
    PendingRpc message =
        spareMessages.isEmpty() ? new PendingRpc(direction) : spareMessages.removeLast();
    add(message, direction, send, PENDING_BYTES);
    return message;
  }

  Transfer addTransfer(Direction direction, TransportMessage data, boolean proven) {
    Transfer transfer =
        spareTransfers.isEmpty() ? new Transfer(direction) : spareTransfers.removeLast();
    add(transfer, direction, data, TRANSFER_BYTES);
    // A transfer may come before its message, which is to find it still here when it ages out.
    transfer.deadlineNs = Deadlines.after(transfer.deadlineNs, maxAgeNs);
    (proven ? transfers : unproven).append(transfer.byAge);
    unprovenBytes += proven ? 0 : TRANSFER_BYTES + transfer.length;
    direction.transfers.append(transfer.byDirection);
    return transfer;
  }

  /** Counts a transfer with the others, now that its direction is known to carry RPC. */
  void prove(Transfer transfer) {
    leaveProbation(transfer);
    transfers.append(transfer.byAge);
  }

  /** Lists a message that is still needed. Most replies are not, and so never join a list. */
  void keepMessage(PendingRpc message) {
    if (message.arrival != 0) {
      messages.append(message.byAge);
      message.direction.messages.append(message.byDirection);
      keep(message);
    }
  }

  /** Copies the bytes of something that is still needed, as its handler is about to return. */
  void keep(HeldMessage held) {
    if (held.arrival != 0 && held.buffer != MemorySegment.NULL) {
      MemorySegment copy = buffers.take(held.length);
      MemorySegment.copy(held.buffer, held.offset, copy, 0, held.length);
      held.buffer = copy;
      held.offset = 0;
      held.ownsBuffer = true;
      bytes += copy.byteSize();
    }
  }

  void releaseBytes(HeldMessage held) {
    if (held.ownsBuffer) {
      bytes -= held.buffer.byteSize();
      buffers.give(held.buffer);
      held.ownsBuffer = false;
    }
    held.buffer = MemorySegment.NULL;
  }

  void release(PendingRpc message) {
    message.byAge.unlink();
    message.byDirection.unlink();
    message.byXid.unlink();
    message.waiting.unlink();
    release(message, PENDING_BYTES, spareMessages);
  }

  void release(Transfer transfer) {
    leaveProbation(transfer);
    transfer.byAge.unlink();
    transfer.byHandle.unlink();
    transfer.byDirection.unlink();
    transfer.claimant = null;
    transfer.responder = null;
    release(transfer, TRANSFER_BYTES, spareTransfers);
  }

  /** Forgets an empty direction. Messages of the opposite one may still consult its PSNs. */
  void release(Direction direction) {
    byFlow.remove(direction.flow.id());
    direction.byAge.unlink();
    direction.opposite = null;
    bytes -= direction.chargedBytes;
    if (direction.traffic == Direction.Traffic.RPC) {
      rpcByHostPair.decrementAndGet(direction.flow.hostPairId());
    }
  }

  private <T extends HeldMessage> void release(T held, int objectBytes, ArrayDeque<T> spares) {
    releaseBytes(held);
    held.arrival = 0;
    bytes -= objectBytes;
    if (spares.size() < MAX_SPARES) {
      spares.addLast(held);
    }
  }

  private Direction use(Flow flow) {
    Direction direction = find(flow);
    if (direction == null) {
      direction = new Direction(flow);
      byFlow.put(flow.id(), direction);
      charge(direction);
    }
    direction.lastUse = arrivals + 1;
    if (direction.listedAt + RELIST_INTERVAL <= arrivals || !direction.byAge.isLinked()) {
      direction.listedAt = arrivals;
      directions.append(direction.byAge);
    }
    return direction;
  }

  private void add(
      HeldMessage held, Direction direction, TransportMessage message, int objectBytes) {
    held.borrow(direction, message);
    held.arrival = ++arrivals;
    held.deadlineNs = Deadlines.after(nowNs, maxAgeNs);
    bytes += objectBytes;
  }

  /** Takes note of a direction's ranges having grown. Their arrays never shrink. */
  private void charge(Direction direction) {
    long growth = Math.max(0, direction.footprint() - direction.chargedBytes);
    direction.chargedBytes += growth;
    bytes += growth;
  }

  private void leaveProbation(Transfer transfer) {
    unprovenBytes -= transfer.byAge.isIn(unproven) ? TRANSFER_BYTES + transfer.length : 0;
  }
}
