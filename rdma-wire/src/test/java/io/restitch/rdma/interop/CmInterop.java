package io.restitch.rdma.interop;

import static io.restitch.rdma.interop.Testbed.PATIENCE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.cm.CmMad;
import io.restitch.rdma.cm.CmMessage;
import io.restitch.rdma.cm.CmPath;
import io.restitch.rdma.cm.IpHeader;
import io.restitch.rdma.cm.Rep;
import io.restitch.rdma.cm.Req;
import io.restitch.rdma.cm.Rtu;
import io.restitch.rdma.cm.ServiceId;
import io.restitch.rdma.link.Address;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MgmtClass;
import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.Gid;
import io.restitch.rdma.verbs.Connection;
import io.restitch.rdma.verbs.ConnectionListener;
import io.restitch.rdma.verbs.Peer;
import io.restitch.rdma.verbs.QueuePair;
import io.restitch.rdma.verbs.RejectedException;
import io.restitch.rdma.verbs.UmadLink;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Our CM messages against the kernel's connection manager, and our connections against rping. */
class CmInterop {
  private static final int COMM_ID = 0x12345678;
  private static final long TID = 0xCAFE;
  private static final int PSN = 0xABCDEF;
  private static final Bytes ASKED = Bytes.of(Testbed.randomBytes(1, 56));
  private static final Bytes ANSWERED = Bytes.of(Testbed.randomBytes(2, 196));

  // An rping message is an address, a key and a length. Offsets in our region follow.
  private static final int ADVERT_BYTES = 16;
  private static final int RECEIVED_AT = 64;
  private static final int SOURCE_AT = 4096;
  private static final int SINK_AT = 8192;
  private static final int PING_BYTES = 3000;

  private final Side side = new Side(0, QueuePair.Type.RC);

  @AfterEach
  void close() {
    side.close();
  }

  /** The kernel owns QP 1 and drops a REP that it did not ask for, so we read ours off the wire. */
  @Test
  @InGuest
  void ourReqDrawsARepAndTheConnectionCarriesData() throws IOException {
    Gid local = Gid.of(Testbed.ip(0));
    Gid remote = Gid.of(Testbed.ip(1));
    var listener = ConnectionListener.bind(new InetSocketAddress(Testbed.ip(1), 0));
    int port = listener.localAddress().getPort();
    listener.handOver();
    CompletableFuture<Integer> server = Testbed.async(() -> acceptAndSend(listener));
    try (UmadLink link = UmadLink.builder(side.device, MgmtClass.CM, 2).open();
        Wire wire = Wire.record()) {
      Address to = new Address().set(link.address()).gid(remote.high(), remote.low());
      Req req =
          Req.builder(ServiceId.ip(ServiceId.TCP, port), COMM_ID, side.queuePair.number(), PSN)
              .localCaGuid(side.device.attributes().guid())
              .primaryPath(CmPath.between(local, remote))
              .mtuBytes(512)
              .reads(3, 5)
              .privateData(new IpHeader(local, 4242, remote).followedBy(ASKED))
              .build();
      send(link, to, req);

      Rep rep = awaitRep(wire);
      assertThat(rep.remoteCommId()).isEqualTo(COMM_ID);
      assertThat(rep.localCaGuid()).isEqualTo(0xFF_FE00_0002L);
      assertThat(rep.responderResources()).isEqualTo(5);
      assertThat(rep.initiatorDepth()).isEqualTo(3);
      assertThat(rep.privateData()).isEqualTo(ANSWERED);

      side.queuePair.receives().receive(1, side.region, 0, PING_BYTES).post();
      side.queuePair.connect(
          Peer.at(new Address().set(to).qp(rep.localQp())).mtu(512).psns(rep.startingPsn(), PSN));
      send(link, to, new Rtu(COMM_ID, rep.localCommId(), Bytes.EMPTY));
      side.succeeded(1);
      assertThat(side.get(0, PING_BYTES)).isEqualTo(Testbed.randomBytes(3, PING_BYTES));
      assertThat(server.join()).isEqualTo(rep.localQp());
    }
  }

  @Test
  void ourClientPingsRping() {
    var address = new InetSocketAddress(Testbed.ip(1), 27_174);
    try (Program rping = rping("-s", address)) {
      side.queuePair.receives().receive(1, side.region, RECEIVED_AT, ADVERT_BYTES).post();
      try (Connection connection = connectWhenListening(address, rping)) {
        assertThat(connection.remoteAddress()).isEqualTo(address);
        for (int ping = 0; ping < 5; ping++) {
          // The server READs a C string from the first buffer, and WRITEs it to the second.
          byte[] text =
              (("ping " + ping + ".").repeat(PING_BYTES).substring(0, PING_BYTES - 1) + "\0")
                  .getBytes(US_ASCII);
          side.put(SOURCE_AT, text);
          advertise(SOURCE_AT);
          advertise(SINK_AT);
          assertThat(side.get(SINK_AT, PING_BYTES)).isEqualTo(text);
        }
      }
    }
  }

