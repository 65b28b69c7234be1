package io.restitch.rdma.verbs;

import io.restitch.rdma.verbs.Completion.Operation;
import io.restitch.rdma.verbs.VerbsAbi.IbvRecvWr;
import io.restitch.rdma.verbs.VerbsAbi.IbvSge;
import io.restitch.rdma.verbs.VerbsAbi.IbvWc;
import io.restitch.sequencing.Arguments;
import java.util.function.LongPredicate;
import org.agrona.BitUtil;

/**
 * The work requests of a send or receive queue, from when they are staged until they complete.
 *
 * <p>Requests are built in place, in a native ring, each followed by its scatter list. They stay
 * there, so the ring itself says which regions are in use and posting counts no references. A queue
 * completes in order: a completion also retires the unsignaled requests before it. Both kinds of
 * request begin like {@code struct ibv_recv_wr}.
 */
final class WorkRing {
  private static final Operation[] OPERATIONS = Operation.values();
  private static final int UNSIGNALED = 0x80;

  private final ProtectionDomain domain;
  private final Lifetime lifetime;
  private final CompletionQueue completions;
  private final int qp;
  private final int depth;
  private final int maxSegments;
  private final int maxBytes;
  private final int requestBytes;
  private final int stride;
  private final int mask;
  private final long base;
  private final long badRequest;
  private final long[] ids;
  private final byte[] kinds;
  private int ringId;

  // Counts of requests, which wrap: completed <= posted <= staged.
  private int completed;
  private int posted;
  private int staged;

  // The request staged last: the sum of its ranges, and whether the device writes to them.
  private int latestBytes;
  private boolean latestFills;

  WorkRing(
      QueuePair owner,
      CompletionQueue completions,
      int depth,
      int maxSegments,
      int maxBytes,
      int requestBytes) {
    this.domain = owner.domain;
    this.lifetime = owner.lifetime;
    this.qp = owner.number();
    this.completions = completions;
    this.depth = depth;
    this.maxSegments = maxSegments;
    this.maxBytes = maxBytes;
    this.requestBytes = requestBytes;
    int slots = BitUtil.findNextPositivePowerOfTwo(depth);
    mask = slots - 1;
    stride = requestBytes + maxSegments * IbvSge.SIZEOF;
    base = lifetime.allocate((long) slots * stride);
    badRequest = lifetime.allocate(Long.BYTES);
    ids = new long[slots];
    kinds = new byte[slots];
    for (int slot = 0; slot < slots; slot++) {
      IbvRecvWr.SG_LIST.set(request(slot), request(slot) + requestBytes);
    }
  }

  static int ringId(long wrId) {
    return (int) (wrId >>> 32);
  }

  int available() {
    lifetime.check();
    return depth - (staged - completed);
  }

  int stagedCount() {
    return staged - posted;
  }

  int latestBytes() {
    return latestBytes;
  }

  /** Stages a request with one range, and returns its address. */
  long stage(long id, Operation operation, MemoryRegion region, long offset, int length) {
    if (available() == 0) {
      throw refuse(new IllegalStateException("the queue is full: " + depth + " work requests"));
    }
    long request = request(staged);
    IbvRecvWr.NUM_SGE.set(request, 0);
    latestBytes = 0;
    latestFills = operation != Operation.SEND && operation != Operation.WRITE;
    addRange(request, 0, region, offset, length);
    IbvRecvWr.WR_ID.set(request, (long) ringId << 32 | Integer.toUnsignedLong(staged));
    IbvRecvWr.NEXT.set(request, 0);
    if (staged != posted) {
      IbvRecvWr.NEXT.set(request(staged - 1), request);
    }
    ids[staged & mask] = id;
    kinds[staged & mask] = code(operation);
    staged++;
    return request;
  }

  /** Returns the address of the request staged last. */
  long latest() {
    lifetime.check();
    if (staged == posted) {
      throw new IllegalStateException("no work request is staged");
    }
    return request(staged - 1);
  }

