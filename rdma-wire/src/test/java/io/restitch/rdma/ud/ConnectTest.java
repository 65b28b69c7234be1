package io.restitch.rdma.ud;

import static io.restitch.rdma.ud.Packets.ack;
import static io.restitch.rdma.ud.Packets.crep;
import static io.restitch.rdma.ud.Packets.creq;
import static io.restitch.rdma.ud.Packets.message;
import static io.restitch.rdma.ud.Rig.PEER_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.link.Link;
import io.restitch.rdma.ud.UdEndpoint.Result;
import io.restitch.rdma.ud.UdEndpoint.State;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class ConnectTest {
  private final Rig rig = new Rig();

  @Test
  void connectsByRequestReplyAndAck() {
    UdEndpoint endpoint = rig.ud.connect(rig.peer.address());

    assertThat(rig.send(endpoint, 1)).isEqualTo(Result.BACK_PRESSURED);
    assertThat(rig.at(0))
        .singleElement()
        .asString()
        .startsWith("dst 16777215 psn 1 apsn 0 -- CREQ from restitch:")
        .endsWith("qpn 0x1 lid 1 mtu 1024 epid " + endpoint.id() + " cid 0 path 0");
    assertThat(rig.receive(crep(endpoint.id(), PEER_ID, 1)))
        .containsExactly("dst 5 psn 2 apsn 1 -- ACK");
    assertThat(endpoint.flush()).isEqualTo(Result.OK);
  }

  @Test
  void acceptsARequestAndALaterConnectAdoptsThatEndpoint() {
    assertThat(rig.receive(creq(PEER_ID, 0)))
        .singleElement()
        .asString()
        .startsWith("dst 5 psn 1 apsn 1 r- CREP");

    assertThat(rig.accepted).containsExactly(rig.ud.connect(rig.peer.address()));
    assertThat(rig.at(0)).isEmpty();
    rig.ud.connect(rig.peer.address());
    assertThat(rig.at(0)).singleElement().asString().contains("CREQ", "cid 1");
  }

  @Test
  void simultaneousRequestsMakeOneConnection() {
    UdEndpoint endpoint = rig.ud.connect(rig.peer.address());
    rig.at(0);

    assertThat(rig.receive(creq(PEER_ID, 0)))
        .singleElement()
        .asString()
        .startsWith("dst 5 psn 2 apsn 1 r- CREP");
    rig.receive(message(endpoint.id(), 3, 2, 0), crep(endpoint.id(), PEER_ID, 2));
    assertThat(rig.delivered).containsExactly(3);
    assertThat(rig.accepted).isEmpty();
    assertThat(rig.ud.endpoints()).isOne();
  }

  @Test
  void aReplyMayOvertakeItsSendersOwnRequest() {
    UdEndpoint endpoint = rig.ud.connect(rig.peer.address());
    rig.receive(message(endpoint.id(), 3, 1, 0), crep(endpoint.id(), PEER_ID, 2));

    assertThat(rig.receive(creq(PEER_ID, 0), message(endpoint.id(), 3, 1, 0))).isEmpty();
    assertThat(rig.drops).containsExactly(UdDrop.NOT_CONNECTED, UdDrop.DUPLICATE);
    assertThat(rig.delivered).containsExactly(3);
  }

  @Test
  void aLateRequestIsADuplicateAndTheNextPsnIsStillExpected() {
    rig.receive(creq(PEER_ID, 0));
    int id = rig.accepted.getFirst().id();
    rig.receive(message(id, 2, 1, 0), message(id, 3, 1, 0));

    assertThat(rig.receive(creq(PEER_ID, 0), message(id, 4, 1, 0))).isEmpty();
    assertThat(rig.drops).containsExactly(UdDrop.DUPLICATE);
    assertThat(rig.delivered).containsExactly(2, 3, 4);

    rig.accepted.getFirst().close();
    rig.receive(creq(PEER_ID, 0));
    assertThat(rig.ud.endpoints()).isZero();
  }

  @Test
  void aRequestFromANewEndpointReplacesTheConnection() {
    rig.receive(creq(PEER_ID, 0));
    int oldId = rig.accepted.getFirst().id();
    rig.receive(message(oldId, 2, 1, 0));

    assertThat(rig.receive(creq(6, 0))).singleElement().asString().startsWith("dst 6 psn 1 ");
    rig.receive(creq(PEER_ID, 0), message(oldId, 2, 1, 0));
    assertThat(rig.closed).containsExactly("PEER_RESTARTED 0");
    assertThat(rig.drops).containsExactly(UdDrop.DUPLICATE, UdDrop.UNKNOWN_ENDPOINT);
  }

  @Test
  void aLateRequestOfAHalfOpenConnectionDoesNotEndItsSuccessor() {
    rig.receive(creq(PEER_ID, 0), creq(6, 0));
    rig.receive(creq(PEER_ID, 0), message(rig.accepted.getLast().id(), 2, 1, 0));

    assertThat(rig.drops).containsExactly(UdDrop.DUPLICATE);
    assertThat(rig.delivered).containsExactly(2);
  }

  @Test
  void aConnectThatTheLinkFailsLeavesNoEndpoint() {
    rig.link.close();

    assertThatIllegalStateException().isThrownBy(() -> rig.ud.connect(rig.peer.address()));
    assertThat(rig.ud).hasToString("endpoints=0 kept=0");
  }

  @Test
  void aCloseHandlerMayConnectWhileAConnectEvicts() {
    var nested = new ArrayList<UdEndpoint>();
    Rig[] rigs = {rig};
    UdInterface.CloseHandler reconnect =
        (_, _, _) -> {
          if (nested.isEmpty()) {
            nested.add(rigs[0].ud.connect(rigs[0].peer.address()));
          }
        };
    var small = new Rig(settings -> settings.maxEndpoints(2).onClose(reconnect));
    rigs[0] = small;
    small.receive(creq(5, 8), creq(6, 9));
    small.ud.connect(small.peer.address());

    assertThat(small.at(0))
        .map(line -> line.substring(line.indexOf("cid")))
        .containsExactly("cid 0 path 0", "cid 1 path 0");
  }

  @Test
  void aRequestOrReplyIsResentWithoutANackUntilTheTimeout() {
    UdEndpoint endpoint = rig.ud.connect(rig.peer.address());
    rig.at(0);

    assertThat(rig.at(10)).isEmpty();
    assertThat(rig.at(30)).singleElement().asString().contains("psn 1 apsn 0 r- CREQ");
    rig.at(29_999);
    assertThat(endpoint.state()).isEqualTo(State.CONNECTING);
    rig.at(30_000);
    assertThat(rig.closed).containsExactly("TIMED_OUT 1");
    assertThat(rig.send(endpoint, 1)).isEqualTo(Result.CLOSED);

    rig.receive(creq(PEER_ID, 1));
    rig.at(30_010);
    assertThat(rig.at(30_030).getFirst()).contains("CREP");
  }

  @Test
  void wrongControlPacketsAreCountedAndChangeNothing() {
    UdEndpoint endpoint = rig.connected();
    byte[] unknownType = crep(endpoint.id(), PEER_ID, 1);
    unknownType[8] = 3;
    byte[] requestToAnEndpoint = creq(PEER_ID, 0);
    new NethWriter().wrap(Packets.segment(requestToAnEndpoint), 0).control(endpoint.id(), 0);
    int connecting = rig.ud.connect(rig.peer.address()).id();
    rig.at(0);

    assertThat(
            rig.receive(
                unknownType,
                requestToAnEndpoint,
                crep(Neth.NULL_ID, PEER_ID, 1),
                crep(endpoint.id(), PEER_ID + 1, 1),
                crep(connecting, Integer.MIN_VALUE, 1),
                crep(connecting, -1, 1),
                creq(Neth.NULL_ID, 0)))
        .isEmpty();
    assertThat(rig.drops).hasSize(7).containsOnly(UdDrop.WRONG_CONTROL);
    assertThat(rig.ud.dropped(UdDrop.WRONG_CONTROL)).isEqualTo(7);
  }

  @Test
  void anInterfaceCanConnectToItself() {
    UdEndpoint endpoint = rig.ud.connect(rig.link.address());
    rig.at(0);
    rig.send(endpoint, 1);
    rig.at(0);

    assertThat(rig.delivered).containsExactly(0);
  }

  @Test
  void aFloodOfRequestsEvictsOnlyItself() {
    var rig = new Rig(settings -> settings.maxEndpoints(64));
    Link flooder = rig.network.attach();
    for (int i = 0; i < 16_000; i++) {
      rig.inject(flooder, creq(i, i % 3 == 0 ? Integer.MIN_VALUE : -i));
      if (i % 32 == 0) {
        rig.at(0);
        flooder.poll((_, _, _, _) -> {}, 64);
        rig.accepted.clear();
      }
      if (i % 1600 == 0) {
        rig.receive(creq(PEER_ID, i));
        rig.receive(message(rig.accepted.getLast().id(), 2, 1, 0));
      }
    }

    assertThat(rig.delivered).hasSize(10);
    assertThat(rig.closed).containsOnly("EVICTED 1", "PEER_RESTARTED 1");
    assertThat(rig.ud.endpoints()).isEqualTo(64);
    assertThat(rig.ud.keptPackets()).isEqualTo(54);
  }

  @Test
  void manyShortConnectionsDoNotKeepNewOnesOut() {
    var rig = new Rig(settings -> settings.maxEndpoints(1));
    for (int i = 0; i < 66_000; i++) {
      rig.inject(rig.peer, creq(PEER_ID, i));
      rig.ud.poll(0);
      rig.ud.connect(rig.peer.address()).close();
      rig.peer.poll((_, _, _, _) -> {}, 64);
      rig.accepted.removeLast();
    }
    rig.receive(creq(PEER_ID, 65_999));

    assertThat(rig.drops).containsExactly(UdDrop.DUPLICATE);
  }

  @Test
  void establishedEndpointsAreNeverEvicted() {
    var rig = new Rig(settings -> settings.maxEndpoints(1));
    rig.receive(creq(PEER_ID, 0));
    rig.receive(ack(rig.accepted.getFirst().id(), 2, 1, 0), creq(6, 1));

    assertThat(rig.drops).containsExactly(UdDrop.CONNECTION_LIMIT);
    assertThatIllegalStateException().isThrownBy(rig.ud::createEndpoint);
    rig.accepted.getFirst().close();
    rig.receive(creq(6, 1));
    assertThat(rig.accepted).hasSize(2);
  }

  @Test
  void anIdleEndpointEndsOnlyIfItsKeepaliveGoesUnanswered() {
    UdEndpoint endpoint = rig.connected();
    rig.at(0);

    assertThat(rig.ud.deadlineNs()).isEqualTo(20_000 * Rig.MS);
    assertThat(rig.at(20_000)).containsExactly("dst 5 psn 1 apsn 0 r- PUT: 0x0 len 0");
    rig.receive(ack(endpoint.id(), 1, 1, 0));
    assertThat(rig.at(39_999)).isEmpty();
    assertThat(rig.at(40_000)).hasSize(1);
    rig.at(70_000);
    assertThat(rig.closed).containsExactly("TIMED_OUT 1");
  }
}
