package io.restitch.rdma.ud;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketHandler;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.reassembly.Outcome;
import io.restitch.sequencing.Arguments;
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
  private final Neth neth = new Neth();
  private final ControlHeader control = new ControlHeader();
  private final ControlHeader2015 control2015 = new ControlHeader2015();

  // Most captures have no UCX in them, so these are made on first use.
  private @Nullable Streams streams;
  private @Nullable UdMessage message;

  private long packets;
  private long messages;
  private long puts;
  private long duplicates;
  private long late;
  private long nacks;
  private long requests;
  private long malformed;

  private UdTracker(TransportTracker transport, UdListener listener, int maxStreams) {
    this.transport = transport;
    this.listener = listener;
    this.maxStreams = Arguments.within("maxStreams", maxStreams, 2, 1 << 24);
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

  /** Creates a tracker that stands alone. */
  public static UdTracker create(UdListener listener) {
    return attach(TransportTracker.create(), listener);
  }

  /**
   * Creates a tracker that listens to a shared one: feed and finish either, but not both. It
   * remembers a stream for each 8 KiB of the maximum heap, up to 2^20.
   */
  public static UdTracker attach(TransportTracker transport, UdListener listener) {
    long maxStreams = Math.min(1 << 20, Runtime.getRuntime().maxMemory() / 8192);
    return attach(transport, listener, (int) maxStreams);
  }

  /** Attaches with a limit on streams, past which the stalest one's history is forgotten. */
  public static UdTracker attach(TransportTracker transport, UdListener listener, int maxStreams) {
    return new UdTracker(transport, listener, maxStreams);
  }

  @Override
  public void onPacket(Packet packet) {
    transport.onPacket(packet);
  }

  /** Finishes the transport tracker, and reports the gaps that stayed open. */
  public void finish() {
    transport.finish();
  }

  /** Returns how many packets had UCX's Q_Key. */
  public long packets() {
    return packets;
  }

  /** Returns how many distinct active messages were seen. */
  public long messages() {
    return messages;
  }

  /** Returns how many distinct PUTs were seen, keepalives included. */
  public long puts() {
    return puts;
  }

  /** Returns how many active messages, PUTs and CREPs were repeats. */
  public long duplicates() {
    return duplicates;
  }

  /** Returns how many packets were left out because their PSN had been reported as a gap. */
  public long late() {
    return late;
  }

  /** Returns how many gaps were reported. */
  public long gaps() {
    return streams == null ? 0 : streams.gaps();
  }

  /** Returns how many NACKs were seen. */
  public long nacks() {
    return nacks;
  }

  /** Returns how many CREQs were seen, repeats included. */
  public long requests() {
    return requests;
  }

  /** Returns how many packets were malformed, or cut by the capture inside their neth. */
  public long malformed() {
    return malformed;
  }

  /** Returns how many streams lost their history at the limit. */
  public long evictedStreams() {
    return streams == null ? 0 : streams.evicted();
  }

  @Override
  public String toString() {
    return "packets=%d messages=%d puts=%d duplicates=%d gaps=%d nacks=%d requests=%d malformed=%d"
        .formatted(packets, messages, puts, duplicates, gaps(), nacks, requests, malformed);
  }

  private void take(Flow flow, Packet packet) {
    packets++;
    if (streams == null) {
      streams = new Streams(listener, maxStreams);
    }
    if (!neth.wrap(packet.buffer(), packet.payloadOffset(), packet.payloadLength())
        || !neth.allows(packet.payloadWireLength() - Neth.LENGTH)) {
      malformed++;
    } else if (neth.kind() == Neth.Kind.ACK) {
      nacks += neth.nack() ? 1 : 0;
    } else if (neth.kind() == Neth.Kind.CONTROL && !takeControl(streams, flow, packet)) {
      malformed++;
    } else if (neth.destId() != Neth.NULL_ID) {
      takeNumbered(streams, streams.forward(flow, packet.deth().srcQp(), neth.destId()), packet);
    } else if (neth.kind() == Neth.Kind.CONTROL) {
      requests++;
    } else {
      malformed++;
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
    if (control.isRequest() != (neth.destId() == Neth.NULL_ID)) {
      return false;
    }
    if (control.isRequest()) {
      streams.onRequest(flow, packet.deth().srcQp(), control);
    } else {
      streams.onReply(flow, packet.deth().srcQp(), neth.destId(), control);
    }
    return true;
  }

  private void takeNumbered(Streams streams, Streams.Entry entry, Packet packet) {
    Outcome outcome = streams.offer(entry, neth.psn(), packet);
    if (outcome == Outcome.LATE) {
      late++;
    } else if (outcome != Outcome.DELIVERED) {
      duplicates++;
    } else if (neth.kind() == Neth.Kind.PUT) {
      puts++;
    } else if (neth.kind() == Neth.Kind.ACTIVE_MESSAGE) {
      messages++;
      if (message == null) {
        message = new UdMessage(neth, entry.stream, packet);
      }
      listener.onMessage(message.wrap(entry.stream, packet));
    }
  }
}
