package io.restitch.rdma.ud;

import io.restitch.reassembly.ReassemblyCounters;
import org.jspecify.annotations.Nullable;

/** The running totals of one {@link UdTracker}: a live view, for the tracker's own thread. */
public final class UdCounters {
  long packets;
  long messages;
  long puts;
  long duplicates;
  long late;
  long gaps;
  long nacks;
  long requests;
  long malformed;
  long evictedStreams;
  @Nullable ReassemblyCounters table;

  UdCounters() {}

  /** Returns how many packets had UCX's Q_Key. */
  public long packets() {
    return packets;
  }

  /** Returns how many distinct active messages were seen. */
  public long messages() {
    return messages;
  }

  /** Returns how many distinct PUTs were seen, keepalives included. */
  public long puts() {
    return puts;
  }

  /** Returns how many active messages, PUTs and CREPs were repeats. */
  public long duplicates() {
    return duplicates;
  }

  /** Returns how many packets were left out because their PSN had been reported as a gap. */
  public long late() {
    return late;
  }

  /** Returns how many gaps were reported. */
  public long gaps() {
    return gaps;
  }

  /** Returns how many NACKs were seen. */
  public long nacks() {
    return nacks;
  }

  /** Returns how many CREQs were seen, repeats included. */
  public long requests() {
    return requests;
  }

  /** Returns how many packets were malformed, or cut by the capture inside their neth. */
  public long malformed() {
    return malformed;
  }

  /** Returns how many streams lost their history at the limit. */
  public long evictedStreams() {
    return evictedStreams + (table == null ? 0 : table.evictedFlows());
  }

  @Override
  public String toString() {
    return "packets=%d messages=%d puts=%d duplicates=%d gaps=%d nacks=%d requests=%d malformed=%d"
        .formatted(packets, messages, puts, duplicates, gaps, nacks, requests, malformed);
  }
}
