package io.restitch.rdma.ud;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Packet;
import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Missing;
import io.restitch.reassembly.Outcome;
import io.restitch.reassembly.Position;
import io.restitch.reassembly.ReassemblyTable;
import io.restitch.sequencing.SerialSpace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The streams of a capture, and which of their PSNs have been seen.
 *
 * <p>UCX reuses endpoint ids, and each connection starts at PSN 1 again. So a stream remembers what
 * CREQs and CREPs have said of its connection, and forgets its PSNs when one says something newer.
 * Where the capture lacks a direction or the first handshake, the PSNs decide: a sender cannot pass
 * {@link #LAST_HANDSHAKE_PSN} until its handshake is over, so one that starts again is new.
 */
final class Streams {
  private static final long UNKNOWN = Long.MIN_VALUE;
  private static final int NO_PSN = -1;
  private static final int FIRST_DATA_PSN = Neth.FIRST_PSN + 1;
  private static final int LAST_HANDSHAKE_PSN = 4;

  /** Being comparable keeps look-ups quick among keys that a peer has chosen to collide. */
  private static final class Key implements Comparable<Key> {
    long pathAndSourceQp;
    long destQpAndId;

    @Override
    public int compareTo(Key other) {
      int order = Long.compare(pathAndSourceQp, other.pathAndSourceQp);
      return order != 0 ? order : Long.compare(destQpAndId, other.destQpAndId);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && compareTo(key) == 0;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(pathAndSourceQp * 0x9E3779B97F4A7C15L + destQpAndId);
    }
  }

  /** What is known of one stream. That to {@link Neth#NULL_ID} stands for a queue pair's CREQs. */
  static final class Entry {
    final UdStream stream;
    private final int index;
    private long connSn = UNKNOWN;
    private long receiverPid = UNKNOWN;
    private long sender = UNKNOWN;
    private int lastPsn = NO_PSN;

    /** The tracker's count of packets at the latest one, or at the latest unanswered CREQ. */
    private long lastPacket;

    private Entry(UdStream stream, int index) {
      this.stream = stream;
      this.index = index;
    }

    /** Just before the wrap, the first PSNs are simply the next ones. */
    private boolean isPastHandshake() {
      return lastPsn > LAST_HANDSHAKE_PSN && lastPsn <= 0xFFFF - UdInterfaceBuilder.MAX_WINDOW;
    }
  }

  private final UdListener listener;
  private final UdCounters counters;
  private final int maxStreams;
  private final ReassemblyTable table;
  private final LinkedHashMap<Key, Entry> stalestFirst = new LinkedHashMap<>(16, 0.75f, true);
  private final List<Entry> byIndex = new ArrayList<>();
  private Key probe = new Key();
  private DropReason resetReason = DropReason.RESET;

  Streams(UdListener listener, UdCounters counters, int maxStreams) {
    this.counters = counters;
    this.listener = listener;
    this.maxStreams = maxStreams;
    table =
        ReassemblyTable.builder(SerialSpace.BITS_16)
            .maxFlows(2 * maxStreams)
            .maxFragments(Math.max(1 << 14, maxStreams))
            .onDrop(this::reportGap)
            .onRestart((index, _) -> listener.onRestart(byIndex.get((int) index).stream))
            .build();
    counters.table = table.counters();
  }

  /** Returns the stream that a packet to {@code destId} belongs to. */
  Entry forward(Flow flow, int sourceQp, int destId) {
    Entry entry = find(flow.pathId(), sourceQp, flow.destQp(), destId);
    return entry != null
        ? entry
        : add(new UdStream(flow.source(), sourceQp, flow.destination(), flow.destQp(), destId));
  }

  /** Records a PSN. Every packet is a whole message, so the table holds no bytes. */
  Outcome offer(Flow flow, Entry entry, int psn, Packet packet) {
    if (psn == FIRST_DATA_PSN && entry.isPastHandshake()) {
      Entry requests = find(flow.pathId(), entry.stream.sourceQp(), flow.destQp(), Neth.NULL_ID);
      if (requests != null && requests.lastPacket > entry.lastPacket) {
        restart(entry);
      }
    }
    entry.lastPsn = psn;
    entry.lastPacket = counters.packets;
    return table.offer(entry.index, psn, Position.ONLY, packet.buffer(), 0, 0, packet.timeNs());
  }

  void onRequest(Flow flow, int sourceQp, ControlHeader creq) {
    long connSn = Integer.toUnsignedLong(creq.connSn());
    Entry answers = backward(flow, sourceQp, creq.epId());
    boolean repeat = connSn <= answers.connSn && creq.pid() == answers.receiverPid;
    learn(answers, connSn, creq.pid(), UNKNOWN);
    if (!repeat) {
      forward(flow, sourceQp, Neth.NULL_ID).lastPacket = counters.packets;
    }
  }

  void onReply(Flow flow, int sourceQp, int destId, ControlHeader crep, long nowNs) {
    int epId = crep.epId();
    Entry forward = forward(flow, sourceQp, destId);
    learn(forward, UNKNOWN, UNKNOWN, sender(crep.pid(), epId));
    long requester = forward.receiverPid == UNKNOWN ? UNKNOWN : sender(forward.receiverPid, destId);
    Entry backward = backward(flow, sourceQp, epId);
    learn(backward, forward.connSn, crep.pid(), requester);
    if (backward.lastPsn == NO_PSN) {
      // The CREQ had the first PSN, so the loss of the message after it shows as a gap.
      table.skip(backward.index, Neth.FIRST_PSN, 1, nowNs);
    }
    Entry requests = findBackward(flow, sourceQp, Neth.NULL_ID);
    if (requests != null) {
      requests.lastPacket = 0;
    }
  }

  void close() {
    table.close();
  }

  /** Returns the stream that goes back to the endpoint {@code epId} of a packet's sender. */
  private Entry backward(Flow flow, int sourceQp, int epId) {
    Entry entry = findBackward(flow, sourceQp, epId);
    return entry != null
        ? entry
        : add(new UdStream(flow.destination(), flow.destQp(), flow.source(), sourceQp, epId));
  }

  private void learn(Entry entry, long connSn, long receiverPid, long sender) {
    // A lower connection number from the same process is a late repeat.
    if ((entry.connSn != UNKNOWN && connSn > entry.connSn)
        || differ(entry.receiverPid, receiverPid)
        || differ(entry.sender, sender)
        || (entry.receiverPid == UNKNOWN && entry.sender == UNKNOWN && entry.isPastHandshake())) {
      restart(entry);
    }
    entry.connSn = Math.max(entry.connSn, connSn);
    entry.receiverPid = Math.max(entry.receiverPid, receiverPid);
    entry.sender = Math.max(entry.sender, sender);
  }

  private void restart(Entry entry) {
    reset(entry, DropReason.RESET);
    if (entry.lastPsn != NO_PSN) {
      listener.onRestart(entry.stream);
    }
    entry.connSn = UNKNOWN;
    entry.receiverPid = UNKNOWN;
    entry.sender = UNKNOWN;
    entry.lastPsn = NO_PSN;
  }

  private static long sender(long pid, int epId) {
    return pid << 24 | epId;
  }

  private static boolean differ(long known, long told) {
    return known != UNKNOWN && told != UNKNOWN && known != told;
  }

  private @Nullable Entry findBackward(Flow flow, int sourceQp, int epId) {
    return find(flow.reversePathId(), flow.destQp(), sourceQp, epId);
  }

  private @Nullable Entry find(long pathId, int sourceQp, int destQp, int destId) {
    probe.pathAndSourceQp = pathId << 24 | sourceQp;
    probe.destQpAndId = (long) destQp << 24 | destId;
    return stalestFirst.get(probe);
  }

  /** Adds the stream that {@link #find} has just missed. */
  private Entry add(UdStream stream) {
    Entry entry;
    if (byIndex.size() < maxStreams) {
      entry = new Entry(stream, byIndex.size());
      byIndex.add(entry);
    } else {
      Entry stalest = stalestFirst.firstEntry().getValue();
      reset(stalest, DropReason.FLOW_LIMIT);
      stalestFirst.pollFirstEntry();
      counters.evictedStreams++;
      entry = new Entry(stream, stalest.index);
      byIndex.set(entry.index, entry);
    }
    stalestFirst.put(probe, entry);
    probe = new Key();
    return entry;
  }

  private void reset(Entry entry, DropReason reason) {
    resetReason = reason;
    table.reset(entry.index);
  }

  private void reportGap(long index, DropReason reason, Missing missing) {
    counters.gaps++;
    UdStream stream = byIndex.get((int) index).stream;
    listener.onGap(stream, reason == DropReason.RESET ? resetReason : reason, missing);
  }
}
