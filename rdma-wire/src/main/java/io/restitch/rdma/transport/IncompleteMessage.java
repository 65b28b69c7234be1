package io.restitch.rdma.transport;

import io.restitch.reassembly.DropReason;
import java.util.StringJoiner;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A message that was given up, or a gap between messages, as a view that is valid only until its
 * listener returns.
 *
 * <p>Where a First or Last is missing and nothing shows how far away it was, the missing PSNs
 * include just the one that must exist. A run of lost PSNs may hide further messages.
 */
@SuppressWarnings("NullAway.Init") // The tracker sets the flow before anyone sees the view.
public final class IncompleteMessage {
  /** The first PSN and the length of each missing run. */
  private final IntArrayList runs = new IntArrayList();

  private Flow flow;
  private @Nullable MessageKind kind;
  private DropReason reason = DropReason.CLOSED;
  private int psn;
  private long frame;
  private long receivedBytes;

  IncompleteMessage() {}

  /** Returns the flow that should have carried the bytes: for a READ, that of the responses. */
  public Flow flow() {
    return flow;
  }

  /** Returns the kind of message, or null for a gap. */
  public @Nullable MessageKind kind() {
    return kind;
  }

  /** Tells whether these are just PSNs between messages, of which no packet came. */
  public boolean isGap() {
    return kind == null;
  }

  /** Returns why it was given up. */
  public DropReason reason() {
    return reason;
  }

  /** Returns the PSN of the first packet that came or, if none did, the first missing one. */
  public int psn() {
    return psn;
  }

  /**
   * Returns the frame of its first packet or request where that is known, or else the flow's
   * latest.
   */
  public long frame() {
    return frame;
  }

  /** Returns the time of the flow's latest packet. */
  public long timeNs() {
    return flow.lastTimeNs;
  }

  /** Returns the payload length, as sent, of the packets that came. */
  public long receivedBytes() {
    return receivedBytes;
  }

  /** Returns how many runs of PSNs are missing: none if it was too large or malformed. */
  public int rangeCount() {
    return runs.size() / 2;
  }

  /** Returns the first PSN of a missing run. Runs are in order. */
  public int firstMissing(int range) {
    return runs.getInt(2 * range);
  }

  /** Returns the last PSN of a missing run. */
  public int lastMissing(int range) {
    return PsnSpan.PSNS.add(firstMissing(range), count(range) - 1L);
  }

  /** Prints the missing runs, as in {@code [43..47, 50]}. */
  public String missing() {
    var text = new StringJoiner(", ", "[", "]");
    for (int range = 0; range < rangeCount(); range++) {
      text.add(PsnSpan.PSNS.format(firstMissing(range), count(range)));
    }
    return text.toString();
  }

  /** Prints the flow, the kind, the reason and the missing runs. */
  @Override
  public String toString() {
    return flow + " " + (isGap() ? "gap" : kind) + " " + reason + " missing=" + missing();
  }

  void wrap(
      Flow flow,
      @Nullable MessageKind kind,
      DropReason reason,
      int psn,
      long frame,
      long receivedBytes) {
    this.flow = flow;
    this.kind = kind;
    this.reason = reason;
    this.psn = PsnSpan.PSNS.wrap(psn);
    this.frame = frame;
    this.receivedBytes = receivedBytes;
    runs.clear();
  }

  void addMissing(int first, int count) {
    if (count > 0) {
      runs.addInt(PsnSpan.PSNS.wrap(first));
      runs.addInt(count);
    }
  }

  private int count(int range) {
    return runs.getInt(2 * range + 1);
  }
}
