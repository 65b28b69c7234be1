package io.restitch.rdma.transport;

import io.restitch.rdma.value.PathMtu;
import org.jspecify.annotations.Nullable;

/**
 * One direction of traffic: the packets from one host to one queue pair of another.
 *
 * <p>A flow carries its source's requests, and its source's responses to the requests of the
 * {@linkplain #reverse() reverse} flow. Ids are exact, and a tracker never uses one twice.
 */
public final class Flow extends Keyed {
  final HostPath path;
  final FlowCounters counters = new FlowCounters();
  final PsnSpan requests = new PsnSpan();
  final PsnSpan responses = new PsnSpan();
  final int slot;
  Service service = Service.RC;
  boolean evicted;
  long lastUse;
  long lastFrame;
  long lastTimeNs;

  /** The frame that began the current connection's traffic, or -1 if there is none yet. */
  long firstFrame = -1;

  /** Whether a CM exchange has named the current connection, to open or to close it. */
  boolean announced;

  /** The path MTU lies in this range, which is one value once it is known. */
  int leastMtu = PathMtu.MIN;

  int mostMtu = PathMtu.MAX;

  // Kept by Pairing.
  @Nullable Flow reverse;
  Pairing.Proof proof = Pairing.Proof.NONE;
  boolean requester;
  boolean candidate;
  @Nullable Flow previousCandidate;
  @Nullable Flow nextCandidate;
  boolean reader;
  @Nullable Flow previousReader;
  @Nullable Flow nextReader;

  // Kept by ReadLedger: this flow's READ requests in PSN order, and the one last looked at.
  @Nullable PendingRead oldestRead;
  @Nullable PendingRead nearRead;
  int reads;

  // Kept by ReadTracker: the stretch of response PSNs whose gaps are closed next.
  int closeFrom;
  int closeTo;
  int responsesStarted;

  private final long id;

  Flow(HostPath path, int destQp, long id, int slot) {
    super(path.source, path.destination, destQp);
    this.path = path;
    this.id = id;
    this.slot = slot;
  }

  /** Returns the flow's id. Ids count from 0, in the order in which flows appear. */
  public long id() {
    return id;
  }

  /** Returns the id that all flows from this source to this destination share. */
  public long pathId() {
    return path.id;
  }

  /** Returns the {@link #pathId()} of the flows that go the other way. */
  public long reversePathId() {
    return path.reverse.id;
  }

  /** Returns the id that all flows between the two hosts share, whichever way they go. */
  public long hostPairId() {
    return path.id >> 1;
  }

  /** Returns the sender. */
  public Host source() {
    return path.source;
  }

  /** Returns the receiver. */
  public Host destination() {
    return path.destination;
  }

  /** Returns the receiver's queue pair. */
  public int destQp() {
    return (int) rest;
  }

  /** Returns the service of the latest packet that was no CNP, or RC before there is one. */
  public Service service() {
    return service;
  }

  /**
   * Returns the other direction of the connection, or null while that is not known. Without a CM
   * exchange it is inferred from responses, and later ones may correct it.
   */
  public @Nullable Flow reverse() {
    return reverse;
  }

  /** Returns the path MTU, or 0 while it is not known. */
  public int mtu() {
    return leastMtu == mostMtu ? leastMtu : 0;
  }

  /** Returns the running totals. */
  public FlowCounters counters() {
    return counters;
  }

  /** Prints the flow, as in {@code 192.0.2.1 > 192.0.2.2 qp=17}. */
  public StringBuilder appendTo(StringBuilder out) {
    return destination()
        .appendTo(source().appendTo(out).append(" > "))
        .append(" qp=")
        .append(destQp());
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  /** Returns the id of the requests in a reassembly table. */
  long requestKey() {
    return 2L * slot;
  }

  /** Returns the id of the READ responses, which are numbered by the reverse flow. */
  long responseKey() {
    return 2L * slot + 1;
  }

  void setMtu(int mtu) {
    leastMtu = mtu;
    mostMtu = mtu;
  }

  void forgetMtu() {
    leastMtu = PathMtu.MIN;
    mostMtu = PathMtu.MAX;
  }

  /** Learns from a payload: one that does not end its message is exactly one MTU long. */
  void learnMtu(int payloadLength, boolean ends) {
    if (!ends && payloadLength != mtu() && PathMtu.isValid(payloadLength)) {
      setMtu(payloadLength);
    }
    if (payloadLength > mostMtu) {
      mostMtu = PathMtu.MAX; // What was learned belonged to an earlier connection.
    }
    while (leastMtu < payloadLength && leastMtu < mostMtu) {
      leastMtu *= 2;
    }
  }
}
