package io.restitch.rdma.cm;

import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MadHeader;
import io.restitch.rdma.mad.MgmtClass;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketHandler;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Follows connections from the CM messages that pass by, as an observer that sends nothing.
 *
 * <p>A connection opens when its REQ and REP have both been seen, in either order and however
 * often, and ends at its DREP. Attached to a {@link TransportTracker}, the tracker tells it each
 * connection's queue pairs, first PSNs and MTU, and when to end its flows.
 *
 * <p>Each message costs O(1) and a few small records; any other packet costs no allocation. Time is
 * that of the CM packets, and of {@link #expire}. An instance belongs to one thread.
 *
 * {@snippet :
 * var transport = TransportTracker.create();
 * CmTracker.builder(listener).attachTo(transport);
 * capture.forEachPacket(transport);
 * transport.finish();
 * }
 */
public final class CmTracker implements PacketHandler {
  private static final int UD_SEND_ONLY = 0x64;

  private final MadHeader header = new MadHeader();
  private final Reports reports = new Reports();
  private final Exchanges exchanges;
  private final Handshakes handshakes;
  private final boolean checkIcrc;

  private CmTracker(Builder builder) {
    exchanges =
        new Exchanges(builder.maxHandshakes, builder.maxConnections, builder.timeoutNs, reports);
    handshakes = new Handshakes(exchanges);
    checkIcrc = builder.checkIcrc;
  }

  /** Creates a tracker with the default settings, to be given packets directly. */
  public static CmTracker create(CmListener listener) {
    return builder(listener).build();
  }

  /** Starts with the default settings. */
  public static Builder builder(CmListener listener) {
    return new Builder(List.of(listener));
  }

  /** Starts with the default settings and no listener, to inform a transport tracker. */
  public static Builder builder() {
    return new Builder(List.of());
  }

  /** Adds a listener, which hears of everything after those added before it. */
  public CmTracker addListener(CmListener listener) {
    reports.add(Objects.requireNonNull(listener, "listener"));
    return this;
  }

  @Override
  public void onPacket(Packet packet) {
    if (isCm(packet) && !(checkIcrc && packet.icrc() == Packet.Checksum.BAD)) {
      accept(packet);
    }
  }

  /** Ends the waits that are over at {@code nowNs}. Each CM packet does this too. */
  public void expire(long nowNs) {
    exchanges.expire(nowNs);
    reports.deliver();
  }

  /** Reports every connection and attempt that is left, and forgets them. */
  public void finish() {
    exchanges.finish();
    reports.deliver();
  }

  /** Returns the counters. */
  public CmCounters counters() {
    return reports.counters();
  }

  /** Prints what is held, as in {@code waiting=1 open=2 closed=0 commIds=3 queuePairs=4}. */
  @Override
  public String toString() {
    return exchanges.toString();
  }

  boolean isCm(Packet packet) {
    return packet.destQp() == Mad.GSI_QP
        && packet.opcode().value() == UD_SEND_ONLY
        && header.wrap(packet.buffer(), packet.payloadOffset(), packet.payloadLength())
        && header.mgmtClass() == MgmtClass.CM;
  }

  void accept(Packet packet) {
    expire(packet.timeNs());
    MemorySegment buffer = packet.buffer();
    long offset = packet.payloadOffset();
    int length = packet.payloadLength();
    CmMad mad = CmMad.decode(buffer, offset, length).orElse(null);
    if (mad == null) {
      reports.malformed(packet, Objects.requireNonNull(CmMad.check(buffer, offset, length)));
      return;
    }
    CmVerdict verdict =
        handshakes.accept(packet.source(), packet.destination(), mad.message(), packet.frame());
    reports.message(packet, mad, verdict);
  }

  /** The settings of a tracker. */
  public static final class Builder {
    private static final int MOST = 1 << 23;

    private final List<CmListener> listeners;

    private int maxConnections = Math.clamp(Runtime.getRuntime().maxMemory() >> 15, 2, 1 << 20);
    private int maxHandshakes = maxConnections / 2;
    private long timeoutNs = TimeUnit.SECONDS.toNanos(120);
    private boolean checkIcrc = true;

    private Builder(List<CmListener> listeners) {
      this.listeners = listeners;
    }

    /**
     * Limits the open connections that are followed. The default is one for each 32 KiB of the
     * maximum heap, up to 2^20.
     */
    public Builder maxConnections(int maxConnections) {
      this.maxConnections = Arguments.within("maxConnections", maxConnections, 1, MOST);
      return this;
    }

    /**
     * Limits the handshakes and disconnects under way and, apart from those, the ended connections
     * that are remembered. The default is one for each 64 KiB of the maximum heap, up to 2^19.
     */
    public Builder maxHandshakes(int maxHandshakes) {
      this.maxHandshakes = Arguments.within("maxHandshakes", maxHandshakes, 1, MOST);
      return this;
    }

    /**
     * Sets how long an answer is awaited, and an ended connection remembered. The default of 120 s
     * outlasts Linux's retries. An open connection never times out.
     */
    public Builder timeoutNs(long timeoutNs) {
      this.timeoutNs = Arguments.within("timeoutNs", timeoutNs, 1, Long.MAX_VALUE);
      return this;
    }

    /**
     * Sets whether {@link #onPacket} leaves out packets with a wrong ICRC, as it does by default.
     * An attached tracker goes by the transport tracker's setting.
     */
    public Builder checkIcrc(boolean checkIcrc) {
      this.checkIcrc = checkIcrc;
      return this;
    }

    /** Creates a tracker to be given packets directly. */
    public CmTracker build() {
      return addListenersTo(new CmTracker(this));
    }

    /**
     * Creates a tracker that gets its packets from {@code transport}, tells it of connects and
     * disconnects before any listener, and finishes when it does.
     */
    public CmTracker attachTo(TransportTracker transport) {
      var tracker = new CmTracker(this);
      var coupling = new TransportCoupling(transport, tracker);
      transport.addListener(coupling);
      return addListenersTo(tracker.addListener(coupling));
    }

    private CmTracker addListenersTo(CmTracker tracker) {
      for (CmListener listener : listeners) {
        tracker.addListener(listener);
      }
      return tracker;
    }
  }
}
