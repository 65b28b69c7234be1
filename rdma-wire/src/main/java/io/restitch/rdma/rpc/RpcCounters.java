package io.restitch.rdma.rpc;

/** The running totals of an {@link RpcTracker}. */
public final class RpcCounters {
  long calls;
  long replies;
  long errors;
  long incomplete;
  long unanswered;
  long unpaired;
  long withLooseChunks;
  long unreadable;
  long unclaimed;

  RpcCounters() {}

  /** Returns how many calls were delivered. */
  public long calls() {
    return calls;
  }

  /** Returns how many replies were delivered. */
  public long replies() {
    return replies;
  }

  /** Returns how many RDMA_ERROR messages came. */
  public long errors() {
    return errors;
  }

  /** Returns how many calls and replies were given up. */
  public long incomplete() {
    return incomplete;
  }

  /** Returns how many calls got no reply. */
  public long unanswered() {
    return unanswered;
  }

  /** Returns how many replies were delivered whose call was not seen, or was one of several. */
  public long unpaired() {
    return unpaired;
  }

  /** Returns how many replies were delivered with their write chunks apart. */
  public long withLooseChunks() {
    return withLooseChunks;
  }

  /** Returns how many SENDs of RPC connections were malformed, or cut too short to read. */
  public long unreadable() {
    return unreadable;
  }

  /** Returns how many READs and WRITEs of RPC connections became part of no message. */
  public long unclaimed() {
    return unclaimed;
  }

  @Override
  public String toString() {
    return "calls=%d replies=%d errors=%d incomplete=%d unanswered=%d unpaired=%d"
            .formatted(calls, replies, errors, incomplete, unanswered, unpaired)
        + " withLooseChunks=%d unreadable=%d unclaimed=%d"
            .formatted(withLooseChunks, unreadable, unclaimed);
  }
}
