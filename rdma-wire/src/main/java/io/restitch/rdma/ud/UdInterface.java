package io.restitch.rdma.ud;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.sequencing.Deadlines;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.StringJoiner;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Reliable endpoints on one datagram link, in the wire format of UCX's UD transport. Each delivers
 * its peer's messages once and in order; unlike UCX's, it holds those that arrive early.
 *
 * <p>The caller drives: nothing is received, acknowledged or resent outside {@link #poll}. A packet
 * in order is delivered from the link's buffer without a copy, and nothing is allocated for data
 * once warm. Idle endpoints cost a poll nothing. An instance and its endpoints belong to one
 * thread.
 *
 * <p>A handler may call anything but {@code poll}. If it throws, the exception leaves {@code poll},
 * its message counts as delivered, and the next poll carries on.
 *
 * {@snippet :
 * var ud = UdInterface.builder(link)
 *     .onMessage(3, (from, buffer, offset, length) -> handle(buffer, offset, length))
 *     .build();
 * UdEndpoint endpoint = ud.connect(peerAddress);
 * while (endpoint.send(3, payload, 0, 64) == UdEndpoint.Result.BACK_PRESSURED) {
 *   ud.poll(System.nanoTime());
 * }
 * }
 */
public final class UdInterface implements AutoCloseable {
  private static final int DATAGRAMS_PER_POLL = 64;

  /** Receives active messages. */
  @FunctionalInterface
  public interface MessageHandler {
    /** Receives a payload, which is valid until this method returns. */
    void onMessage(UdEndpoint endpoint, MemorySegment buffer, long offset, int length);
  }

  /** Hears of endpoints that end. */
  @FunctionalInterface
  public interface CloseHandler {
    /**
     * Hears once of each endpoint.
     *
     * @param unacknowledged how many of its last packets may not have arrived, counting a CREQ,
     *     CREP or keepalive
     */
    void onClose(UdEndpoint endpoint, UdEndpoint.CloseReason reason, int unacknowledged);
  }

  /** Hears of packets that are not used. */
  @FunctionalInterface
  public interface DropHandler {
    /** Receives the whole packet, fit for {@link UdTrace} and valid until this method returns. */
    void onDrop(UdDrop reason, Address from, MemorySegment buffer, long offset, int length);
  }

  private final Shared shared;
  private final Connections connections;
  private final Link.Receiver receiver = this::receive;
  private final Neth neth = new Neth();
  private final ControlHeader control = new ControlHeader();

  private boolean polling;
  private boolean closed;

  UdInterface(Shared shared) {
    this.shared = shared;
    connections = new Connections(shared);
  }

  /** Starts with the default settings. To meet UCX, the link must use {@link Neth#QKEY}. */
  public static UdInterfaceBuilder builder(Link link) {
    return new UdInterfaceBuilder(link);
  }

  /**
   * Connects to the interface at {@code peer}. The n-th connect to an address and that address's
   * n-th connect to this one make one connection, whichever comes first; so the result may be an
   * endpoint that the accept handler has seen.
   *
   * @throws IllegalStateException at the limit on endpoints
   */
  public UdEndpoint connect(Address peer) {
    checkOpen();
    return connections.connect(peer);
  }

  /**
   * Creates an endpoint for {@link UdEndpoint#connectTo}, which needs no handshake.
   *
   * @throws IllegalStateException at the limit on endpoints
   */
  public UdEndpoint createEndpoint() {
    checkOpen();
    return connections.create();
  }

  /**
   * Lets every peer's PUTs write to {@code memory}, at the addresses from {@code rva} on. Those are
   * names of the caller's choice, and need not be where the memory is.
   *
   * @throws IllegalArgumentException if it is read-only, empty or another thread's, or overlaps
   *     another region
   */
  public void expose(long rva, MemorySegment memory) {
    shared.exposed.add(rva, memory);
  }

  /** Ends the exposure that starts at {@code rva}. Returns false if there is none. */
  public boolean withdraw(long rva) {
    return shared.exposed.remove(rva);
  }

  /**
   * Receives up to 64 datagrams, runs the timers, and sends the acks and resends that are due.
   *
   * @param nowNs the time on the caller's clock
   * @return how many datagrams were received
   */
  public int poll(long nowNs) {
    checkOpen();
    if (polling) {
      throw new IllegalStateException("a handler may not poll the interface that called it");
    }
    polling = true;
    try {
      shared.nowNs = Math.max(shared.nowNs, nowNs);
      int received = shared.link.poll(receiver, DATAGRAMS_PER_POLL);
      shared.alarms.ring(shared.nowNs);
      for (int left = shared.scheduled.size(); left > 0; left--) {
        shared.scheduled.remove().serve(shared.nowNs);
      }
      return received;
    } finally {
      polling = false;
    }
  }

  /**
   * Returns when to poll again if no datagram comes: a time that has passed if there is work now,
   * and {@link Deadlines#NEVER} if nothing is waiting.
   */
  public long deadlineNs() {
    return shared.scheduled.isEmpty() ? shared.alarms.nextNs() : shared.nowNs;
  }

  /** Returns the longest payload of an active message on this link. */
  public int maxMessageBytes() {
    return shared.mtu - Neth.LENGTH;
  }

  /** Returns the most bytes that one PUT can carry on this link. */
  public int maxPutBytes() {
    return maxMessageBytes() - PutHeader.LENGTH;
  }

  /** Returns how many endpoints are open. */
  public int endpoints() {
    return connections.all().size();
  }

  /** Returns how many packets all endpoints keep: those in flight, and those behind a gap. */
  public int keptPackets() {
    return shared.sent.taken() + shared.held.taken();
  }

  /** Returns how many packets were left unused for {@code reason}. */
  public long dropped(UdDrop reason) {
    return shared.dropped(reason);
  }

  /** Closes every endpoint. The link stays open, and is the caller's. Repeats do nothing. */
  @Override
  public void close() {
    closed = true;
    CloseHelper.closeAll(List.copyOf(connections.all()));
  }

  /** Prints the state, as in {@code endpoints=2 kept=17 DUPLICATE=4}. */
  @Override
  public String toString() {
    var text = new StringJoiner(" ").add("endpoints=" + endpoints()).add("kept=" + keptPackets());
    for (UdDrop reason : UdDrop.values()) {
      if (dropped(reason) > 0) {
        text.add(reason + "=" + dropped(reason));
      }
    }
    return text.toString();
  }

  private void receive(Address from, MemorySegment buffer, long offset, int length) {
    UdDrop reason = closed ? UdDrop.UNKNOWN_ENDPOINT : route(from, buffer, offset, length);
    if (reason != null) {
      shared.drop(reason, from, buffer, offset, length);
    }
  }

  /** Checks a packet before any of it is believed, and passes it on or returns why not. */
  private @Nullable UdDrop route(Address from, MemorySegment buffer, long offset, int length) {
    int bodyLength = length - Neth.LENGTH;
    if (length > shared.mtu || !neth.wrap(buffer, offset, length) || !neth.allows(bodyLength)) {
      return UdDrop.MALFORMED;
    }
    Neth.Kind kind = neth.kind();
    if (kind == Neth.Kind.CONTROL) {
      if (!control.wrap(buffer, offset + Neth.LENGTH, bodyLength) || !control.fits(neth)) {
        return UdDrop.WRONG_CONTROL;
      }
      if (control.isRequest()) {
        return connections.onRequest(from, control, neth.psn());
      }
    }

    UdEndpoint endpoint = connections.find(neth.destId());
    if (endpoint == null) {
      return UdDrop.UNKNOWN_ENDPOINT;
    }
    boolean connected = endpoint.state() == UdEndpoint.State.CONNECTED;
    if (!connected && kind != Neth.Kind.CONTROL) {
      return UdDrop.NOT_CONNECTED;
    }
    if (!Connections.isSamePeer(from, endpoint.peer())) {
      return UdDrop.WRONG_SOURCE;
    }
    if (!connected) {
      return connections.onReply(endpoint, control.epId(), neth) ? null : UdDrop.WRONG_CONTROL;
    }
    if (kind == Neth.Kind.CONTROL && control.epId() != endpoint.peerId()) {
      return UdDrop.WRONG_CONTROL;
    }
    endpoint.receive(neth, buffer, offset, length);
    return null;
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the interface is closed");
    }
  }
}
