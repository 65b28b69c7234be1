package io.restitch.rdma.ud;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketHandler;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.reassembly.Outcome;
import io.restitch.sequencing.Arguments;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Yields each UCX active message in a capture once, when it is first seen. Packets are recognised
 * by {@link Neth#QKEY}, and neither the connect nor the other direction need be there.
 *
 * <p>It copies nothing, and allocates nothing for a packet of a known stream. An instance belongs
 * to one thread.
 *
 * {@snippet :
 * var tracker = UdTracker.create(message -> System.out.println(message));
 * capture.forEachPacket(tracker);
 * tracker.finish(); // reports the PSNs that never came
 * }
 */
public final class UdTracker implements PacketHandler {
  private final TransportTracker transport;
  private final UdListener listener;
  private final int maxStreams;
  private final UdCounters counters = new UdCounters();
  private final Neth neth = new Neth();
  private final ControlHeader control = new ControlHeader();
  private final ControlHeader2015 control2015 = new ControlHeader2015();

  // Most captures have no UCX in them, so these are made on first use.
  private @Nullable Streams streams;
  private @Nullable UdMessage message;

  private UdTracker(Builder builder, TransportTracker transport) {
    this.transport = transport;
    listener = builder.listener;
    maxStreams = builder.maxStreams;
    transport.addListener(
        new TransportListener() {
          @Override
          public void onDatagram(Flow flow, Packet packet) {
            if (packet.deth().qkey() == Neth.QKEY) {
              take(flow, packet);
            }
          }

          @Override
          public void onFinish() {
            if (streams != null) {
              streams.close();
            }
          }
        });
  }

  /** Creates a tracker that stands alone, with the default settings. */
  public static UdTracker create(UdListener listener) {
    return builder(listener).build();
  }

  /** Starts with the default settings. */
  public static Builder builder(UdListener listener) {
    return new Builder(listener);
  }

  @Override
  public void onPacket(Packet packet) {
    transport.onPacket(packet);
  }

  /** Finishes the transport tracker, and reports the gaps that stayed open. */
  public void finish() {
    transport.finish();
  }

  /** Returns the running totals. */
  public UdCounters counters() {
    return counters;
  }

  @Override
  public String toString() {
    return counters.toString();
  }

  private void take(Flow flow, Packet packet) {
    counters.packets++;
    if (streams == null) {
      streams = new Streams(listener, counters, maxStreams);
    }
    if (!neth.wrap(packet.buffer(), packet.payloadOffset(), packet.payloadLength())
        || !neth.allows(packet.payloadWireLength() - Neth.LENGTH)) {
      counters.malformed++;
    } else if (neth.kind() == Neth.Kind.ACK) {
      counters.nacks += neth.nack() ? 1 : 0;
    } else if (neth.kind() == Neth.Kind.CONTROL && !takeControl(streams, flow, packet)) {
      counters.malformed++;
    } else if (neth.destId() != Neth.NULL_ID) {
      takeNumbered(streams, flow, packet);
    } else if (neth.kind() == Neth.Kind.CONTROL) {
      counters.requests++;
    } else {
      counters.malformed++;
    }
  }

  /** Returns false for a malformed packet. One that is cut or from 2015 only uses its PSN. */
  private boolean takeControl(Streams streams, Flow flow, Packet packet) {
    long offset = packet.payloadOffset() + Neth.LENGTH;
    int length = packet.payloadLength() - Neth.LENGTH;
    if (packet.payloadLength() < packet.payloadWireLength()) {
      return true;
    }
    if (!control.wrap(packet.buffer(), offset, length)) {
      return control2015.wrap(packet.buffer(), offset, length);
    }
    if (!control.fits(neth)) {
      return false;
    }
    if (control.isRequest()) {
      streams.onRequest(flow, packet.deth().srcQp(), control);
    } else {
      streams.onReply(flow, packet.deth().srcQp(), neth.destId(), control, packet.timeNs());
    }
    return true;
  }

  private void takeNumbered(Streams streams, Flow flow, Packet packet) {
    Streams.Entry entry = streams.forward(flow, packet.deth().srcQp(), neth.destId());
    Outcome outcome = streams.offer(flow, entry, neth.psn(), packet);
    if (outcome == Outcome.LATE) {
      counters.late++;
    } else if (outcome != Outcome.DELIVERED) {
      counters.duplicates++;
    } else if (neth.kind() == Neth.Kind.PUT) {
      counters.puts++;
    } else if (neth.kind() == Neth.Kind.ACTIVE_MESSAGE) {
      counters.messages++;
      if (message == null) {
        message = new UdMessage(neth, entry.stream, packet);
      }
      listener.onMessage(message.wrap(entry.stream, packet));
    }
  }

  /** The settings of a tracker. */
  public static final class Builder {
    private final UdListener listener;
    private int maxStreams = Math.clamp(Runtime.getRuntime().maxMemory() >> 13, 2, 1 << 20);

    private Builder(UdListener listener) {
      this.listener = Objects.requireNonNull(listener, "listener");
    }

    /**
     * Limits the streams remembered, past which the stalest one's history is forgotten. The default
     * is one for each 8 KiB of the maximum heap, up to 2^20.
     */
    public Builder maxStreams(int streams) {
      maxStreams = Arguments.within("maxStreams", streams, 2, 1 << 24);
      return this;
    }

    /** Creates a tracker that stands alone. */
    public UdTracker build() {
      return attachTo(TransportTracker.create());
    }

    /** Creates a tracker that listens to a shared one: feed and finish either, but not both. */
    public UdTracker attachTo(TransportTracker transport) {
      return new UdTracker(this, transport);
    }
  }
}
