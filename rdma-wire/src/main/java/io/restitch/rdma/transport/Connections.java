package io.restitch.rdma.transport;

import io.restitch.rdma.transport.FlowCounters.Count;
import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Message;
import io.restitch.reassembly.Missing;
import io.restitch.reassembly.Outcome;
import io.restitch.reassembly.Position;
import io.restitch.reassembly.ReassemblyTable;
import io.restitch.reassembly.ReassemblyTable.Policy;
import io.restitch.reassembly.ReassemblyTableBuilder;
import io.restitch.sequencing.Deadlines;

/**
 * The RC, XRC and UC flows of a tracker: gives each packet its place in a reassembly table, and
 * follows connections as they start and end.
 *
 * <p>A flow is two flows to the table, since its requests and its READ responses are numbered by
 * different ends. A WRITE's RETH goes in with its first bytes, so that nothing else is kept for it.
 */
final class Connections
    implements ReassemblyTable.MessageHandler,
        ReassemblyTable.DropHandler,
        ReassemblyTable.RestartHandler {
  // How far a connection's traffic may be ahead of the request for it.
  private static final int MOST_OVERTAKEN_FRAMES = 128;
  private static final int MOST_OVERTAKEN_PSNS = 4096;
  private static final long MOST_OVERTAKEN_NS = 1_000_000_000;

  private final FlowTable flows;
  private final Reporter reporter;
  private final Pairing pairing = new Pairing();
  private final ReassemblyTable reliable;
  private final ReassemblyTable unreliable;
  private final ReadTracker reads;

  /** Set while an announced connection's first PSN goes into the table, which is no surprise. */
  private boolean connecting;

  /** Set while the tables are reset for a flow that is evicted, which is then the reason. */
  private boolean evicting;

  Connections(TransportTracker.Builder settings, FlowTable flows, Reporter reporter) {
    this.flows = flows;
    this.reporter = reporter;
    reliable = build(settings.reliable.policy(Policy.WAIT).maxFlows(2 * settings.maxFlows));
    unreliable = build(settings.unreliable.policy(Policy.DISCARD).maxFlows(settings.maxExtras));
    reads = new ReadTracker(reliable, pairing, reporter, flows.all(), settings.maxExtras);
  }

  long forgottenReads() {
    return reads.forgotten();
  }

  /** Takes a packet that carries part of a SEND, a WRITE or the answer to a READ. */
  Arrival onFragment(Flow flow, Packet packet, Opcode opcode) {
    int psn = packet.psn();
    boolean response = opcode.operation().kind() == MessageKind.READ;
    Position claimed = opcode.operation().position();
    Position position = claimed;
    if (response) {
      flow.learnMtu(packet.payloadWireLength(), claimed.ends());
      position = reads.place(flow, packet, claimed);
    } else {
      beforeRequest(flow, packet);
    }
    Arrival arrival = Arrival.RETRANSMITTED;
    try {
      // The table is called from one place, since the compiler makes a copy of it for each.
      long key = response ? flow.responseKey() : flow.requestKey();
      if (isRepeat(flow, offer(key, packet, opcode, position))) {
        return arrival;
      }
      if (!response) {
        flow.learnMtu(packet.payloadWireLength(), claimed.ends());
      }
      arrival = response ? flow.responses.cover(psn, 1) : newRequest(flow, psn);
      return arrival;
    } finally {
      if (response) {
        reads.afterResponse(flow, psn, position.starts() && arrival == Arrival.NEW);
      }
    }
  }

  /** Takes a request that carries no message: a READ request, an atomic or a FLUSH. */
  Arrival onRequest(Flow flow, Packet packet, Opcode opcode) {
    beforeRequest(flow, packet);
    if (opcode.has(Extension.RETH)) {
      return reads.onRequest(flow, packet);
    }
    boolean repeat = reliable.skip(flow.requestKey(), packet.psn(), 1, packet.timeNs()) == 0;
    return repeat ? Arrival.RETRANSMITTED : newRequest(flow, packet.psn());
  }

  void onAcknowledge(Flow flow, int psn) {
    pairing.onAcknowledge(flow, psn);
  }

  /** Starts an announced connection, keeping whatever of it came before the announcement. */
  void connect(
      Flow one, int onePsn, Flow other, int otherPsn, int mtu, long requestFrame, long nowNs) {
    boolean oneIsOld = isOld(one, onePsn, otherPsn, requestFrame, nowNs);
    boolean otherIsOld = isOld(other, otherPsn, onePsn, requestFrame, nowNs);
    // Both directions report their unanswered READs while they are still paired.
    if (oneIsOld) {
      reset(one, onePsn, otherPsn);
    }
    if (otherIsOld) {
      reset(other, otherPsn, onePsn);
    }
    pairing.join(one, other, Pairing.Proof.CM);
    announce(one, oneIsOld, onePsn, mtu, nowNs);
    announce(other, otherIsOld && other != one, otherPsn, mtu, nowNs);
  }

  /** Gives up everything that a flow holds, to make room for another. */
  void evict(Flow flow) {
    evicting = true;
    try {
      reliable.reset(flow.requestKey());
      reliable.reset(flow.responseKey());
      unreliable.reset(flow.requestKey());
    } finally {
      evicting = false;
    }
    reads.clear(flow, DropReason.FLOW_LIMIT);
    pairing.remove(flow);
  }

  void expire(long nowNs) {
    reliable.expire(nowNs);
    unreliable.expire(nowNs);
  }

  void close() {
    reliable.close();
    unreliable.close();
    for (Flow flow : flows.all()) {
      reads.clear(flow, DropReason.CLOSED);
    }
  }

  @Override
  public void onMessage(long key, Message message) {
    Flow flow = flows.ofKey(key);
    if (key == flow.requestKey()) {
      reporter.request(flow, message);
    } else {
      reads.onAnswer(flow, message);
    }
  }

  @Override
  public void onDrop(long key, DropReason tableReason, Missing missing) {
    DropReason reason =
        evicting && tableReason == DropReason.RESET ? DropReason.FLOW_LIMIT : tableReason;
    Flow flow = flows.ofKey(key);
    boolean headless = !missing.hasFirst() && missing.rangeCount() > 0;
    boolean isGap = missing.heldFragments() == 0;
    if (key == flow.requestKey()) {
      int excusable = headless ? missing.count(0) - (isGap ? 0 : 1) : 0;
      int excused = headless ? ReadTracker.excused(flow, missing.first(0), excusable) : 0;
      reporter.dropped(flow, reason, missing, excused, 0);
    } else if (!isGap) {
      reads.onDrop(flow, reason, missing);
    }
  }

  @Override
  public void onRestart(long key, int psn) {
    Flow flow = flows.ofKey(key);
    // Responses jump over the PSNs of other requests, and requests over those of a large READ.
    if (connecting || key != flow.requestKey() || ReadTracker.isInRead(flow, psn - 1)) {
      return;
    }
    reads.clear(flow, DropReason.RESTARTED);
    if (flow.reverse != null) {
      flow.reverse.forgetMtu();
    }
    pairing.separate(flow);
    flow.forgetMtu();
    flow.announced = false;
    flow.firstFrame = flow.lastFrame;
    restarted(flow);
  }

  private ReassemblyTable build(ReassemblyTableBuilder table) {
    return table.onMessage(this).onDrop(this).onRestart(this).build();
  }

  private void beforeRequest(Flow flow, Packet packet) {
    if (!flow.requester && flow.service != Service.UC) {
      pairing.addRequester(flow);
    }
    if (flow.reads > 0 && !flow.requests.isNear(packet.psn())) {
      reads.settle(flow); // A restart may follow, inside which the table cannot be changed.
    }
  }

  private Arrival newRequest(Flow flow, int psn) {
    if (flow.reads > 0) {
      reads.narrowMtu(flow, psn);
    }
    return flow.requests.cover(psn, 1);
  }

  private Outcome offer(long key, Packet packet, Opcode opcode, Position position) {
    int prefix = opcode.prefixLength;
    // A capture may end inside the prefix, or even before it.
    long payload = packet.payloadOffset();
    long start = Math.min(payload, packet.bthOffset() + opcode.headersLength() - prefix);
    return (opcode.service() == Service.UC ? unreliable : reliable)
        .offer(
            key,
            packet.psn(),
            position,
            packet.buffer(),
            start,
            (int) (payload - start) + packet.payloadLength(),
            prefix + packet.payloadWireLength(),
            Tag.of(packet, opcode),
            packet.timeNs());
  }

  private static boolean isRepeat(Flow flow, Outcome outcome) {
    if (outcome == Outcome.LATE) {
      flow.counters.add(Count.LATE, 1);
    }
    return outcome == Outcome.DUPLICATE || outcome == Outcome.CONFLICT;
  }

  /** Tells whether what a flow has seen belongs to an earlier connection than the one announced. */
  private static boolean isOld(
      Flow flow, int firstPsn, int firstResponsePsn, long requestFrame, long nowNs) {
    if (flow.announced || flow.firstFrame < 0) {
      return flow.announced;
    }
    PsnSpan span = flow.requests.isEmpty() ? flow.responses : flow.requests;
    int first = flow.requests.isEmpty() ? firstResponsePsn : firstPsn;
    if (!span.isEmpty() && (!span.hasReached(first) || span.contains(first - 1))) {
      return true;
    }
    // Only a capture's own reordering puts a connection's packets before the request for it.
    return flow.firstFrame < requestFrame
        && (requestFrame - flow.firstFrame > MOST_OVERTAKEN_FRAMES
            || (!span.isEmpty() && span.behind(first) > MOST_OVERTAKEN_PSNS)
            || nowNs > Deadlines.after(flow.lastTimeNs, MOST_OVERTAKEN_NS));
  }

  /** Makes room for a new connection. History that is out of its way stays, to catch stragglers. */
  private void reset(Flow flow, int firstPsn, int firstResponsePsn) {
    reads.settle(flow);
    resetIfInTheWay(flow.requestKey(), firstPsn - 1);
    resetIfInTheWay(flow.responseKey(), firstResponsePsn);
    unreliable.reset(flow.requestKey());
    reads.clear(flow, DropReason.RESET);
    flow.requests.clear();
    flow.responses.clear();
    flow.responsesStarted = 0;
    flow.firstFrame = -1;
  }

  private void resetIfInTheWay(long key, int firstPsn) {
    if (reliable.remembers(key, firstPsn) || reliable.remembers(key, firstPsn + PsnSpan.WINDOW)) {
      reliable.reset(key);
    }
  }

  private void announce(Flow flow, boolean wasOld, int firstPsn, int mtu, long nowNs) {
    flow.announced = true;
    flow.setMtu(mtu);
    // With the PSN before the first one settled, the loss of the first packets shows as a gap.
    connecting = true;
    try {
      reliable.skip(flow.requestKey(), firstPsn - 1, 1, nowNs);
    } finally {
      connecting = false;
    }
    if (wasOld && flow.counters.packets() > 0) {
      restarted(flow);
    }
  }

  private void restarted(Flow flow) {
    flow.counters.add(Count.RESTARTS, 1);
    for (TransportListener listener : reporter.listeners()) {
      listener.onRestart(flow);
    }
  }
}
