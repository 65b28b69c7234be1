package io.restitch.rdma.verbs;

import static io.restitch.rdma.interop.Testbed.PATIENCE;
import static io.restitch.rdma.interop.Testbed.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.restitch.rdma.interop.InGuest;
import io.restitch.rdma.interop.Side;
import io.restitch.rdma.interop.Side.Done;
import io.restitch.rdma.interop.Testbed;
import io.restitch.rdma.value.Bytes;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Both ends of {@code librdmacm}, ours against ours. */
class ConnectionInterop {
  private static final Bytes REQUEST = Bytes.of(randomBytes(1, 56));
  private static final Bytes REPLY = Bytes.of(randomBytes(2, 196));

  private final Side client = new Side(0, QueuePair.Type.RC);
  private final InetSocketAddress local = new InetSocketAddress(Testbed.ip(0), 0);
  private final InetSocketAddress anyPort = new InetSocketAddress(Testbed.ip(1), 0);

  @AfterEach
  void close() {
    client.close();
  }

  @Test
  void connectsCarriesDataAndDisconnects() {
    exchange(local, anyPort);
  }

  @Test
  @InGuest
  void connectsOverIpv6() {
    exchange(
        new InetSocketAddress(InetAddress.ofLiteral("2001:db8::1"), 0),
        new InetSocketAddress(InetAddress.ofLiteral("2001:db8::2"), 0));
  }

  @Test
  void aRejectionBringsItsReasonAndPrivateData() {
    Bytes why = Bytes.of(randomBytes(3, 148));
    ConnectionListener listener = ConnectionListener.bind(anyPort);
    InetSocketAddress address = listener.localAddress();
    var server = serve(listener, request -> request.reject(why));
    assertThat(rejection(address))
        .extracting(RejectedException::reason, RejectedException::privateData)
        .containsExactly(28, why);
    server.join();

    assertThat(rejection(address)).hasMessageContaining("nobody listens there (reason 8)");
  }

  @Test
  void aRequestThatIsClosedUnansweredIsRejected() {
    ConnectionListener listener = ConnectionListener.bind(anyPort);
    InetSocketAddress address = listener.localAddress();
    var server = serve(listener, request -> {});
    assertThat(rejection(address).reason()).isEqualTo(28);
    server.join();
  }

  @Test
  void aConnectionClosesAfterItsQueuePairAndThePeerHearsOfIt() {
    ConnectionListener listener = ConnectionListener.bind(anyPort);
    InetSocketAddress address = listener.localAddress();
    var server =
        serve(
            listener,
            request -> {
              try (Side side = new Side(1, QueuePair.Type.RC)) {
                request.accept(side.queuePair, REPLY, PATIENCE);
              }
            });
    try (Connection connection = Connection.resolve(local, address, PATIENCE)) {
      client.queuePair.receives().receive(1, client.region, 0, 8).post();
      connection.connect(client.queuePair, REQUEST, PATIENCE);
      assertThat(connection.awaitDisconnect(PATIENCE)).isTrue();
      assertThat(client.completed(1).getFirst().status()).isEqualTo(CompletionStatus.WR_FLUSH_ERR);
    }
    server.join();
  }

