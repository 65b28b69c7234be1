package io.restitch.rdma.interop;

import static io.restitch.rdma.interop.Testbed.PATIENCE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.dapl.DaplAddress;
import io.restitch.rdma.dapl.DaplAgreement;
import io.restitch.rdma.dapl.DaplSettings;
import io.restitch.rdma.dapl.ScmConnection;
import io.restitch.rdma.dapl.ScmMessage;
import io.restitch.rdma.link.Address;
import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.verbs.Peer;
import io.restitch.rdma.verbs.QueuePair;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Our scm handshake with Debian's {@code libdapl2}. Then a message of several packets goes each
 * way, which works only if both ends took the same MTU and first PSN.
 */
@InGuest
class DaplInterop {
  private static final String PROVIDER =
      "rxe u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 \"rxe1 1\" \"\"\n";
  private static final Bytes GREETING = Bytes.of("from Restitch".getBytes(US_ASCII));
  private static final byte[] MESSAGE = Testbed.randomBytes(6, 5000);

  // DAPL always uses GID 0, which is link-local.
  private final Side side = new Side(0, QueuePair.Type.RC, settings -> settings.gidIndex(0));

  @TempDir Path folder;

  @AfterEach
  void close() {
    side.close();
  }

  @ParameterizedTest
  @CsvSource({"1024, 1024, 1024", "512, 1024, 512", "1024, 256, 256"})
  void weConnectToDapl(int ours, int theirs, int agreed) throws IOException {
    int qualifier = 21_000 + agreed; // Below the ports that the kernel hands out.
    try (Program dapl = dapl(theirs, "" + qualifier)) {
      dapl.awaitLine("listening");
      var address = new InetSocketAddress(Testbed.ip(1), ScmConnection.tcpPort(qualifier));
      try (var scm = ScmConnection.connect(address, DaplSettings.of(ours), PATIENCE)) {
        ready(scm, scm.request(local(), GREETING).orElseThrow(), agreed);
        scm.confirm().orElseThrow();
        exchange(dapl);
      }
      assertThat(dapl.awaitSuccess()).contains("private data: from Restitch\n", "disconnected");
    }
  }

  @ParameterizedTest
  @CsvSource({"1024, 1024, 1024", "512, 1024, 512", "1024, 256, 256"})
  void daplConnectsToUs(int ours, int theirs, int agreed) throws IOException {
    try (var listener = ServerSocketChannel.open().bind(new InetSocketAddress(Testbed.ip(0), 0))) {
      int qualifier = listener.socket().getLocalPort() - ScmConnection.tcpPort(0);
      listener.socket().setSoTimeout((int) PATIENCE.toMillis());
      try (Program dapl = dapl(theirs, "" + qualifier, Testbed.ip(0).getHostAddress())) {
        var channel = listener.socket().accept().getChannel();
        try (var scm = ScmConnection.over(channel, DaplSettings.of(ours), PATIENCE)) {
          ready(scm, scm.awaitRequest().orElseThrow(), agreed);
          scm.accept(local(), GREETING).orElseThrow();
          exchange(dapl);
        }
        assertThat(dapl.awaitSuccess()).contains("private data: from Restitch\n", "disconnected");
      }
    }
  }

  private Program dapl(int mtu, String... arguments) throws IOException {
    Path registry = Files.writeString(folder.resolve("dat.conf"), PROVIDER);
    var environment =
        Map.of("DAT_OVERRIDE", "" + registry, "DAPL_IB_MTU", "" + mtu, "DAPL_SCM_NETDEV", "veth1");
    var command = Stream.concat(Stream.of(Program.peer("dapl-echo"), "rxe"), Stream.of(arguments));
    return Program.start(environment, command.toArray(String[]::new));
  }

  private DaplAddress local() {
    return DaplAddress.rc(0, side.queuePair.port().gid(0).gid(), side.queuePair.number());
  }

  private void ready(ScmConnection scm, DaplAgreement agreement, int expectedMtu) {
    ScmMessage peer = scm.peer().orElseThrow();
    assertThat(peer.privateData().toArray()).asString(US_ASCII).isEqualTo("from libdapl2");
    assertThat(agreement.version()).isEqualTo(9);
    assertThat(agreement.mtuBytes()).isEqualTo(expectedMtu);
    assertThat(agreement.readsOut()).isEqualTo(2);

    DaplAddress source = peer.source();
    side.queuePair.receives().receive(1, side.region, 10_000, MESSAGE.length).post();
    side.queuePair.connect(
        Peer.at(new Address().gid(source.gid().high(), source.gid().low()).qp(source.qp()))
            .mtu(agreement.mtuBytes())
            .psns(ScmConnection.FIRST_PSN, ScmConnection.FIRST_PSN)
            .ackTimeout(Side.ACK_TIMEOUT, 7));
  }

  private void exchange(Program dapl) {
    side.put(0, MESSAGE);
    side.queuePair.sends().send(2, side.region, 0, MESSAGE.length).post();
    side.succeeded(2);
    assertThat(side.get(10_000, MESSAGE.length)).isEqualTo(Testbed.inverted(MESSAGE));
    dapl.awaitLine("answered");
  }
}
