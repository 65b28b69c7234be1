package io.restitch.rdma.transport;

import org.jspecify.annotations.Nullable;

/** Keeps each flow's pending READs in PSN order, and reuses their records. */
final class ReadLedger {
  private @Nullable PendingRead spare;
  private int size;

  /** Returns how many READs are pending in all flows. */
  int size() {
    return size;
  }

  /** Returns the flow's last pending READ that starts at or before a PSN. */
  static @Nullable PendingRead atOrBefore(Flow flow, int psn) {
    PendingRead read = flow.nearRead;
    while (read != null && read.indexOf(psn) < 0) {
      read = read.older;
    }
    if (read == null) {
      return null;
    }
    while (read.newer != null && read.newer.indexOf(psn) >= 0) {
      read = read.newer;
    }
    if (flow.nearRead != read) {
      flow.nearRead = read;
    }
    return read;
  }

  /** Returns a record of a request, to be {@linkplain #insert inserted} or {@link #recycle}d. */
  PendingRead describe(Packet request) {
    PendingRead read = spare == null ? new PendingRead() : spare;
    spare = read.newer;
    Reth reth = request.reth();
    read.isRead = request.opcode().operation() == Operation.READ_REQUEST;
    read.psn = request.psn();
    read.va = reth.va();
    read.rkey = reth.rkey();
    read.length = read.isRead ? reth.dmaLength() : 0;
    read.cut = read.isRead && !request.has(Extension.RETH);
    read.frame = request.frame();
    read.answered = false;
    read.retriedInPart = false;
    read.leastRetry = Integer.MAX_VALUE;
    read.mostRetry = 0;
    return read;
  }

  void insert(Flow flow, @Nullable PendingRead older, PendingRead read) {
    read.older = older;
    read.newer = older == null ? flow.oldestRead : older.newer;
    if (older == null) {
      flow.oldestRead = read;
    } else {
      older.newer = read;
    }
    if (read.newer != null) {
      read.newer.older = read;
    }
    flow.nearRead = read;
    flow.reads++;
    size++;
    Pairing.relistReader(flow);
  }

  void remove(Flow flow, PendingRead read) {
    if (read.older == null) {
      flow.oldestRead = read.newer;
    } else {
      read.older.newer = read.newer;
    }
    if (read.newer != null) {
      read.newer.older = read.older;
    }
    flow.nearRead = read.newer != null ? read.newer : read.older;
    flow.reads--;
    size--;
    Pairing.relistReader(flow);
    recycle(read);
  }

  void recycle(PendingRead read) {
    read.older = null;
    read.newer = spare;
    spare = read;
  }
}
