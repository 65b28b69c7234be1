package io.restitch.rdma.mad;

/** The running totals of one {@link MadTracker}: a live view, for the tracker's own thread. */
public final class MadCounters {
  long mads;
  long transfers;
  long incomplete;
  long segments;
  long repeats;
  long conflicts;
  long acks;
  long aborts;
  long malformed;
  long unreadable;
  long forgottenEarly;

  MadCounters() {}

  /** Returns how many single MADs were seen. */
  public long mads() {
    return mads;
  }

  /** Returns how many whole RMPP transfers were seen. */
  public long transfers() {
    return transfers;
  }

  /** Returns how many transfers were given up. */
  public long incomplete() {
    return incomplete;
  }

  /** Returns how many DATA segments were seen, with their repeats. */
  public long segments() {
    return segments;
  }

  /** Returns how many segments had come before, or came after their transfer was given up. */
  public long repeats() {
    return repeats;
  }

  /** Returns how many of the repeats differed from the copy that was held. */
  public long conflicts() {
    return conflicts;
  }

  /** Returns how many ACKs were seen. */
  public long acks() {
    return acks;
  }

  /** Returns how many STOPs and ABORTs were seen. */
  public long aborts() {
    return aborts;
  }

  /** Returns how many datagrams to QP 0 or 1 were no MADs, or broke a rule of RMPP. */
  public long malformed() {
    return malformed;
  }

  /** Returns how many MADs the capture cut inside their common or their active RMPP header. */
  public long unreadable() {
    return unreadable;
  }

  /** Returns how many ended transfers were forgotten at the limit, before their ten seconds. */
  public long forgottenEarly() {
    return forgottenEarly;
  }

  @Override
  public String toString() {
    return "mads=%d transfers=%d incomplete=%d segments=%d repeats=%d"
            .formatted(mads, transfers, incomplete, segments, repeats)
        + " conflicts=%d acks=%d aborts=%d malformed=%d unreadable=%d forgottenEarly=%d"
            .formatted(conflicts, acks, aborts, malformed, unreadable, forgottenEarly);
  }
}
