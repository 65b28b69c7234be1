package io.restitch.rdma.transport;

/** The totals of all of a tracker's flows at one moment, the evicted ones included. */
public final class TransportCounters extends FlowCounters {
  private final long evictedFlows;
  private final long forgottenReads;

  TransportCounters(long evictedFlows, long forgottenReads) {
    this.evictedFlows = evictedFlows;
    this.forgottenReads = forgottenReads;
  }

  /** Returns how many flows were evicted at the limit on flows. */
  public long evictedFlows() {
    return evictedFlows;
  }

  /** Returns how many READ requests were forgotten at a limit, before a whole answer matched. */
  public long forgottenReads() {
    return forgottenReads;
  }
}
