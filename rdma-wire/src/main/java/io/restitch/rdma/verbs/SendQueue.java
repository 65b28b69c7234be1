package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.VerbsAbi.IBV_SEND_FENCE;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_SEND_INLINE;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_SEND_SIGNALED;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_SEND_SOLICITED;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_WR_ATOMIC_CMP_AND_SWP;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_WR_ATOMIC_FETCH_AND_ADD;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_WR_RDMA_READ;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_WR_RDMA_WRITE;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_WR_RDMA_WRITE_WITH_IMM;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_WR_SEND;
import static io.restitch.rdma.verbs.VerbsAbi.IBV_WR_SEND_WITH_IMM;

import io.restitch.rdma.verbs.Completion.Operation;
import io.restitch.rdma.verbs.VerbsAbi.IbvContext;
import io.restitch.rdma.verbs.VerbsAbi.IbvSendWr;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/**
 * The sending half of a queue pair. Stage one or more requests, then {@link #post} them in one
 * call; nothing here makes garbage.
 *
 * {@snippet :
 * queuePair.sends()
 *     .write(1, data, 0, 4096, remoteAddress, rkey).unsignaled()
 *     .send(2, header, 0, 16).gather(body, 0, 100).immediate(7)
 *     .post();
 * }
 *
 * <p>A request's ranges are the device's until its completion, or a later one of this queue, is
 * polled. A call that throws drops everything staged and not yet posted.
 */
public final class SendQueue {
  final WorkRing ring;
  private final QueuePair owner;
  private final QueuePair.Type type;
  private final MemorySegment postSend;
  private final int maxInlineBytes;
  private final int maxUnsignaled;

  // Unsignaled requests in a row: through the one staged last, before it, and through those posted.
  private int run;
  private int runBeforeLatest;
  private int postedRun;

  SendQueue(
      QueuePair owner, CompletionQueue completions, int depth, int maxSegments, int inlineBytes) {
    this.owner = owner;
    type = owner.type();
    // Soft-RoCE reports success for a datagram above the MTU, and sends nothing.
    int maxBytes = type == QueuePair.Type.UD ? owner.port().mtu() : Integer.MAX_VALUE;
    ring = new WorkRing(owner, completions, depth, maxSegments, maxBytes, IbvSendWr.SIZEOF);
    postSend = Operations.find(owner.domain.device.context, IbvContext.OPS__POST_SEND);
    maxInlineBytes = inlineBytes;
    maxUnsignaled = depth / 2;
  }

  /** Returns how many more requests may be staged. Polling their completions makes room. */
  public int available() {
    return ring.available();
  }

  /** Stages a SEND, on RC or UC. */
  public SendQueue send(long id, MemoryRegion region, long offset, int length) {
    require(type != QueuePair.Type.UD, "send");
    stage(id, Operation.SEND, IBV_WR_SEND, region, offset, length);
    return this;
  }

  /** Stages a SEND of at most the MTU on UD, to queue pair {@code destQp} beyond {@code path}. */
  public SendQueue sendTo(
      long id,
      MemoryRegion region,
      long offset,
      int length,
      AddressHandle path,
      int destQp,
      int qkey) {
    require(type == QueuePair.Type.UD, "sendTo");
    long request = stage(id, Operation.SEND, IBV_WR_SEND, region, offset, length);
    try {
      IbvSendWr.WR__UD__AH.set(request, path.pointerFor(owner.domain));
      IbvSendWr.WR__UD__REMOTE_QPN.set(request, Arguments.within("destQp", destQp, 0, 0xFFFFFF));
    } catch (RuntimeException e) {
      throw ring.refuse(e);
    }
    IbvSendWr.WR__UD__REMOTE_QKEY.set(request, qkey);
    return this;
  }

  /** Stages a WRITE of a local range to the peer's memory, on RC or UC. */
  public SendQueue write(
      long id, MemoryRegion region, long offset, int length, long remoteAddress, int rkey) {
    require(type != QueuePair.Type.UD, "write");
    long request = stage(id, Operation.WRITE, IBV_WR_RDMA_WRITE, region, offset, length);
    return remote(request, remoteAddress, rkey);
  }

  /** Stages a READ of the peer's memory into a local range, on RC. */
  public SendQueue read(
      long id, MemoryRegion region, long offset, int length, long remoteAddress, int rkey) {
    require(type == QueuePair.Type.RC, "read");
    long request = stage(id, Operation.READ, IBV_WR_RDMA_READ, region, offset, length);
    return remote(request, remoteAddress, rkey);
  }

  /**
   * Stages an atomic addition to the peer's aligned 64-bit word, on RC. The word's old value
   * arrives at {@code offset}.
   */
  public SendQueue fetchAndAdd(
      long id, MemoryRegion region, long offset, long remoteAddress, int rkey, long addend) {
    require(type == QueuePair.Type.RC, "fetchAndAdd");
    long request =
        stage(id, Operation.FETCH_AND_ADD, IBV_WR_ATOMIC_FETCH_AND_ADD, region, offset, Long.BYTES);
    return atomic(request, remoteAddress, rkey, addend, 0);
  }

