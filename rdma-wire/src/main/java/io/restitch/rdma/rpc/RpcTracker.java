package io.restitch.rdma.rpc;

import io.restitch.rdma.cm.CmTracker;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketHandler;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.sequencing.Arguments;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Delivers each RPC call and reply in a stream of packets once, with its chunks put back.
 *
 * <p>Packets may be reordered, repeated, lost or cut, and a connection's start is not needed. A
 * message with no chunks is handed over where the transport tracker has it; chunk data is copied
 * once or twice more. Nothing is allocated per packet once warm. Time is that of the packets. An
 * instance belongs to one thread.
 *
 * {@snippet :
 * try (var capture = Capture.open(path)) {
 *   var tracker = RpcTracker.create(rpc -> System.out.println(rpc.xid() + " " + rpc.length()));
 *   capture.forEachPacket(tracker);
 *   tracker.finish(); // reports what stayed incomplete
 * }
 * }
 */
public final class RpcTracker implements PacketHandler {
  private final TransportTracker transport;
  private final RpcCounters counters = new RpcCounters();
  private final Backlog backlog;

  private RpcTracker(Builder settings, TransportTracker transport) {
    this.transport = transport;
    backlog = new Backlog(settings.maxBytes, settings.maxAgeNs);
    transport.addListener(new Dispatcher(settings, backlog, counters));
  }

  /** Creates a tracker with the default settings, and its own transport and CM trackers. */
  public static RpcTracker create(RpcHandler handler) {
    return builder(handler).build();
  }

  /** Starts with the default settings. */
  public static Builder builder(RpcHandler handler) {
    return new Builder(handler);
  }

  /** Passes a packet to the transport tracker, and so to everything attached to that. */
  @Override
  public void onPacket(Packet packet) {
    transport.onPacket(packet);
  }

  /** Finishes the transport tracker: what still waits is delivered as it is, or reported. */
  public void finish() {
    transport.finish();
  }

  /** Returns the totals, which go on changing. */
  public RpcCounters counters() {
    return counters;
  }

  /** Returns the bytes that count towards {@link Builder#maxBytes}. */
  public long heldBytes() {
    return backlog.bytes();
  }

  /** Prints the state, as in {@code waiting=2 transfers=1 heldBytes=6016 calls=40 ...}. */
  @Override
  public String toString() {
    int transfers = backlog.transfers.size() + backlog.unproven.size();
    return "waiting=%d transfers=%d heldBytes=%d %s"
        .formatted(backlog.messages.size(), transfers, heldBytes(), counters);
  }

  /** The settings of a tracker. Every limit is on by default. */
  public static final class Builder {
    private static final int MAX_MESSAGE_BYTES = 1 << 30;

    final RpcHandler handler;
    Binding binding = Binding.nfs();
    long maxBytes = Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8);
    long maxAgeNs = TimeUnit.SECONDS.toNanos(60);

    private Builder(RpcHandler handler) {
      this.handler = Objects.requireNonNull(handler, "handler");
    }

    /** Sets who places write chunks. The default is {@link Binding#nfs()}. */
    public Builder binding(Binding binding) {
      this.binding = Objects.requireNonNull(binding, "binding");
      return this;
    }

    /**
     * Limits the bytes held for waiting messages, chunk data and connections, and so the length of
     * a message. The default is an eighth of the maximum heap, up to 1 GiB.
     */
    public Builder maxBytes(long bytes) {
      maxBytes = Arguments.within("maxBytes", bytes, 1 << 12, 1L << 50);
      return this;
    }

    /**
     * Sets how long a message waits for its chunks, and for the other half of its exchange. The
     * default is 60 s; {@code Long.MAX_VALUE} is for ever.
     */
    public Builder maxAgeNs(long ageNs) {
      maxAgeNs = Arguments.within("maxAgeNs", ageNs, 1, Long.MAX_VALUE);
      return this;
    }

    /** Creates a tracker with its own transport and CM trackers. */
    public RpcTracker build() {
      var transport = TransportTracker.create();
      CmTracker.builder().attachTo(transport);
      return attachTo(transport);
    }

    /**
     * Creates a tracker that listens to a transport tracker shared with others. Each packet goes to
     * either of the two, not both.
     */
    public RpcTracker attachTo(TransportTracker transport) {
      return new RpcTracker(this, transport);
    }

    long maxMessageBytes() {
      return Math.min(maxBytes, MAX_MESSAGE_BYTES);
    }
  }
}