  @Test
  void waitsTimeOutAndMisuseThrows() {
    try (ConnectionListener listener = ConnectionListener.bind(anyPort);
        Side datagram = new Side(0, QueuePair.Type.UD);
        Side unreliable = new Side(0, QueuePair.Type.UC)) {
      assertThat(listener.awaitRequest(Duration.ofMillis(10))).isEmpty();
      assertThatThrownBy(() -> ConnectionListener.bind(listener.localAddress()))
          .hasMessageContainingAll("rdma_bind_addr failed", "errno");

      Connection connection = Connection.resolve(local, listener.localAddress(), PATIENCE);
      assertThatThrownBy(() -> connection.connect(client.queuePair, REPLY, PATIENCE))
          .hasMessage("privateData length must be in 0..56: 196");
      assertThatThrownBy(() -> connection.connect(datagram.queuePair, REQUEST, PATIENCE))
          .isInstanceOf(IllegalStateException.class);
      assertThatThrownBy(() -> connection.connect(unreliable.queuePair, REQUEST, PATIENCE))
          .hasMessageContaining("needs an RC queue pair");
      assertThatThrownBy(() -> connection.accept(client.queuePair, REPLY, PATIENCE))
          .isInstanceOf(IllegalStateException.class);
      assertThatThrownBy(() -> connection.connect(client.queuePair, REQUEST, Duration.ofMillis(50)))
          .hasMessageContainingAll("rdma_connect failed", "errno 110");
      connection.close();
      connection.close();
      assertThatThrownBy(connection::localAddress).hasMessageContaining("is closed");
    }
  }

  private void exchange(InetSocketAddress from, InetSocketAddress to) {
    ConnectionListener listener = ConnectionListener.bind(to);
    InetSocketAddress address = listener.localAddress();
    var server = serve(listener, request -> offerARegion(request, from));

    try (Connection connection = Connection.resolve(from, address, PATIENCE)) {
      assertThat(connection.deviceName()).isEqualTo(client.device.name());
      client.queuePair.receives().receive(1, client.region, 0, 12).post();
      connection.connect(client.queuePair, REQUEST, PATIENCE);
      assertThat(connection.peerPrivateData()).isEqualTo(REPLY);
      assertThat(connection.remoteAddress()).isEqualTo(address);

      client.succeeded(1);
      ByteBuffer offer = ByteBuffer.wrap(client.get(0, 12));
      client
          .queuePair
          .sends()
          .read(2, client.region, 0, 5000, offer.getLong(), offer.getInt())
          .post();
      client.succeeded(1);
      assertThat(client.get(0, 5000)).isEqualTo(randomBytes(4, 5000));
      assertThat(connection.awaitDisconnect(Duration.ZERO)).isFalse();
      client.queuePair.sends().send(3, client.region, 0, 0).post();
      assertThat(connection.awaitDisconnect(PATIENCE)).isTrue();
    }
    server.join();
  }

  /** Tells the client where to read, and disconnects when it says that it has. */
  private static void offerARegion(Connection request, InetSocketAddress client) {
    try (Side side = new Side(1, QueuePair.Type.RC)) {
      assertThat(request.deviceName()).isEqualTo(side.device.name());
      assertThat(request.remoteAddress().getAddress()).isEqualTo(client.getAddress());
      assertThat(request.peerPrivateData()).isEqualTo(REQUEST);
      side.queuePair.receives().receive(1, side.region, 0, 0).receive(2, side.region, 0, 0).post();
      request.accept(side.queuePair, REPLY, PATIENCE);

      MemoryRegion region = side.region;
      side.put(
          0, ByteBuffer.allocate(12).putLong(region.address() + 12).putInt(region.rkey()).array());
      side.put(12, randomBytes(4, 5000));
      side.queuePair.sends().send(3, region, 0, 12).post();
      side.succeeded(2);
      request.disconnect();
      assertThat(side.completed(1))
          .extracting(Done::status)
          .containsExactly(CompletionStatus.WR_FLUSH_ERR);
    }
  }

  /** Hands the listener to a new thread, which answers one request and closes it. */
  private static CompletableFuture<Void> serve(
      ConnectionListener listener, Consumer<Connection> answer) {
    listener.handOver();
    return Testbed.async(
        () -> {
          try (listener;
              Connection request = listener.awaitRequest(PATIENCE).orElseThrow()) {
            answer.accept(request);
            return null;
          }
        });
  }

  private RejectedException rejection(InetSocketAddress address) {
    try (Connection connection = Connection.resolve(local, address, PATIENCE)) {
      return catchThrowableOfType(
          RejectedException.class, () -> connection.connect(client.queuePair, REQUEST, PATIENCE));
    }
  }
}
