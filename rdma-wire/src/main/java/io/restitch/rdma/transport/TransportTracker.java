package io.restitch.rdma.transport;

import io.restitch.rdma.transport.FlowCounters.Count;
import io.restitch.rdma.value.PathMtu;
import io.restitch.reassembly.ReassemblyTable;
import io.restitch.reassembly.ReassemblyTableBuilder;
import io.restitch.sequencing.Arguments;
import io.restitch.sequencing.Deadlines;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Turns packets into whole SENDs, WRITEs and READs, each exactly once, in whatever order and
 * however often the packets come.
 *
 * <p>It needs no CM exchange and no second direction, and survives a reused queue pair number. Any
 * number of {@linkplain TransportListener listeners} share its work. Whatever it gives up is
 * reported to them with a reason and the missing PSNs.
 *
 * <p>A packet takes O(1) and allocates nothing once its flow is known. Bytes are copied, so a
 * packet's buffer may be reused at once. Time is that of the packets. An instance belongs to one
 * thread.
 *
 * {@snippet :
 * var tracker = TransportTracker.create(new TransportListener() {
 *   public void onMessage(TransportMessage message) { handle(message); }
 * });
 * capture.forEachPacket(tracker);
 * tracker.finish(); // reports what stayed incomplete
 * }
 */
public final class TransportTracker implements PacketHandler {
  private static final long EXPIRY_INTERVAL_NS = 1_000_000_000;
  private static final int MAX_QP = 0xFFFFFF;

  private final boolean checkIcrc;
  private final Reporter reporter = new Reporter();
  private final FlowCounters evictedTotals = new FlowCounters();
  private final FlowTable flows;
  private final Connections connections;
  private long evictedFlows;
  private long nowNs = Long.MIN_VALUE;
  private long nextExpiryNs = Long.MIN_VALUE;
  private boolean finished;

  private TransportTracker(Builder settings) {
    checkIcrc = settings.checkIcrc;
    flows = new FlowTable(settings.maxFlows, settings.maxExtras, this::evict);
    connections = new Connections(settings, flows, reporter);
    for (TransportListener listener : settings.listeners) {
      reporter.add(listener);
    }
  }

  /** Creates a tracker with the default settings. */
  public static TransportTracker create(TransportListener listener) {
    return builder(listener).build();
  }

  /** Creates a tracker with the default settings and no listener yet, for others to attach to. */
  public static TransportTracker create() {
    return builder().build();
  }

  /** Starts with the default settings. */
  public static Builder builder(TransportListener listener) {
    return new Builder(List.of(listener));
  }

  /** Starts with the default settings and no listener. */
  public static Builder builder() {
    return new Builder(List.of());
  }

  /** Adds a listener. Listeners are told in the order in which they were added. */
  public TransportTracker addListener(TransportListener listener) {
    reporter.add(listener);
    return this;
  }

  @Override
  public void onPacket(Packet packet) {
    checkNotFinished();
    nowNs = packet.timeNs();
    if (nowNs >= nextExpiryNs) {
      nextExpiryNs = Deadlines.after(nowNs, EXPIRY_INTERVAL_NS);
      connections.expire(nowNs);
    }
    Flow flow = flows.of(packet);
    flow.counters.add(Count.PACKETS, 1);
    flow.counters.add(Count.WIRE_BYTES, packet.wireLength());
    flow.lastFrame = packet.frame();
    flow.lastTimeNs = nowNs;
    boolean bad = checkIcrc && packet.icrc() == Packet.Checksum.BAD;
    Arrival arrival = bad ? Arrival.BAD_ICRC : take(flow, packet);
    if (arrival != Arrival.NEW || packet.isCut()) {
      countTrouble(flow.counters, packet, arrival);
    }
    reporter.packet(flow, packet, arrival);
  }

  /**
   * Announces a connection, which pairs its two flows and lets it use PSNs that an earlier one on
   * the same queue pairs used. Call it once, however often its CM messages are repeated.
   *
   * <p>If its first packets have come already, nothing is lost or repeated: traffic that no earlier
   * call has named, and that fits the first PSNs, counts as the connection's own.
   *
   * @param qpOfA the queue pair on {@code a}, which packets from {@code b} name
   * @param firstPsnFromA the PSN of the first request that {@code a} sends
   * @param mtuBytes the path MTU: 256, 512, 1024, 2048 or 4096
   */
  public void connect(
      Host a, int qpOfA, int firstPsnFromA, Host b, int qpOfB, int firstPsnFromB, int mtuBytes) {
    connect(a, qpOfA, firstPsnFromA, b, qpOfB, firstPsnFromB, mtuBytes, 0);
  }

