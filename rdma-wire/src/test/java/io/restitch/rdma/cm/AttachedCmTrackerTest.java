package io.restitch.rdma.cm;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.cm.Wire.Script;
import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.IncompleteMessage;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportMessage;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AttachedCmTrackerTest {
  private static final Script FIRST = new Script(Wire.A, 17, Wire.B, 18, 1);

  private final TransportTracker transport = TransportTracker.create();
  private final CmTracker tracker = CmTracker.builder().maxConnections(3).attachTo(transport);
  private final Wire wire = new Wire(transport);
  private final List<CmConnection> connections = new ArrayList<>();
  private final List<Integer> delivered = new ArrayList<>();
  private final List<String> troubles = new ArrayList<>();
  private final Map<String, Integer> firstPsns = new HashMap<>();
  private final List<Integer> disconnectedQps = new ArrayList<>();

  AttachedCmTrackerTest() {
    tracker
        .addListener(wire)
        .addListener(
            new CmListener() {
              @Override
              public void onConnect(CmConnection connection) {
                connections.add(connection);
              }
            });
    transport.addListener(
        new TransportListener() {
          @Override
          public void onMessage(TransportMessage message) {
            delivered.add(message.psn());
            firstPsns.putIfAbsent(
                message.flow().destination() + "/" + message.flow().destQp(), message.psn());
          }

          @Override
          public void onIncomplete(IncompleteMessage message) {
            troubles.add("incomplete " + message.psn());
          }

          @Override
          public void onRestart(Flow flow) {
            troubles.add("restart");
          }

          @Override
          public void onDisconnect(Flow flow) {
            disconnectedQps.add(flow.destQp());
          }
        });
  }

  @Test
  void anNfsMountIsLearntFromItsHandshake() throws IOException {
    read(Samples.recorded("nfs3"));

    CmConnection connection = connections.getFirst();
    assertThat(connection)
        .hasToString("192.0.2.1 qp=17 > 192.0.2.2 qp=17 service=tcp:20049 mtu=1024");
    assertThat(connection.activeSocket())
        .contains(new InetSocketAddress(InetAddress.ofLiteral("192.0.2.1"), 45254));
    assertThat(connection.passiveSocket())
        .contains(new InetSocketAddress(InetAddress.ofLiteral("192.0.2.2"), 20049));
    assertThat(connection.activeRpc()).contains(new RpcPrivateData(true, 4096, 4096));
    assertThat(connection.passiveRpc()).contains(new RpcPrivateData(false, 4096, 4096));
  }

  @ParameterizedTest
  @ValueSource(strings = {"nfs3", "nfs42", "nfs3-lossy"})
  void recordedDataStartsWhereTheHandshakeSays(String name) throws IOException {
    read(Samples.recorded(name));

    assertFollowed(1, 1);
    assertThat(disconnectedQps).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"ib-native-erf, 3, 0", "rxe-rdma-cm, 2, 2", "rxe-rping, 1, 1"})
  void thirdPartyDataStartsWhereTheHandshakeSays(String name, int opened, int closed)
      throws IOException {
    read(Samples.thirdParty(name));

    assertFollowed(opened, closed);
  }

  @Test
  void dataBeforeTheRtuAndRepeatedHandshakesDeliverEachMessageOnce() {
    wire.send(FIRST.req(), FIRST.rep());
    data(FIRST, 2001);
    wire.send(FIRST.req(), FIRST.rep(), FIRST.rtu());
    data(FIRST, 2001, 2002);

    assertDelivered(2001, 2002);
  }

  @Test
  void dataBeforeALateRepIsNeitherLostNorRepeated() {
    wire.send(FIRST.req());
    data(FIRST, 2002);
    wire.send(FIRST.rep());
    data(FIRST, 2001, 2002, 2003);

    assertDelivered(2002, 2001, 2003);
  }

  @Test
  void aLostFirstMessageIsKnownFromTheStartingPsn() {
    wire.send(FIRST.req(), FIRST.rep());
    data(FIRST, 2002);
    transport.finish();

    assertThat(troubles).containsExactly("incomplete 2001");
  }

  @Test
  void retransmissionsAroundTheDisconnectAreNoNewMessages() {
    wire.send(FIRST.req(), FIRST.rep());
    data(FIRST, 2001);
    wire.send(FIRST.dreq());
    data(FIRST, 2001, 2002);
    wire.send(FIRST.drep());
    data(FIRST, 2002);

    assertDelivered(2001, 2002);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNewConnectionMayUseTheSameQueuePairsAndPsnsAgain(boolean disconnectSeen) {
    var second = new Script(Wire.A, 17, Wire.B, 18, 2);
    wire.send(FIRST.req(), FIRST.rep());
    data(FIRST, 2001, 2002, 2003);
    if (disconnectSeen) {
      wire.send(FIRST.dreq(), FIRST.drep());
    }
    wire.send(second.req(), second.rep());
    data(second, 2002, 2003);

    assertThat(troubles.remove("restart")).isTrue();
    assertDelivered(2001, 2002, 2003, 2002, 2003);
  }

  @Test
  void aConnectionEvictedAtTheLimitKeepsItsFlows() {
    wire.send(FIRST.req(), FIRST.rep());
    data(FIRST, 2001);
    for (int i = 2; i <= 4; i++) {
      var other = new Script(Wire.C, 20 + i, Wire.B, 20 + i, i);
      wire.send(other.req(), other.rep());
    }
    data(FIRST, 2001, 2002);

    assertThat(wire.events).endsWith("EVICTED 1", "connect 4");
    assertThat(disconnectedQps).isEmpty();
    assertDelivered(2001, 2002);
  }

  private void data(Script script, int... psns) {
    for (int psn : psns) {
      wire.writer(script.active(), script.passive(), script.passiveQp())
          .psn(psn)
          .send(MemorySegment.ofArray(new byte[8]), 0, 8);
    }
  }

  private void read(Path file) throws IOException {
    try (var capture = Capture.open(file)) {
      capture.forEachPacket(transport);
    }
    transport.finish();
  }

  private void assertDelivered(Integer... psns) {
    transport.finish();
    assertThat(delivered).containsExactly(psns);
    assertThat(troubles).isEmpty();
  }

  private void assertFollowed(int opened, int closed) {
    assertThat(connections)
        .hasSize(opened)
        .allSatisfy(
            connection ->
                assertThat(firstPsns)
                    .containsEntry(
                        connection.passive() + "/" + connection.passiveQp(),
                        connection.firstPsnFromActive()));
    assertThat(tracker.counters().disconnects(CmEnd.DISCONNECTED)).isEqualTo(closed);
    assertThat(tracker.counters().messages(CmVerdict.NEW)).isEqualTo(tracker.counters().messages());
    assertThat(tracker.counters().open()).isZero();
  }
}
