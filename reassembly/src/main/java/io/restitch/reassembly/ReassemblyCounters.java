package io.restitch.reassembly;

import java.util.Arrays;

/** The running totals of one {@link ReassemblyTable}: a live view, for the table's own thread. */
public final class ReassemblyCounters {
  private final long[] drops = new long[DropReason.values().length];
  long messages;
  long duplicates;
  long conflicts;
  long late;
  long restarts;
  long evictedFlows;

  ReassemblyCounters() {}

  /** Returns how many messages were delivered. */
  public long messages() {
    return messages;
  }

  /** Returns how many offers answered {@link Outcome#DUPLICATE}. */
  public long duplicates() {
    return duplicates;
  }

  /** Returns how many offers answered {@link Outcome#CONFLICT}. */
  public long conflicts() {
    return conflicts;
  }

  /** Returns how many offers answered {@link Outcome#LATE}. */
  public long late() {
    return late;
  }

  /** Returns how many epochs began with a number outside the repeat window. */
  public long restarts() {
    return restarts;
  }

  /** Returns how many flows, or old epochs of them, lost their history at the flow limit. */
  public long evictedFlows() {
    return evictedFlows;
  }

  /** Returns how many messages and gaps were given up. */
  public long drops() {
    return Arrays.stream(drops).sum();
  }

  /** Returns how many messages and gaps were given up for one reason. */
  public long drops(DropReason reason) {
    return drops[indexOf(reason)];
  }

  @Override
  public String toString() {
    return "messages=%d drops=%d duplicates=%d conflicts=%d late=%d restarts=%d evictedFlows=%d"
        .formatted(messages, drops(), duplicates, conflicts, late, restarts, evictedFlows);
  }

  void countDrop(DropReason reason) {
    drops[indexOf(reason)]++;
  }

  @SuppressWarnings("EnumOrdinal") // an EnumMap would box each count
  private static int indexOf(DropReason reason) {
    return reason.ordinal();
  }
}