  /**
   * Announces a connection that was first asked for in the frame {@code requestFrame}, so that
   * traffic which began well before that frame is taken for an earlier connection's.
   */
  public void connect(
      Host a,
      int qpOfA,
      int firstPsnFromA,
      Host b,
      int qpOfB,
      int firstPsnFromB,
      int mtuBytes,
      long requestFrame) {
    checkNotFinished();
    PathMtu.require(mtuBytes);
    Arguments.within("qpOfA", qpOfA, 0, MAX_QP);
    Flow fromA = flows.of(a, b, Arguments.within("qpOfB", qpOfB, 0, MAX_QP));
    Flow fromB = flows.of(b, a, qpOfA);
    connections.connect(fromA, firstPsnFromA, fromB, firstPsnFromB, mtuBytes, requestFrame, nowNs);
  }

  /**
   * Announces the end of a connection. Its flows keep their history, so that packets still on their
   * way complete their messages, and repeat none.
   */
  public void disconnect(Host a, int qpOfA, Host b, int qpOfB) {
    checkNotFinished();
    for (Flow flow : new Flow[] {flows.find(a, b, qpOfB), flows.find(b, a, qpOfA)}) {
      if (flow != null) {
        flow.announced = true;
        for (TransportListener listener : reporter.listeners()) {
          listener.onDisconnect(flow);
        }
      }
    }
  }

  /** Reports what is still incomplete, and ends every flow. Repeats do nothing. */
  public void finish() {
    if (finished) {
      return;
    }
    finished = true;
    connections.close();
    for (Flow flow : flows()) {
      ended(flow, false);
    }
    for (TransportListener listener : reporter.listeners()) {
      listener.onFinish();
    }
  }

  /** Returns the flows that have had a packet and were not evicted, in order of their ids. */
  public List<Flow> flows() {
    var live = new ArrayList<Flow>();
    for (Flow flow : flows.live()) {
      if (flow.counters.packets() > 0) {
        live.add(flow);
      }
    }
    if (evictedFlows > 0) {
      live.sort(Comparator.comparingLong(Flow::id));
    }
    return live;
  }

  /** Adds up the counters of all flows so far, in O(flows). The result does not move on. */
  public TransportCounters counters() {
    var totals = new TransportCounters(evictedFlows, connections.forgottenReads());
    totals.add(evictedTotals);
    for (Flow flow : flows.live()) {
      totals.add(flow.counters);
    }
    return totals;
  }

  @Override
  public String toString() {
    return "flows=" + flows().size() + " " + counters();
  }

  private static void countTrouble(FlowCounters counters, Packet packet, Arrival arrival) {
    counters.add(Count.CUT_PACKETS, packet.isCut() ? 1 : 0);
    counters.add(Count.BAD_ICRC, arrival == Arrival.BAD_ICRC ? 1 : 0);
    counters.add(Count.RETRANSMISSIONS, arrival == Arrival.RETRANSMITTED ? 1 : 0);
    counters.add(Count.REORDERED, arrival == Arrival.REORDERED ? 1 : 0);
  }

  private Arrival take(Flow flow, Packet packet) {
    Opcode opcode = packet.opcode();
    Operation operation = opcode.operation();
    Service service = opcode.service();
    if (operation == Operation.CNP) {
      flow.counters.add(Count.CNPS, 1);
      return Arrival.NEW;
    }
    if (flow.service != service) {
      flow.service = service;
    }
    if (operation == Operation.UNKNOWN || service == Service.RD) {
      flow.counters.add(Count.UNSUPPORTED, 1);
      return Arrival.NEW;
    }
    if (flow.firstFrame < 0) {
      flow.firstFrame = packet.frame();
    }
    if (service == Service.UD) {
      reporter.datagram(flow, packet);
      return Arrival.NEW;
    }
    if (operation.kind() != null) {
      return connections.onFragment(flow, packet, opcode);
    }
    return operation.isResponse() ? acknowledge(flow, packet) : request(flow, packet, opcode);
  }

  private Arrival acknowledge(Flow flow, Packet packet) {
    if (!packet.has(Extension.AETH)) {
      return Arrival.NEW;
    }
    Aeth aeth = packet.aeth();
    if (aeth.isAck()) {
      flow.counters.add(Count.ACKS, 1);
      // A NAK names a PSN that may never have been seen, so it says little about whose it is.
      connections.onAcknowledge(flow, packet.psn());
    } else if (aeth.isNak() || aeth.isRnrNak()) {
      flow.counters.add(Count.NAKS, 1);
      flow.counters.add(Count.RNR_NAKS, aeth.isRnrNak() ? 1 : 0);
    }
    return Arrival.NEW;
  }

