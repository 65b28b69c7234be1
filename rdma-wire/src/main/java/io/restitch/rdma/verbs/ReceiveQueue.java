package io.restitch.rdma.verbs;

import io.restitch.rdma.verbs.VerbsAbi.IbvContext;
import io.restitch.rdma.verbs.VerbsAbi.IbvRecvWr;
import java.lang.foreign.MemorySegment;

/**
 * The receiving half of a queue pair. Stage one or more receives, then {@link #post} them in one
 * call; nothing here makes garbage. A call that throws drops everything staged and not yet posted.
 */
public final class ReceiveQueue {
  final WorkRing ring;
  private final long queuePair;
  private final MemorySegment postRecv;

  ReceiveQueue(QueuePair owner, CompletionQueue completions, int depth, int maxSegments) {
    ring =
        new WorkRing(owner, completions, depth, maxSegments, Integer.MAX_VALUE, IbvRecvWr.SIZEOF);
    queuePair = owner.pointer;
    postRecv = Operations.find(owner.domain.device.context, IbvContext.OPS__POST_RECV);
  }

  /** Returns how many more receives may be staged. Polling their completions makes room. */
  public int available() {
    return ring.available();
  }

  /** Stages room for one message. On UD, its first 40 bytes are for the GRH. */
  public ReceiveQueue receive(long id, MemoryRegion region, long offset, int length) {
    ring.stage(id, Completion.Operation.RECEIVE, region, offset, length);
    return this;
  }

  /** Adds a further range to the receive staged last. */
  public ReceiveQueue scatter(MemoryRegion region, long offset, int length) {
    ring.extend(region, offset, length);
    return this;
  }

  /** Hands everything staged to the device. */
  public void post() {
    long batch = ring.batch();
    if (batch != 0) {
      int result = Operations.callBriefly(postRecv, queuePair, batch, ring.badRequest());
      ring.posted("ibv_post_recv", result);
    }
  }
}