  @Test
  void rpingPingsOurListener() {
    try (var listener = ConnectionListener.bind(new InetSocketAddress(Testbed.ip(1), 0));
        Side server = new Side(1, QueuePair.Type.RC);
        Program rping = rping("-c", listener.localAddress());
        Connection connection = listener.awaitRequest(PATIENCE).orElseThrow()) {
      for (int i = 0; i < 10; i++) {
        server.queuePair.receives().receive(i, server.region, RECEIVED_AT, ADVERT_BYTES).post();
      }
      connection.accept(server.queuePair, Bytes.EMPTY, PATIENCE);
      var sends = server.queuePair.sends();
      for (int i = 0; i < 10; i++) {
        server.succeeded(1);
        ByteBuffer advert = ByteBuffer.wrap(server.get(RECEIVED_AT, ADVERT_BYTES));
        if (i % 2 == 0) {
          sends.read(1, server.region, SOURCE_AT, PING_BYTES, advert.getLong(), advert.getInt());
        } else {
          sends.write(1, server.region, SOURCE_AT, PING_BYTES, advert.getLong(), advert.getInt());
        }
        sends.post();
        server.succeeded(1);
        sends.send(2, server.region, 0, ADVERT_BYTES).unsignaled().post();
      }
      assertThat(connection.awaitDisconnect(PATIENCE)).isTrue();
      assertThat(server.get(SOURCE_AT, 12)).asString(US_ASCII).isEqualTo("rdma-ping-4:");
      // With -V it fails unless each ping came back as it was.
      rping.awaitSuccess();
    }
  }

  private static Program rping(String role, InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    String command = "rping %s -a %s -p %d -S %d -C 5 -V";
    return Program.start(command.formatted(role, host, address.getPort(), PING_BYTES).split(" "));
  }

  private Connection connectWhenListening(InetSocketAddress address, Program rping) {
    List<Connection> made = new ArrayList<>();
    Testbed.await(
        "rping to listen",
        () -> {
          assertThat(rping.isAlive()).as(rping.output()).isTrue();
          Connection attempt =
              Connection.resolve(new InetSocketAddress(Testbed.ip(0), 0), address, PATIENCE);
          try {
            attempt.connect(side.queuePair, Bytes.EMPTY, PATIENCE);
            return made.add(attempt);
          } catch (RejectedException notYet) {
            attempt.close();
            return false;
          }
        });
    return made.getFirst();
  }

  /** Tells rping of a buffer, and waits for its go-ahead. */
  private void advertise(int offset) {
    ByteBuffer advert = ByteBuffer.allocate(ADVERT_BYTES).putLong(side.region.address() + offset);
    side.put(0, advert.putInt(side.region.rkey()).putInt(PING_BYTES).array());
    side.queuePair.receives().receive(1, side.region, RECEIVED_AT, ADVERT_BYTES).post();
    side.queuePair.sends().send(2, side.region, 0, ADVERT_BYTES).post();
    side.succeeded(2);
  }

  private static int acceptAndSend(ConnectionListener listener) {
    try (listener;
        Side server = new Side(1, QueuePair.Type.RC);
        Connection request = listener.awaitRequest(PATIENCE).orElseThrow()) {
      assertThat(request.remoteAddress()).isEqualTo(new InetSocketAddress(Testbed.ip(0), 4242));
      assertThat(request.peerPrivateData()).isEqualTo(ASKED);
      request.accept(server.queuePair, ANSWERED, PATIENCE);
      server.put(0, Testbed.randomBytes(3, PING_BYTES));
      server.queuePair.sends().send(1, server.region, 0, PING_BYTES).post();
      server.succeeded(1);
      return server.queuePair.number();
    }
  }

  private static void send(UmadLink link, Address to, CmMessage message) {
    MemorySegment mad = MemorySegment.ofArray(new byte[Mad.LENGTH]);
    new CmMad(TID, message).encode(mad, 0);
    Testbed.await("room", () -> link.send(to, mad, 0, Mad.LENGTH));
  }

  private static Rep awaitRep(Wire wire) {
    List<Rep> reps = new ArrayList<>();
    Testbed.await(
        "a REP",
        () -> {
          wire.peek(
              packet ->
                  CmMad.decode(packet.buffer(), packet.payloadOffset(), packet.payloadLength())
                      .ifPresent(
                          mad -> {
                            if (mad.message() instanceof Rep rep) {
                              reps.add(rep);
                            }
                          }));
          return !reps.isEmpty();
        });
    return reps.getFirst();
  }
}