  private Arrival request(Flow flow, Packet packet, Opcode opcode) {
    Arrival arrival = connections.onRequest(flow, packet, opcode);
    if (arrival == Arrival.RETRANSMITTED) {
      return arrival;
    }
    if (opcode.operation() != Operation.READ_REQUEST) {
      flow.counters.add(Count.ATOMICS, 1);
      return arrival;
    }
    flow.counters.add(Count.READ_REQUESTS, 1);
    if (!packet.has(Extension.RETH)) {
      return arrival;
    }
    for (TransportListener listener : reporter.listeners()) {
      listener.onReadRequest(flow, packet);
    }
    return arrival;
  }

  private void evict(Flow flow) {
    connections.evict(flow);
    evictedFlows++;
    evictedTotals.add(flow.counters);
    if (flow.counters.packets() > 0) {
      ended(flow, true);
    }
  }

  private void ended(Flow flow, boolean evicted) {
    for (TransportListener listener : reporter.listeners()) {
      listener.onFlowEnd(flow, evicted);
    }
  }

  private void checkNotFinished() {
    if (finished) {
      throw new IllegalStateException("the tracker has finished");
    }
  }

  /** The settings of a tracker. Every limit is on by default, and follows the maximum heap. */
  public static final class Builder {
    private static final long HEAP = Runtime.getRuntime().maxMemory();

    final ReassemblyTableBuilder reliable = table(HEAP);
    final ReassemblyTableBuilder unreliable = table(HEAP / 4);
    int maxFlows = flowsThatFit(HEAP);

    /** The limit on each of what makes a flow dearer: host pairs, UC flows and pending READs. */
    int maxExtras = maxFlows / 4;

    private final List<TransportListener> listeners;
    private boolean checkIcrc = true;

    private Builder(List<TransportListener> listeners) {
      this.listeners = listeners;
    }

    /** Sets whether packets with a wrong ICRC are left out, as they are by default. */
    public Builder checkIcrc(boolean check) {
      checkIcrc = check;
      return this;
    }

    /**
     * Limits the flows remembered and, each separately, the pairs of hosts, the UC flows and the
     * READ requests that wait for an answer. The default is about 20,000 flows with a maximum heap
     * of 128 MiB, 100,000 with 256 MiB and one more for each further 4 KiB, from 2^12 to 2^20; and
     * a quarter as many of each of the others.
     */
    public Builder maxFlows(int flows) {
      maxFlows = Arguments.within("maxFlows", flows, 4, 1 << 24);
      maxExtras = flows;
      return this;
    }

    /**
     * Limits the bytes of unfinished RC and XRC messages, and separately those of UC. The default
     * is a twelfth of the maximum heap and for UC a quarter of that, each up to 1 GiB.
     */
    public Builder maxBytes(long bytes) {
      reliable.maxBytes(bytes);
      unreliable.maxBytes(bytes);
      return this;
    }

    /**
     * Limits the packets held and, apart from them, the unfinished messages and gaps; for UC again
     * separately. The default is one for each 4 KiB of the maximum heap, and 16 KiB for UC, up to
     * 2^22.
     */
    public Builder maxPackets(int packets) {
      reliable.maxFragments(packets);
      unreliable.maxFragments(packets);
      return this;
    }

    /** Sets how long a message or gap waits for repair. The default is 60 s. */
    public Builder maxAgeNs(long ageNs) {
      reliable.maxAgeNs(ageNs);
      unreliable.maxAgeNs(ageNs);
      return this;
    }

    /** Creates the tracker. */
    public TransportTracker build() {
      return new TransportTracker(this);
    }

    /** Short messages take up to three times their bytes. */
    private static ReassemblyTableBuilder table(long heapBytes) {
      return ReassemblyTable.builder(PsnSpan.PSNS)
          .repeatWindow(PsnSpan.WINDOW)
          .maxBytes(Math.clamp(heapBytes / 12, 1, 1 << 30))
          .maxFragments(Math.clamp(heapBytes / 4096, 1, 1 << 22));
    }

    /** A flow takes 0.5 to 1 KB, and the other limits take about as much again. */
    private static int flowsThatFit(long heapBytes) {
      long flows = Math.min((heapBytes - (96 << 20)) / 1550, 40_000 + heapBytes / 4096);
      return Math.clamp(flows, 1 << 12, 1 << 20);
    }
  }
}
