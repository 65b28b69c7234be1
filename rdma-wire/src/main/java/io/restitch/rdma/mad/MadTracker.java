package io.restitch.rdma.mad;

import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketHandler;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.sequencing.Arguments;
import java.util.concurrent.TimeUnit;

/**
 * Finds single MADs and RMPP transfers in a capture, and sends nothing.
 *
 * <p>Each transfer is reported exactly once, as whole or as given up. Unlike a receiver it takes
 * segments in any order and needs no ACK, so a capture may show one direction only or start in the
 * middle. It allocates nothing per packet once warm. An instance belongs to one thread.
 *
 * {@snippet :
 * var tracker = MadTracker.create(new MadListener() {
 *   public void onTransfer(MadOrigin origin, MadMessage transfer) { handle(transfer.data()); }
 * });
 * capture.forEachPacket(tracker);
 * tracker.finish(); // reports what stayed incomplete
 * }
 */
public final class MadTracker implements PacketHandler {
  private final TransportTracker transport;
  private final MadCounters counters = new MadCounters();

  private MadTracker(Builder settings, TransportTracker transport) {
    this.transport = transport;
    transport.addListener(
        new MadObserver(settings.listener, settings.limits, settings.maxAgeNs, counters));
  }

  /** Creates a tracker that stands alone, with the default settings. */
  public static MadTracker create(MadListener listener) {
    return builder(listener).build();
  }

  /** Starts with the default settings. */
  public static Builder builder(MadListener listener) {
    return new Builder(listener);
  }

  /** Passes a packet to the transport tracker beneath. */
  @Override
  public void onPacket(Packet packet) {
    transport.onPacket(packet);
  }

  /** Finishes the transport tracker beneath, and reports the transfers that are still open. */
  public void finish() {
    transport.finish();
  }

  /** Returns the running totals. */
  public MadCounters counters() {
    return counters;
  }

  @Override
  public String toString() {
    return counters.toString();
  }

  /** The settings of a tracker. The limits on memory follow the JVM's maximum heap. */
  public static final class Builder {
    private final MadListener listener;
    private TransferLimits limits = TransferLimits.defaults();
    private long maxAgeNs = TimeUnit.SECONDS.toNanos(60);

    private Builder(MadListener listener) {
      this.listener = listener;
    }

    /** Limits the open transfers: see {@link MadAgentBuilder#maxTransfers}. */
    public Builder maxTransfers(int transfers) {
      limits = new TransferLimits(transfers, limits.maxBytes());
      return this;
    }

    /** Limits the bytes of open transfers: see {@link MadAgentBuilder#maxBytes}. */
    public Builder maxBytes(long bytes) {
      limits = new TransferLimits(limits.maxTransfers(), bytes);
      return this;
    }

    /** Sets how long a transfer waits after its last new segment. The default is 60 s. */
    public Builder maxAgeNs(long ageNs) {
      maxAgeNs = Arguments.within("maxAgeNs", ageNs, 1, Long.MAX_VALUE);
      return this;
    }

    /** Creates a tracker that stands alone. */
    public MadTracker build() {
      return attachTo(TransportTracker.create());
    }

    /** Creates a tracker that listens to {@code transport}. Feed and finish only one of the two. */
    public MadTracker attachTo(TransportTracker transport) {
      return new MadTracker(this, transport);
    }
  }
}
