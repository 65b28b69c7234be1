package io.restitch.rdma.ud;

import io.restitch.rdma.link.Link;
import io.restitch.rdma.ud.UdInterface.CloseHandler;
import io.restitch.rdma.ud.UdInterface.DropHandler;
import io.restitch.rdma.ud.UdInterface.MessageHandler;
import io.restitch.sequencing.Arguments;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link UdInterface}. The timers and the window default to UCX's. */
public final class UdInterfaceBuilder {
  static final int MAX_WINDOW = 1 << 13;

  private final Link link;
  private final @Nullable MessageHandler[] messageHandlers = new MessageHandler[Neth.MAX_AM_ID + 1];
  private Consumer<UdEndpoint> acceptHandler = _ -> {};
  private CloseHandler closeHandler = (_, _, _) -> {};
  private DropHandler dropHandler = (_, _, _, _, _) -> {};
  private String name = "restitch";
  private int maxEndpoints = 4096;
  private int maxWindow = 1024;
  private int holdWindow = 1023;
  private long maxSentBytes = 16 << 20;
  private long maxHeldBytes = 16 << 20;
  private long tickNs = TimeUnit.MILLISECONDS.toNanos(10);
  private long peerTimeoutNs = TimeUnit.SECONDS.toNanos(30);
  private long keepaliveNs = TimeUnit.SECONDS.toNanos(20);

  UdInterfaceBuilder(Link link) {
    this.link = link;
  }

  /** Sets who receives the active messages with one id, from 0 to {@link Neth#MAX_AM_ID}. */
  public UdInterfaceBuilder onMessage(int amId, MessageHandler handler) {
    messageHandlers[Arguments.within("amId", amId, 0, Neth.MAX_AM_ID)] = handler;
    return this;
  }

  /** Sets who hears of each endpoint that a peer's connect creates. It can send at once. */
  public UdInterfaceBuilder onAccept(Consumer<UdEndpoint> handler) {
    acceptHandler = handler;
    return this;
  }

  /** Sets who hears of endpoints that end, for whatever reason. */
  public UdInterfaceBuilder onClose(CloseHandler handler) {
    closeHandler = handler;
    return this;
  }

  /** Sets who hears of packets that are not used. They are counted either way. */
  public UdInterfaceBuilder onDrop(DropHandler handler) {
    dropHandler = handler;
    return this;
  }

  /** Sets the host name that CREQs and CREPs carry for the peer's log. */
  public UdInterfaceBuilder name(String name) {
    this.name = name;
    return this;
  }

  /** Limits the open endpoints, to at most 2^22. The default is 4096. */
  public UdInterfaceBuilder maxEndpoints(int endpoints) {
    maxEndpoints = Arguments.within("maxEndpoints", endpoints, 1, 1 << 22);
    return this;
  }

  /** Limits an endpoint's packets in flight: from 2 to 8192, and 1024 by default. */
  public UdInterfaceBuilder maxWindow(int packets) {
    maxWindow = Arguments.within("maxWindow", packets, 2, MAX_WINDOW);
    return this;
  }

  /**
   * Sets how far past a gap an endpoint holds packets: at most 8192. The default, 1023, is the rest
   * of a full window. With 0 it drops whatever is out of order, as UCX does.
   */
  public UdInterfaceBuilder holdWindow(int packets) {
    holdWindow = Arguments.within("holdWindow", packets, 0, MAX_WINDOW);
    return this;
  }

  /**
   * Limits the packets in flight from all endpoints, each counted as one MTU. An endpoint with none
   * in flight may always send one. The default is 16 MiB.
   */
  public UdInterfaceBuilder maxSentBytes(long bytes) {
    maxSentBytes = Arguments.within("maxSentBytes", bytes, 0, 1L << 35);
    return this;
  }

  /** Limits the packets behind all gaps, each counted as one MTU. The default is 16 MiB. */
  public UdInterfaceBuilder maxHeldBytes(long bytes) {
    maxHeldBytes = Arguments.within("maxHeldBytes", bytes, 0, 1L << 35);
    return this;
  }

  /**
   * Sets the timer's tick, which should exceed a round trip. After one tick without progress a
   * sender asks for an ack, and after three it resends. The default is 10 ms.
   */
  public UdInterfaceBuilder tickNs(long tickNs) {
    this.tickNs = Arguments.within("tickNs", tickNs, 1, Long.MAX_VALUE);
    return this;
  }

  /** Sets how long an endpoint waits for an ack to advance before it ends. The default is 30 s. */
  public UdInterfaceBuilder peerTimeoutNs(long timeoutNs) {
    peerTimeoutNs = Arguments.within("peerTimeoutNs", timeoutNs, 1, Long.MAX_VALUE);
    return this;
  }

  /**
   * Sets how long an idle endpoint hears nothing before it sends a keepalive, so that it ends if
   * its peer has gone. The default is 20 s; {@code Long.MAX_VALUE} is never.
   */
  public UdInterfaceBuilder keepaliveNs(long intervalNs) {
    keepaliveNs = Arguments.within("keepaliveNs", intervalNs, 1, Long.MAX_VALUE);
    return this;
  }

  /** Creates an interface with no endpoints. Later changes to this builder do not reach it. */
  public UdInterface build() {
    var settings =
        new Settings(
            link,
            acceptHandler,
            closeHandler,
            dropHandler,
            name,
            maxEndpoints,
            maxWindow,
            holdWindow,
            maxSentBytes,
            maxHeldBytes,
            tickNs,
            peerTimeoutNs,
            keepaliveNs);
    return new UdInterface(new Shared(settings, messageHandlers.clone()));
  }
}
