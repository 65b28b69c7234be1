package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.CM;

import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.verbs.CmAbi.RdmaCmId;
import io.restitch.rdma.verbs.CmAbi.RdmaConnParam;
import io.restitch.rdma.verbs.VerbsAbi.IbvContext;
import io.restitch.rdma.verbs.VerbsAbi.IbvQpAttr;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One end of an RC connection made through {@code librdmacm}, on InfiniBand or RoCE.
 *
 * <p>The active side starts with {@link #resolve}, the passive side with a {@link
 * ConnectionListener}. Each then builds a queue pair on {@link #deviceName} and {@link
 * #portNumber}, posts its receives, and calls {@link #connect} or {@link #accept}. A step that
 * fails, times out or is interrupted throws {@link VerbsException}, and leaves only {@link #close}.
 *
 * <p>It belongs to one thread, which must also be that of its queue pair.
 */
public final class Connection implements AutoCloseable {
  // The private data of a REQ after the IP header, of a REP and of a REJ.
  private static final int REQUEST_BYTES = 56;
  private static final int ACCEPT_BYTES = 196;
  private static final int REJECT_BYTES = 148;

  private enum State {
    RESOLVED,
    REQUESTED,
    ESTABLISHED,
    ENDED
  }

  private final CmId id;
  private final String deviceName;
  private final int portNumber;
  private State state;
  private Bytes peerPrivateData = Bytes.EMPTY;
  private int readsIn = Peer.DEFAULT_READS;
  private int readsOut = Peer.DEFAULT_READS;
  private @Nullable QueuePair queuePair;

  private Connection(CmId id, State state) {
    this.id = id;
    this.state = state;
    long context = RdmaCmId.VERBS.get(id.pointer);
    if (context == 0) {
      id.close();
      throw new VerbsException(
          "librdmacm names no device for " + id.lifetime + ": is its node GUID 0?", LibcAbi.ENODEV);
    }
    deviceName = Device.nameOf(IbvContext.DEVICE.get(context));
    portNumber = RdmaCmId.PORT_NUM.get(id.pointer);
  }

  /** Finds the device and the route that lead to a listener. */
  public static Connection resolve(InetSocketAddress remote, Duration timeout) {
    return resolve(null, remote, timeout);
  }

  /** Finds the route to a listener from a given local address, or from any if that is null. */
  public static Connection resolve(
      @Nullable InetSocketAddress local, InetSocketAddress remote, Duration timeout) {
    long deadlineNs = Libc.deadlineNs(timeout);
    int timeoutMs = Math.clamp(TimeUnit.MILLISECONDS.convert(timeout), 1, Integer.MAX_VALUE);
    CmId id = new CmId("the connection to " + remote, 0);
    try (Arena arena = Arena.ofConfined()) {
      long source = local == null ? 0 : SocketAddresses.write(arena, local);
      CM.run(
          "rdma_resolve_addr", id.pointer, source, SocketAddresses.write(arena, remote), timeoutMs);
      expect(id, "rdma_resolve_addr", CmAbi.RDMA_CM_EVENT_ADDR_RESOLVED, deadlineNs);
      CM.run("rdma_resolve_route", id.pointer, timeoutMs);
      expect(id, "rdma_resolve_route", CmAbi.RDMA_CM_EVENT_ROUTE_RESOLVED, deadlineNs);
      return new Connection(id, State.RESOLVED);
    } catch (RuntimeException e) {
      id.close();
      throw e;
    }
  }

  static Connection requested(CmId.Event request) {
    var connection = new Connection(new CmId("a connection", request.id()), State.REQUESTED);
    connection.peerPrivateData = request.privateData();
    connection.readsIn = request.readsIn();
    connection.readsOut = request.readsOut();
    return connection;
  }

  /** Returns the device that the queue pair must be on, for {@link Device#open(String)}. */
  public String deviceName() {
    return deviceName;
  }

  /** Returns the port that the queue pair must be on. */
  public int portNumber() {
    return portNumber;
  }

  /** Returns the local address and port. */
  public InetSocketAddress localAddress() {
    return id.localAddress();
  }

  /** Returns the peer's address and port. */
  public InetSocketAddress remoteAddress() {
    return id.remoteAddress();
  }

  /** Returns the private data of the peer's request or reply, padded with zeros to its field. */
  public Bytes peerPrivateData() {
    return peerPrivateData;
  }

  /**
   * Connects a new RC queue pair to the listener, sending up to 56 bytes of private data.
   *
   * @throws RejectedException if the peer says no, or nobody listens
   */
  public void connect(QueuePair queuePair, Bytes privateData, Duration timeout) {
    long deadlineNs = Libc.deadlineNs(timeout);
    begin(State.RESOLVED, queuePair, privateData, REQUEST_BYTES);
    offer("rdma_connect", queuePair, privateData);
    peerPrivateData =
        expect(id, "rdma_connect", CmAbi.RDMA_CM_EVENT_CONNECT_RESPONSE, deadlineNs).privateData();
    ready(queuePair);
    CM.run("rdma_establish", id.pointer);
    state = State.ESTABLISHED;
  }

  /**
   * Accepts the request with a new RC queue pair, sending up to 196 bytes of private data, and
   * waits for the peer to confirm.
   */
  public void accept(QueuePair queuePair, Bytes privateData, Duration timeout) {
    long deadlineNs = Libc.deadlineNs(timeout);
    begin(State.REQUESTED, queuePair, privateData, ACCEPT_BYTES);
    ready(queuePair);
    offer("rdma_accept", queuePair, privateData);
    expect(id, "rdma_accept", CmAbi.RDMA_CM_EVENT_ESTABLISHED, deadlineNs);
    state = State.ESTABLISHED;
  }

  /** Rejects the request, sending up to 148 bytes of private data. */
  public void reject(Bytes privateData) {
    require(State.REQUESTED);
    Arguments.within("privateData length", privateData.length(), 0, REJECT_BYTES);
    state = State.ENDED;
    try (Arena arena = Arena.ofConfined()) {
      CM.run("rdma_reject", id.pointer, copy(arena, privateData), privateData.length());
    }
  }

  /** Ends the connection if it is established, and flushes its queue pair. */
  public void disconnect() {
    id.lifetime.check();
    if (state != State.ESTABLISHED) {
      return;
    }
    state = State.ENDED;
    try {
      if (queuePair != null && !queuePair.lifetime.isClosed()) {
        queuePair.flush();
      }
    } finally {
      // This fails only if the peer or the device has already ended the connection.
      CM.call("rdma_disconnect", id.pointer);
    }
  }

  /**
   * Waits for the peer to disconnect, and if it does, answers and flushes the queue pair. A timeout
   * of zero only looks.
   *
   * @return whether the connection has ended
   */
  public boolean awaitDisconnect(Duration timeout) {
    id.lifetime.check();
    long deadlineNs = Libc.deadlineNs(timeout);
    while (state != State.ENDED) {
      require(State.ESTABLISHED);
      CmId.Event event = id.next(deadlineNs);
      if (event == null) {
        return false;
      }
      if (event.type() == CmAbi.RDMA_CM_EVENT_DISCONNECTED
          || event.type() == CmAbi.RDMA_CM_EVENT_REJECTED
          || event.type() == CmAbi.RDMA_CM_EVENT_DEVICE_REMOVAL) {
        disconnect();
      }
    }
    return true;
  }

  /** Gives the connection up, to the next thread that uses it. Its device is handed over apart. */
  public void handOver() {
    id.lifetime.handOver();
  }

  /** Disconnects, or rejects a request that had no answer. Repeats do nothing. */
  @Override
  public void close() {
    if (!id.lifetime.isClosed()) {
      try (id) {
        disconnect();
      }
    }
  }

  private void require(State expected) {
    id.lifetime.check();
    if (state != expected) {
      throw new IllegalStateException("this step needs state " + expected + ", not " + state);
    }
  }

  private void begin(State expected, QueuePair queuePair, Bytes privateData, int maxBytes) {
    require(expected);
    queuePair.checkConnectable();
    Device device = queuePair.domain.device;
    if (queuePair.type() != QueuePair.Type.RC
        || !device.name().equals(deviceName)
        || queuePair.port().number() != portNumber) {
      throw new IllegalArgumentException(
          "the connection needs an RC queue pair on %s port %d, not %s on %s port %d"
              .formatted(
                  deviceName, portNumber, queuePair, device.name(), queuePair.port().number()));
    }
    Arguments.within("privateData length", privateData.length(), 0, maxBytes);
    readsIn = Math.min(readsIn, device.attributes().maxReads());
    readsOut = Math.min(readsOut, device.attributes().maxReads());
    this.queuePair = queuePair;
    state = State.ENDED; // Unless every step succeeds.
  }

  private void offer(String function, QueuePair queuePair, Bytes privateData) {
    try (Arena arena = Arena.ofConfined()) {
      long terms = Libc.struct(arena, RdmaConnParam.SIZEOF);
      RdmaConnParam.PRIVATE_DATA.set(terms, copy(arena, privateData));
      RdmaConnParam.PRIVATE_DATA_LEN.set(terms, privateData.length());
      RdmaConnParam.RESPONDER_RESOURCES.set(terms, readsIn);
      RdmaConnParam.INITIATOR_DEPTH.set(terms, readsOut);
      RdmaConnParam.RETRY_COUNT.set(terms, Peer.MAX_RETRIES);
      RdmaConnParam.RNR_RETRY_COUNT.set(terms, Peer.MAX_RETRIES);
      RdmaConnParam.QP_NUM.set(terms, queuePair.number());
      CM.run(function, id.pointer, terms);
    }
  }

  /** Takes the queue pair to RTS on the terms that the kernel's connection manager holds. */
  private void ready(QueuePair queuePair) {
    int maxReads = queuePair.domain.device.attributes().maxReads();
    for (int next = VerbsAbi.IBV_QPS_INIT; next <= VerbsAbi.IBV_QPS_RTS; next++) {
      queuePair.moveTo(
          next,
          attr -> {
            try (Arena arena = Arena.ofConfined()) {
              MemorySegment mask = arena.allocate(ValueLayout.JAVA_INT);
              CM.run("rdma_init_qp_attr", id.pointer, attr, mask.address());
              lower(IbvQpAttr.MAX_RD_ATOMIC, attr, maxReads);
              lower(IbvQpAttr.MAX_DEST_RD_ATOMIC, attr, maxReads);
              // The kernel's own choice makes a peer that meets no receive wait 655 ms.
              IbvQpAttr.MIN_RNR_TIMER.set(attr, Peer.DEFAULT_RNR_TIMER);
              return mask.get(ValueLayout.JAVA_INT, 0);
            }
          });
    }
  }

  private static void lower(Field.U8 field, long struct, int max) {
    field.set(struct, Math.min(field.get(struct), max));
  }

  private static long copy(Arena arena, Bytes bytes) {
    MemorySegment copy = arena.allocate(bytes.length());
    bytes.copyTo(copy, 0);
    return copy.address();
  }

  private static CmId.Event expect(CmId id, String function, int type, long deadlineNs) {
    CmId.Event event = id.next(deadlineNs);
    if (event == null) {
      boolean interrupted = Thread.currentThread().isInterrupted();
      throw Libc.failure(function, interrupted ? LibcAbi.EINTR : LibcAbi.ETIMEDOUT);
    }
    if (event.type() == CmAbi.RDMA_CM_EVENT_REJECTED) {
      throw new RejectedException(
          id.remoteAddress().toString(), event.status(), event.privateData());
    }
    if (event.type() != type) {
      int errno = event.status() < 0 ? -event.status() : LibcAbi.ECONNREFUSED;
      throw Libc.failure(function + " (" + event.name() + ")", errno);
    }
    return event;
  }
}