  /**
   * Stages an atomic replacement of the peer's aligned 64-bit word if it equals {@code expected},
   * on RC. The word's old value arrives at {@code offset}.
   */
  public SendQueue compareAndSwap(
      long id,
      MemoryRegion region,
      long offset,
      long remoteAddress,
      int rkey,
      long expected,
      long replacement) {
    require(type == QueuePair.Type.RC, "compareAndSwap");
    long request =
        stage(
            id, Operation.COMPARE_AND_SWAP, IBV_WR_ATOMIC_CMP_AND_SWP, region, offset, Long.BYTES);
    return atomic(request, remoteAddress, rkey, expected, replacement);
  }

  /** Adds a further local range to the SEND, WRITE or READ staged last. */
  public SendQueue gather(MemoryRegion region, long offset, int length) {
    long request = ring.latest();
    if (IbvSendWr.OPCODE.get(request) > IBV_WR_RDMA_READ) {
      throw ring.refuse(new IllegalStateException("an atomic has one range"));
    }
    ring.extend(region, offset, length);
    return ring.latestBytes() > maxInlineBytes ? flags(request, 0, IBV_SEND_INLINE) : this;
  }

  /** Gives the SEND or WRITE staged last an immediate. A WRITE then uses up a peer's receive. */
  public SendQueue immediate(int value) {
    long request = ring.latest();
    int opcode =
        switch (IbvSendWr.OPCODE.get(request)) {
          case IBV_WR_SEND, IBV_WR_SEND_WITH_IMM -> IBV_WR_SEND_WITH_IMM;
          case IBV_WR_RDMA_WRITE, IBV_WR_RDMA_WRITE_WITH_IMM -> IBV_WR_RDMA_WRITE_WITH_IMM;
          default ->
              throw ring.refuse(new IllegalStateException("only SEND and WRITE take immediates"));
        };
    IbvSendWr.OPCODE.set(request, opcode);
    IbvSendWr.IMM_DATA.set(request, value);
    return this;
  }

  /**
   * Reports the request staged last only if it fails. Any number in a row may be unsignaled: the
   * device is still asked for one completion in every half queue, which a poll uses to make room.
   * Up to half of the queue may stay taken until a later request completes.
   */
  public SendQueue unsignaled() {
    long request = ring.latest();
    ring.silenceLatest();
    if (runBeforeLatest >= maxUnsignaled) {
      return this;
    }
    run = runBeforeLatest + 1;
    return flags(request, 0, IBV_SEND_SIGNALED);
  }

  /** Holds the request staged last back until earlier READs and atomics are done. */
  public SendQueue fenced() {
    return flags(ring.latest(), IBV_SEND_FENCE, 0);
  }

  /** Sets the Solicited Event bit in the last packet of the request staged last. */
  public SendQueue solicited() {
    return flags(ring.latest(), IBV_SEND_SOLICITED, 0);
  }

  /** Hands everything staged to the device. */
  public void post() {
    long batch = ring.batch();
    if (batch == 0) {
      return;
    }
    if (!owner.canSend()) {
      throw ring.refuse(new IllegalStateException(owner + " is not connected"));
    }
    int result = Operations.call(postSend, owner.pointer, batch, ring.badRequest());
    // After a failure it is unknown how the run ends, so the next request is signaled.
    postedRun = result == 0 ? run : maxUnsignaled;
    ring.posted("ibv_post_send", result);
  }

  boolean usesPath(long addressHandle) {
    return type == QueuePair.Type.UD
        && ring.anyUnfinished(request -> IbvSendWr.WR__UD__AH.get(request) == addressHandle);
  }

  private long stage(
      long id, Operation operation, int opcode, MemoryRegion region, long offset, int length) {
    long request = ring.stage(id, operation, region, offset, length);
    // Small payloads travel inside the request, which saves the device a read of memory.
    boolean inline = opcode < IBV_WR_RDMA_READ && length <= maxInlineBytes;
    IbvSendWr.OPCODE.set(request, opcode);
    IbvSendWr.SEND_FLAGS.set(request, IBV_SEND_SIGNALED | (inline ? IBV_SEND_INLINE : 0));
    runBeforeLatest = ring.stagedCount() == 1 ? postedRun : run;
    run = 0;
    return request;
  }

  private SendQueue remote(long request, long remoteAddress, int rkey) {
    IbvSendWr.WR__RDMA__REMOTE_ADDR.set(request, remoteAddress);
    IbvSendWr.WR__RDMA__RKEY.set(request, rkey);
    return this;
  }

  private SendQueue atomic(long request, long remoteAddress, int rkey, long operand, long swap) {
    if (remoteAddress % Long.BYTES != 0) {
      String message = "remoteAddress must be a multiple of 8: 0x%x".formatted(remoteAddress);
      throw ring.refuse(new IllegalArgumentException(message));
    }
    IbvSendWr.WR__ATOMIC__REMOTE_ADDR.set(request, remoteAddress);
    IbvSendWr.WR__ATOMIC__RKEY.set(request, rkey);
    IbvSendWr.WR__ATOMIC__COMPARE_ADD.set(request, operand);
    IbvSendWr.WR__ATOMIC__SWAP.set(request, swap);
    return this;
  }

  private SendQueue flags(long request, int set, int clear) {
    IbvSendWr.SEND_FLAGS.set(request, (IbvSendWr.SEND_FLAGS.get(request) | set) & ~clear);
    return this;
  }

  private void require(boolean suitsType, String method) {
    if (!suitsType) {
      owner.lifetime.check();
      throw ring.refuse(new IllegalStateException(owner + " cannot " + method));
    }
  }
}
