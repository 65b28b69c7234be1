package io.restitch.rdma.ipoib;

import static io.restitch.rdma.ipoib.TcpHeaders.FIN;
import static io.restitch.rdma.ipoib.TcpHeaders.IPV4_BYTES;
import static io.restitch.rdma.ipoib.TcpHeaders.PSH;
import static io.restitch.rdma.ipoib.TcpHeaders.RST;
import static io.restitch.rdma.ipoib.TcpHeaders.SYN;
import static io.restitch.rdma.ipoib.TcpHeaders.URG;

import io.restitch.sequencing.Arguments;
import io.restitch.sequencing.Deadlines;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Objects;
import org.agrona.collections.Object2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Merges consecutive TCP segments into large frames by the rules of Linux's GRO: the inverse of
 * {@link TcpSegmenter}.
 *
 * <p>Nothing is dropped: every frame offered reaches the handler once, alone or within a {@link
 * Unit}, and the segments of a connection keep their order. As in Linux, a frame that is no whole
 * TCP segment, such as an IP fragment, has no connection and passes at once. What is held is
 * copied, so the caller may reuse its buffer at once. Call {@link #flush()} after each batch of
 * frames, or {@link #poll} as time passes. An instance belongs to one thread and makes no garbage
 * once warm.
 */
@SuppressWarnings("EnumOrdinal") // Counters are an array by constant, which boxes nothing.
public final class Coalescer implements AutoCloseable {
  /** Receives what a coalescer delivers. */
  @FunctionalInterface
  public interface Handler {
    /**
     * Handles a unit, without calling back into the coalescer. If this throws, the unit counts as
     * delivered, and the frame being offered is not taken unless it is part of the unit.
     */
    void onUnit(Unit unit);
  }

  private static final int MAX_FRAME_BYTES =
      TcpHeaders.MAX_LINK_BYTES + TcpHeaders.IPV6_BYTES + TcpHeaders.MAX_IP_LENGTH;

  private final Handler handler;
  private final int maxFlows;
  private final int maxUnitBytes;
  private final long maxHoldNs;
  private final Connection probe = new Connection();
  private final Object2ObjectHashMap<Connection, Run> runs = new Object2ObjectHashMap<>();
  private final ArrayDeque<Run> spares = new ArrayDeque<>();
  private final TcpHeaders headers;
  private final Unit unit = new Unit();
  private final long[] counts = new long[EndReason.values().length];
  private @Nullable Run oldest;
  private @Nullable Run newest;
  private long timeNs = Long.MIN_VALUE;
  private boolean delivering;

  private Coalescer(Builder builder) {
    handler = builder.handler;
    headers = new TcpHeaders(builder.framing, MAX_FRAME_BYTES);
    maxFlows = builder.maxFlows;
    maxUnitBytes = builder.maxUnitBytes;
    maxHoldNs = builder.maxHoldNs;
  }

  /** Returns a coalescer of frames that start with {@code framing}, with the default limits. */
  public static Coalescer create(Framing framing, Handler handler) {
    return builder(framing, handler).build();
  }

  /** Starts a coalescer with other limits. */
  public static Builder builder(Framing framing, Handler handler) {
    return new Builder(framing, handler);
  }

  /** Takes a received frame, after delivering what has expired by {@code nowNs}. */
  public void offer(MemorySegment buffer, long offset, int length, long nowNs) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    poll(nowNs);
    int present = Math.min(length, MAX_FRAME_BYTES);
    MemorySegment.copy(buffer, ValueLayout.JAVA_BYTE, offset, headers.bytes, 0, present);
    if (headers.parse(present, length) != Verdict.OK) {
      unit.frame(buffer, offset, length, EndReason.NOT_MERGEABLE);
      deliver(unit.payload(length, 0, 1, 0, IdRule.LINUX));
      return;
    }
    Run run = find();
    EndReason alone = EndReason.NOT_MERGEABLE;
    if (isMergeable()) {
      int sum = Checksum.sum(headers.bytes, headers.payloadAt, headers.payloadLength());
      if (hasValidChecksums(sum)) {
        accept(run, buffer, offset, length, sum);
        return;
      }
      alone = EndReason.BAD_CHECKSUM;
    }
    if (run != null) {
      end(run, EndReason.MISMATCH);
    }
    pass(buffer, offset, length, alone);
  }

  /** Delivers the units that have been held for too long by {@code nowNs}, and returns how many. */
  public int poll(long nowNs) {
    checkNotDelivering();
    timeNs = Math.max(timeNs, nowNs);
    int delivered = 0;
    for (; oldest != null && oldest.deadlineNs <= timeNs; delivered++) {
      end(oldest, EndReason.EXPIRED);
    }
    return delivered;
  }

  /** Returns when {@link #poll} next has work, or {@link Deadlines#NEVER}. */
  public long deadlineNs() {
    return oldest == null ? Deadlines.NEVER : oldest.deadlineNs;
  }

  /** Delivers everything held, oldest first. */
  public void flush() {
    checkNotDelivering();
    while (oldest != null) {
      end(oldest, EndReason.FLUSHED);
    }
  }

  /** Returns how many connections have a unit held. */
  public int heldFlows() {
    return runs.size();
  }

  /** Returns how many units have been delivered for {@code reason}. */
  public long count(EndReason reason) {
    return counts[reason.ordinal()];
  }

  /** Delivers everything held, and lets go of the memory that held it. */
  @Override
  public void close() {
    flush();
    spares.clear();
  }

  private @Nullable Run find() {
    probe.read(headers);
    return newest == null || newest.connection.equals(probe) ? newest : runs.get(probe);
  }

  private boolean isMergeable() {
    return headers.payloadLength() > 0
        && headers.statesLength
        && (headers.flags() & (SYN | RST | URG)) == 0
        && (headers.ipv6 || headers.tcpAt == headers.ipAt + IPV4_BYTES);
  }

  private boolean hasValidChecksums(int payloadSum) {
    int tcpAt = headers.tcpAt;
    long headerSum = Checksum.sumHeader(headers.bytes, tcpAt, headers.payloadAt);
    return Checksum.finish(headers.pseudoSum() + headers.end - tcpAt + headerSum + payloadSum) == 0
        && (headers.ipv6
            || Checksum.finish(Checksum.sumHeader(headers.bytes, headers.ipAt, tcpAt)) == 0);
  }

  private void accept(@Nullable Run run, MemorySegment buffer, long offset, int length, int sum) {
    if (run != null) {
      EndReason obstacle = run.obstacle(headers);
      EndReason reason = obstacle != null ? obstacle : run.append(headers, sum);
      if (reason != null) {
        end(run, reason);
      }
      if (obstacle == null) {
        return;
      }
    }
    if ((headers.flags() & (FIN | PSH)) != 0) {
      pass(buffer, offset, length, EndReason.PUSHED);
    } else if (headers.end - headers.ipAt >= maxUnitBytes) {
      pass(buffer, offset, length, EndReason.FULL);
    } else {
      begin(sum);
    }
  }

  private void begin(int sum) {
    if (oldest != null && runs.size() == maxFlows) {
      end(oldest, EndReason.EVICTED);
    }
    Run run = spares.isEmpty() ? new Run(maxUnitBytes) : spares.pop();
    run.start(headers, sum);
    run.deadlineNs = Deadlines.after(timeNs, maxHoldNs);
    runs.put(run.connection, run);
    link(newest, run);
    link(run, null);
  }

  private void end(Run run, EndReason reason) {
    runs.remove(run.connection);
    link(run.older, run.newer);
    spares.push(run); // Nothing can reuse it while the handler runs.
    deliver(run.finish(unit, reason));
  }

  /** Makes two runs neighbours in the order of age; null stands for an end of the list. */
  private void link(@Nullable Run older, @Nullable Run newer) {
    if (older == null) {
      oldest = newer;
    } else {
      older.newer = newer;
    }
    if (newer == null) {
      newest = older;
    } else {
      newer.older = older;
    }
  }

  private void pass(MemorySegment buffer, long offset, int length, EndReason reason) {
    int payload = headers.payloadLength();
    unit.frame(buffer, offset, length, reason);
    deliver(unit.payload(headers.payloadAt, payload, 1, payload, IdRule.LINUX));
  }

  private void deliver(Unit unit) {
    counts[unit.reason().ordinal()]++;
    delivering = true;
    try {
      handler.onUnit(unit);
    } finally {
      delivering = false;
    }
  }

  private void checkNotDelivering() {
    if (delivering) {
      throw new IllegalStateException("a handler must not call back into its coalescer");
    }
  }

  /** The limits of a {@link Coalescer}, which holds {@code maxUnitBytes} for each flow. */
  public static final class Builder {
    private final Framing framing;
    private final Handler handler;
    private int maxFlows = 64;
    private int maxUnitBytes = TcpHeaders.MAX_IP_LENGTH;
    private long maxHoldNs = 1_000_000;

    private Builder(Framing framing, Handler handler) {
      this.framing = Objects.requireNonNull(framing, "framing");
      this.handler = Objects.requireNonNull(handler, "handler");
    }

    /** Sets how many connections may have a unit held; 64 by default. */
    public Builder maxFlows(int flows) {
      maxFlows = Arguments.within("maxFlows", flows, 1, 1 << 20);
      return this;
    }

    /** Sets the longest merged IP packet, headers included; 65535 by default. */
    public Builder maxUnitBytes(int bytes) {
      maxUnitBytes = Arguments.within("maxUnitBytes", bytes, 1, TcpHeaders.MAX_IP_LENGTH);
      return this;
    }

    /** Sets how long a unit may be held after its first segment; 1 ms by default. */
    public Builder maxHoldNs(long ns) {
      maxHoldNs = Arguments.within("maxHoldNs", ns, 1, Long.MAX_VALUE);
      return this;
    }

    /** Returns the coalescer. */
    public Coalescer build() {
      return new Coalescer(this);
    }
  }
}
