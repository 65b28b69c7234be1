package io.restitch.rdma.ud;

import static io.restitch.rdma.ud.Packets.segment;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.MemoryNetwork;
import io.restitch.rdma.transport.PacketHandler;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Traffic that UCX itself made. */
class CapturesTest {
  @ParameterizedTest
  @CsvSource({
    "ucx-ud-1.13, 80, 0, 2",
    "ucx-ud-1.22, 80, 0, 2",
    "ucx-ud-1.22-lossy, 101, 70, 2",
    "ucx-ud-1.13-unanswered, 0, 0, 29",
    "ud, 0, 0, 0"
  })
  void yieldsEachMessageOnce(String name, int messages, int nacks, int requests)
      throws IOException {
    var seen = new ArrayList<String>();
    var tracker = UdTracker.create(message -> seen.add(message.stream() + " " + message.psn()));
    read(name, tracker);
    tracker.finish();

    assertThat(seen).hasSize(messages).doesNotHaveDuplicates();
    assertThat(tracker.counters().nacks()).isEqualTo(nacks);
    assertThat(tracker.counters().requests()).isEqualTo(requests);
    assertThat(tracker.counters().gaps() + tracker.counters().malformed()).isZero();
    assertThat(tracker.counters().duplicates()).isEqualTo(name.endsWith("lossy") ? 159 - 101 : 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.13", "1.22", "1.22-lossy", "1.13-unanswered"})
  void everyPacketIsWrittenBackToTheSameBytes(String name) throws IOException {
    assertThat(payloads("ucx-ud-" + name))
        .hasSizeGreaterThan(28)
        .allSatisfy(packet -> assertThat(rewrite(packet)).isEqualTo(packet));
  }

  @Test
  void tracesASimultaneousConnect() throws IOException {
    assertThat(payloads("ucx-ud-1.13").stream().map(Packets::trace))
        .startsWith(
            "dst 16777215 psn 1 apsn 0 -- CREQ from (none):177 qpn 0x14 gid 192.0.2.2 mtu 1024 epid 0 cid 0 path 0",
            "dst 16777215 psn 1 apsn 0 -- CREQ from (none):179 qpn 0x14 gid 192.0.2.1 mtu 1024 epid 0 cid 0 path 0",
            "dst 0 psn 2 apsn 1 r- CREP from (none):177 src_ep_id 0",
            "dst 0 psn 2 apsn 2 r- CREP from (none):179 src_ep_id 0",
            "dst 0 psn 3 apsn 2 -- ACK",
            "dst 0 psn 3 apsn 2 -- ACK",
            "dst 0 psn 3 apsn 2 r- am 3 len 1016");
  }

  @Test
  void anEndpointThatIsFedTheLossyCaptureDeliversWhatTheTrackerFindsInOrder() throws IOException {
    var network = MemoryNetwork.builder().build();
    Link ucx = network.attach();
    Link ours = network.attach();
    var delivered = new ArrayList<byte[]>();
    UdInterface ud =
        UdInterface.builder(ours)
            .onMessage(
                3, (_, buffer, at, length) -> delivered.add(Packets.bytes(buffer, at, length)))
            .build();
    int id = ud.connect(ucx.address()).id();
    var expected = new TreeMap<Integer, byte[]>();
    var tracker = UdTracker.create(message -> expected.put(message.psn(), message.toByteArray()));

    read(
        "ucx-ud-1.22-lossy",
        packet -> {
          if ((packet.sourceLow() & 0xFF) == 1) {
            tracker.onPacket(packet);
            byte[] bytes =
                Packets.bytes(packet.buffer(), packet.payloadOffset(), packet.payloadLength());
            if (bytes[0] == 0) {
              LittleEndian.put24(segment(bytes), 0, id);
            }
            ucx.send(ours.address(), segment(bytes), 0, bytes.length);
            ud.poll(0);
          }
        });

    assertThat(delivered).hasSize(100).containsExactlyElementsOf(expected.values());
  }

  static List<byte[]> payloads(String name) throws IOException {
    var payloads = new ArrayList<byte[]>();
    read(name, p -> payloads.add(Packets.bytes(p.buffer(), p.payloadOffset(), p.payloadLength())));
    return payloads;
  }

  private static void read(String name, PacketHandler handler) throws IOException {
    try (Capture capture = Capture.open(Samples.recorded(name))) {
      capture.forEachPacket(handler);
    }
  }

  private static byte[] rewrite(byte[] packet) {
    byte[] out = new byte[packet.length];
    int bodyLength = packet.length - Neth.LENGTH;
    var neth = new Neth();
    assertThat(neth.wrap(segment(packet), 0, packet.length)).isTrue();
    var writer = new NethWriter().wrap(segment(out), 0).psn(neth.psn()).ackPsn(neth.ackPsn());
    switch (neth.kind()) {
      case ACK -> writer.ack(neth.destId(), neth.flags());
      case PUT -> throw new AssertionError("the captures have no PUT");
      case ACTIVE_MESSAGE -> {
        writer.activeMessage(neth.destId(), neth.amId(), neth.flags());
        System.arraycopy(packet, Neth.LENGTH, out, Neth.LENGTH, bodyLength);
      }
      case CONTROL -> {
        writer.control(neth.destId(), neth.flags());
        var control = new ControlHeader();
        assertThat(control.wrap(segment(packet), Neth.LENGTH, bodyLength)).isTrue();
        var body = new ControlHeaderWriter().wrap(segment(out), Neth.LENGTH);
        if (control.isRequest()) {
          body.request(control.deviceAddress(), control.qpNum(), control.epId());
          body.connSn(control.connSn()).pathIndex(control.pathIndex());
        } else {
          body.reply(control.epId());
        }
        assertThat(body.sender(control.hostName(), control.pid()).length()).isEqualTo(bodyLength);
      }
    }
    return out;
  }
}