  /** Adds a range to the request staged last. */
  void extend(MemoryRegion region, long offset, int length) {
    long request = latest();
    int segments = IbvRecvWr.NUM_SGE.get(request);
    if (segments == maxSegments) {
      throw refuse(new IllegalStateException("a work request has at most " + segments + " ranges"));
    }
    addRange(request, segments, region, offset, length);
  }

  /** Keeps the completion of the request staged last from the handler, unless it fails. */
  void silenceLatest() {
    kinds[(staged - 1) & mask] |= (byte) UNSIGNALED;
  }

  /** Drops what is staged, so that no half of a refused batch is posted later. */
  RuntimeException refuse(RuntimeException reason) {
    staged = posted;
    return reason;
  }

  /** Returns the first staged request, which heads the list of all of them, or 0. */
  long batch() {
    lifetime.check();
    return staged == posted ? 0 : request(posted);
  }

  /** Returns where the provider is to put the address of a request that it refuses. */
  long badRequest() {
    return badRequest;
  }

  /** Takes note of the result of posting the batch. */
  void posted(String function, int result) {
    if (result == 0) {
      posted = staged;
      return;
    }
    int from = posted;
    int bad = posted;
    while (bad != staged && request(bad) != Field.POINTEE.get(badRequest)) {
      bad++;
    }
    // If the provider names none, as after a failed doorbell, it may hold them all.
    posted = bad;
    Field.POINTEE.set(badRequest, 0);
    String call =
        "%s, after %d of %d work requests,".formatted(function, bad - from, staged - from);
    throw refuse(Libc.failure(call, Math.abs(result)));
  }

  /** Retires requests through the one that {@code wc} is for, and tells whether to report it. */
  boolean complete(long wrId, long wc, Completion completion) {
    int number = (int) wrId;
    if (number - completed >= 0) {
      completed = number + 1;
    }
    int kind = kinds[number & mask];
    if ((kind & UNSIGNALED) != 0 && IbvWc.STATUS.get(wc) == 0) {
      return false;
    }
    completion.read(wc, ids[number & mask], qp, OPERATIONS[kind & (UNSIGNALED - 1)]);
    return true;
  }

  /** Tells whether a staged or posted request passes {@code test}. */
  boolean anyUnfinished(LongPredicate test) {
    for (int number = completed; number != staged; number++) {
      if (test.test(request(number))) {
        return true;
      }
    }
    return false;
  }

  boolean usesRegion(int lkey) {
    return anyUnfinished(
        request -> {
          for (int i = 0; i < IbvRecvWr.NUM_SGE.get(request); i++) {
            if (IbvSge.LKEY.get(range(request, i)) == lkey) {
              return true;
            }
          }
          return false;
        });
  }

  void attach() {
    ringId = completions.attach(this, depth);
  }

  void detach() {
    completions.detach(ringId, depth);
  }

  private void addRange(long request, int index, MemoryRegion region, long offset, int length) {
    long address;
    try {
      address = region.addressOf(domain, offset, length, latestFills);
      latestBytes = (int) Arguments.within("length", (long) latestBytes + length, 0, maxBytes);
    } catch (RuntimeException e) {
      throw refuse(e);
    }
    // Some devices read a length of 0 as 2 GB, so an empty range gets no entry.
    if (length > 0) {
      long range = range(request, index);
      IbvSge.ADDR.set(range, address);
      IbvSge.LENGTH.set(range, length);
      IbvSge.LKEY.set(range, region.lkey());
      IbvRecvWr.NUM_SGE.set(request, index + 1);
    }
  }

  private long request(int number) {
    return base + (long) (number & mask) * stride;
  }

  private long range(long request, int index) {
    return request + requestBytes + (long) index * IbvSge.SIZEOF;
  }

  @SuppressWarnings("EnumOrdinal") // A byte is stored without the collector's barrier.
  private static byte code(Operation operation) {
    return (byte) operation.ordinal();
  }
}
