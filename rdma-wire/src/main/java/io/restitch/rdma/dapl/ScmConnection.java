package io.restitch.rdma.dapl;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.dapl.DaplResult.Ok;
import io.restitch.rdma.dapl.DaplResult.Refused;
import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.PathMtu;
import io.restitch.sequencing.Arguments;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One side of an scm handshake, and the socket that then stays open as long as the connection.
 *
 * <p>The initiator calls {@link #request}, readies its queue pair, and calls {@link #confirm}. The
 * listener calls {@link #awaitRequest}, readies its queue pair, and calls {@link #accept} or {@link
 * #reject}. Both queue pairs start at {@link #FIRST_PSN}.
 *
 * <p>A step blocks for at most the timeout, however slowly the bytes come. Whatever the peer does
 * wrong is a refusal, which closes the socket; a step out of order is an {@link
 * IllegalStateException}. An instance belongs to one thread, which may be interrupted.
 */
public final class ScmConnection implements Closeable {
  /** The first PSN in both directions. The handshake carries none. */
  public static final int FIRST_PSN = 1;

  private static final int PORT_OFFSET = 1000;
  private static final byte[] DISCONNECT = {0, 0, (byte) 0xDE, (byte) 0xAD};

  private enum State {
    NEW,
    REQUEST_RECEIVED,
    REPLY_RECEIVED,
    ESTABLISHED,
    CLOSED
  }

  private final byte[] out = new byte[DaplMessage.MAX_LENGTH];
  private final Duration timeout;
  private final @Nullable InetSocketAddress listener;
  private DaplSettings settings;
  private TimedSocket socket;
  private State state = State.NEW;
  private Optional<ScmMessage> peer = Optional.empty();

  private ScmConnection(
      TimedSocket socket,
      DaplSettings settings,
      Duration timeout,
      @Nullable InetSocketAddress listener) {
    this.socket = socket;
    this.settings = settings;
    this.timeout = timeout;
    this.listener = listener;
  }

  /** Returns the TCP port on which DAPL listens for a connection qualifier. */
  public static int tcpPort(int qualifier) {
    return Arguments.within("qualifier", qualifier, 0, 0xFFFF - PORT_OFFSET) + PORT_OFFSET;
  }

  /** Takes over a connected TCP channel, for either role, and puts it in blocking mode. */
  public static ScmConnection over(SocketChannel channel, DaplSettings settings, Duration timeout)
      throws IOException {
    requirePositive(timeout);
    return new ScmConnection(new TimedSocket(channel), settings, timeout, null);
  }

  /**
   * Opens a socket to a listener. A listener older than version 8 hangs up on a newer request; if
   * this one does, {@link #request} connects once more and speaks version 7.
   */
  public static ScmConnection connect(
      InetSocketAddress listener, DaplSettings settings, Duration timeout) throws IOException {
    requirePositive(timeout);
    return new ScmConnection(TimedSocket.connect(listener, timeout), settings, timeout, listener);
  }

  /** Sends a REQ for the local queue pair, and waits for the answer. */
  public DaplResult<DaplAgreement> request(DaplAddress local, Bytes privateData)
      throws IOException {
    require(State.NEW);
    var reader = new ScmReader(socket);
    int version = settings.version();
    send(message(DaplOp.REQ, local, settings.mtuBytes(), privateData), version);
    DaplResult<ScmMessage> reply = reader.reply(version);
    boolean hungUp = reply.equals(new Refused<>(DaplRefusal.CLOSED)) && !reader.heardAnything();
    if (hungUp && version >= Fields.WIDE_PORTS_SINCE && reconnect()) {
      settings = settings.withVersion(Fields.WIDE_PORTS_SINCE - 1);
      return request(local, privateData);
    }
    return advance(reply.flatMap(this::negotiate), State.REPLY_RECEIVED);
  }

  /** Sends the RTU, after a request that was accepted. */
  public DaplResult<DaplAgreement> confirm() throws IOException {
    require(State.REPLY_RECEIVED);
    BigEndian.put32(
        MemorySegment.ofArray(out), 0, Fields.start(peer.orElseThrow().version(), DaplOp.RTU));
    return establish(socket.write(out, ScmReader.SHORT_LENGTH) ? null : DaplRefusal.CLOSED);
  }

  /** Waits for a REQ. One that cannot be negotiated is answered with {@link DaplOp#REJ_CM}. */
  public DaplResult<DaplAgreement> awaitRequest() throws IOException {
    require(State.NEW);
    socket.allow(timeout);
    DaplResult<DaplAgreement> result = new ScmReader(socket).request().flatMap(this::negotiate);
    if (result instanceof Refused && peer.isPresent()) {
      sendRejection(DaplOp.REJ_CM, Bytes.EMPTY);
    }
    return advance(result, State.REQUEST_RECEIVED);
  }

  /** Sends a REP for the local queue pair, which must be ready, and waits for the RTU. */
  public DaplResult<DaplAgreement> accept(DaplAddress local, Bytes privateData) throws IOException {
    require(State.REQUEST_RECEIVED);
    DaplAgreement agreed = settings.negotiate(peer.orElseThrow()).orElseThrow();
    send(message(DaplOp.REP, local, agreed.mtuBytes(), privateData), agreed.version());
    return establish(new ScmReader(socket).readyToUse());
  }

  /**
   * Answers the request with {@link DaplOp#REJ_USER}, and closes the socket. A rejection has the
   * request's version, so only 68 bytes of private data are sure to fit.
   */
  public void reject(Bytes privateData) throws IOException {
    require(State.REQUEST_RECEIVED);
    sendRejection(DaplOp.REJ_USER, privateData);
    close();
  }

  /** Returns the peer's request, reply or rejection, once one has come. */
  public Optional<ScmMessage> peer() {
    return peer;
  }

  /**
   * Waits up to {@code patience} for the peer to disconnect, which any byte or the end of the
   * stream means. If it has, answers in kind, closes the socket and returns true.
   */
  public boolean awaitDisconnect(Duration patience) throws IOException {
    if (state != State.CLOSED) {
      require(State.ESTABLISHED);
      socket.allow(patience);
      if (socket.read(out, 0, out.length) != 0) {
        close();
      }
    }
    return state == State.CLOSED;
  }

  /** Sends a disconnect if the handshake was completed, and closes the socket. */
  @Override
  public void close() throws IOException {
    boolean established = state == State.ESTABLISHED;
    state = State.CLOSED;
    if (established && socket.isOpen()) {
      socket.write(DISCONNECT, DISCONNECT.length);
    }
    socket.close();
  }

  /** Prints the step that the handshake has reached. */
  @Override
  public String toString() {
    return "scm " + state;
  }

  private ScmMessage message(DaplOp op, DaplAddress local, int mtuBytes, Bytes privateData)
      throws IOException {
    int version = settings.version();
    return new ScmMessage(
        version,
        op,
        local,
        socket.localEnd(),
        Fields.since(Fields.READS_SINCE, version, settings.readsIn()),
        Fields.since(Fields.MTU_SINCE, version, PathMtu.code(mtuBytes)),
        privateData);
  }

  /** Sends a message and starts the timeout. If the peer has gone, the next read says so. */
  private void send(ScmMessage message, int layoutVersion) throws IOException {
    socket.write(out, message.encode(MemorySegment.ofArray(out), 0, DaplLayout.of(layoutVersion)));
    socket.allow(timeout);
  }

  private void sendRejection(DaplOp op, Bytes privateData) throws IOException {
    ScmMessage request = peer.orElseThrow();
    send(request.rejection(op, privateData), request.version());
  }

  private DaplResult<DaplAgreement> negotiate(ScmMessage message) {
    peer = Optional.of(message);
    return message.op().rejects()
        ? new Refused<>(DaplRefusal.REJECTED)
        : settings.negotiate(message);
  }

  /** Replaces the socket, and returns false if there is no listener to go back to. */
  private boolean reconnect() throws IOException {
    if (listener == null) {
      return false;
    }
    socket.close();
    try {
      socket = TimedSocket.connect(listener, timeout);
      return true;
    } catch (SocketException | SocketTimeoutException _) {
      return false;
    }
  }

  private DaplResult<DaplAgreement> establish(@Nullable DaplRefusal refusal) throws IOException {
    return advance(
        refusal == null ? settings.negotiate(peer.orElseThrow()) : new Refused<>(refusal),
        State.ESTABLISHED);
  }

  private DaplResult<DaplAgreement> advance(DaplResult<DaplAgreement> result, State next)
      throws IOException {
    if (result instanceof Ok) {
      state = next;
    } else {
      close();
    }
    return result;
  }

  private void require(State expected) {
    if (state != expected) {
      throw new IllegalStateException("this step needs state " + expected + ", not " + state);
    }
  }

  private static void requirePositive(Duration timeout) {
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException("timeout must be positive: " + timeout);
    }
  }
}
