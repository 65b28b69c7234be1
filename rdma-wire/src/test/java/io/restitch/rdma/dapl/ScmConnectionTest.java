package io.restitch.rdma.dapl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.dapl.DaplResult.Ok;
import io.restitch.rdma.dapl.DaplResult.Refused;
import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.Gid;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ScmConnectionTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final DaplSettings SETTINGS = DaplSettings.of(4096);
  private static final DaplAddress INITIATOR = DaplAddress.rc(1, new Gid(2, 3), 17);
  private static final DaplAddress LISTENER = DaplAddress.rc(4, new Gid(5, 6), 18);
  private static final Bytes HELLO = Bytes.of(new byte[] {1, 2, 3});
  private static final Bytes ANSWER = Bytes.of(new byte[] {4, 5});

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocketChannel server;
  private final InetSocketAddress address;

  ScmConnectionTest() throws IOException {
    server = ServerSocketChannel.open();
    server.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
    address = (InetSocketAddress) server.getLocalAddress();
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
    threads.shutdownNow();
  }

  static List<Arguments> versionPairs() {
    var pairs = new ArrayList<Arguments>();
    for (int pair = 0; pair < 16; pair++) {
      pairs.add(Arguments.of(6 + pair / 4, 6 + pair % 4));
    }
    return pairs;
  }

  @ParameterizedTest
  @MethodSource("versionPairs")
  void everyPairOfVersionsConnectsAndDisconnects(int ours, int theirs) throws Exception {
    var listened =
        threads.submit(
            () -> {
              try (var scm = listen(SETTINGS.withVersion(theirs).withReads(2, 9), TIMEOUT)) {
                scm.awaitRequest().orElseThrow();
                assertThat(scm.peer().orElseThrow().source()).isEqualTo(INITIATOR);
                assertThat(scm.peer().orElseThrow().privateData()).isEqualTo(HELLO);
                DaplAgreement agreed = scm.accept(LISTENER, ANSWER).orElseThrow();
                assertThat(scm.awaitDisconnect(TIMEOUT)).isTrue();
                return agreed;
              }
            });
    int common = Math.min(ours, theirs);
    int portBits = common >= 8 ? 24 : 16;
    int mtu = common == 9 ? 4096 : 2048;

    try (var scm = ScmConnection.connect(address, SETTINGS.withVersion(ours), TIMEOUT)) {
      var agreed = new Ok<>(new DaplAgreement(common, common >= 7 ? 2 : 4, portBits, mtu));
      assertThat(scm.request(INITIATOR, HELLO)).isEqualTo(agreed);
      assertThat(scm.peer().orElseThrow().source()).isEqualTo(LISTENER);
      assertThat(scm.peer().orElseThrow().socket().toInetSocketAddress()).isEqualTo(address);
      assertThat(scm.peer().orElseThrow().privateData()).isEqualTo(ANSWER);
      assertThat(scm.confirm()).isEqualTo(agreed);
      assertThat(scm.awaitDisconnect(Duration.ZERO)).isFalse();
    }

    assertThat(listened.get())
        .isEqualTo(new DaplAgreement(common, common >= 7 ? 4 : 9, portBits, mtu));
  }

  @ParameterizedTest
  @MethodSource("versionPairs")
  void aRejectionBringsItsPrivateData(int ours, int theirs) throws Exception {
    var listened =
        threads.submit(
            () -> {
              var scm = listen(SETTINGS.withVersion(theirs), TIMEOUT);
              scm.awaitRequest().orElseThrow();
              scm.reject(ANSWER);
              return null;
            });

    try (var scm = ScmConnection.connect(address, SETTINGS.withVersion(ours), TIMEOUT)) {
      assertThat(scm.request(INITIATOR, HELLO)).isEqualTo(new Refused<>(DaplRefusal.REJECTED));
      assertThat(scm.peer().orElseThrow().op()).isEqualTo(DaplOp.REJ_USER);
      assertThat(scm.peer().orElseThrow().privateData()).isEqualTo(ANSWER);
      assertThatIllegalStateException().isThrownBy(scm::confirm);
    }
    listened.get();
  }

  @Test
  void theInitiatorFallsBackToVersion7WhenAnOldListenerHangsUp() throws Exception {
    var listened =
        threads.submit(
            () -> {
              try (Socket first = server.accept().socket()) {
                assertThat(first.getInputStream().readNBytes(150)).startsWith(0, 9, 0, 1);
              }
              try (Socket second = server.accept().socket()) {
                assertThat(second.getInputStream().readNBytes(153)).startsWith(0, 7, 0, 1);
                second.getOutputStream().write(encode(7, DaplOp.REP, 0));
                return HexFormat.of().formatHex(second.getInputStream().readAllBytes());
              }
            });

    try (var scm = ScmConnection.connect(address, SETTINGS, TIMEOUT)) {
      assertThat(scm.request(INITIATOR, HELLO).orElseThrow().version()).isEqualTo(7);
      scm.confirm().orElseThrow();
    }

    assertThat(listened.get()).isEqualTo("00070005" + "0000dead");
  }

  @Test
  void aListenerThatAlwaysHangsUpIsTriedTwice() throws Exception {
    var listened =
        threads.submit(
            () -> {
              server.accept().close();
              server.accept().close();
              return null;
            });

    try (var scm = ScmConnection.connect(address, SETTINGS, TIMEOUT)) {
      assertThat(scm.request(INITIATOR, HELLO)).isEqualTo(new Refused<>(DaplRefusal.CLOSED));
    }
    listened.get();
  }

  @Test
  void theReplyCarriesTheNegotiatedMtu() throws IOException {
    try (Socket peer = dial();
        var scm = listen(SETTINGS, TIMEOUT)) {
      peer.getOutputStream().write(encode(9, DaplOp.REQ, 3));
      scm.awaitRequest().orElseThrow();
      peer.getOutputStream().write(new byte[] {0, 9, 0, 5});

      assertThat(scm.accept(LISTENER, Bytes.EMPTY).orElseThrow().mtuBytes()).isEqualTo(1024);
      assertThat(peer.getInputStream().readNBytes(148)[32]).isEqualTo((byte) 3);
    }
  }

  @Test
  void anMtuOutOfRangeIsRejectedByTheConnectionManager() throws IOException {
    try (Socket peer = dial();
        var scm = listen(SETTINGS, TIMEOUT)) {
      peer.getOutputStream().write(encode(9, DaplOp.REQ, 6));

      assertThat(scm.awaitRequest()).isEqualTo(new Refused<>(DaplRefusal.MTU_OUT_OF_RANGE));
      assertThat(peer.getInputStream().readAllBytes()).hasSize(148).startsWith(0, 9, 0, 4);
    }
  }

  @Test
  void halfARequestTimesOutAndClosesTheSocket() throws IOException {
    try (Socket peer = dial();
        var scm = listen(SETTINGS, Duration.ofMillis(30))) {
      peer.getOutputStream().write(encode(9, DaplOp.REQ, 3), 0, 70);

      assertThat(scm.awaitRequest()).isEqualTo(new Refused<>(DaplRefusal.TIMED_OUT));
      assertThat(peer.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void aSilentListenerTimesOut() throws IOException {
    try (var scm = ScmConnection.connect(address, SETTINGS, Duration.ofMillis(200))) {
      assertThat(scm.request(INITIATOR, HELLO)).isEqualTo(new Refused<>(DaplRefusal.TIMED_OUT));
    }
  }

  @Test
  void aResetIsARefusal() throws IOException {
    Socket peer = dial();
    try (var scm = listen(SETTINGS, TIMEOUT)) {
      peer.getOutputStream().write(encode(9, DaplOp.REQ, 3));
      scm.awaitRequest().orElseThrow();
      peer.setSoLinger(true, 0);
      peer.close();

      assertThat(scm.accept(LISTENER, ANSWER)).isEqualTo(new Refused<>(DaplRefusal.CLOSED));
    }
  }

  @Test
  void theTcpPortIsAThousandAboveTheQualifier() {
    assertThat(ScmConnection.tcpPort(45248)).isEqualTo(46248);
  }

  private ScmConnection listen(DaplSettings settings, Duration timeout) throws IOException {
    return ScmConnection.over(server.accept(), settings, timeout);
  }

  private Socket dial() throws IOException {
    return new Socket(address.getAddress(), address.getPort());
  }

  private static byte[] encode(int version, DaplOp op, int mtuCode) {
    byte[] bytes = new byte[DaplLayout.of(version).headerLength()];
    OptionalInt mtu = version >= 9 ? OptionalInt.of(mtuCode) : OptionalInt.empty();
    new ScmMessage(version, op, LISTENER, ScmSocket.NONE, OptionalInt.of(4), mtu, Bytes.EMPTY)
        .encode(MemorySegment.ofArray(bytes), 0);
    return bytes;
  }
}
