package io.restitch.rdma.ud;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Plays a peer that sends anything, between calls of the application. A step is an action byte, an
 * argument byte and, for a packet, that many bytes. Ids are random, so a packet's first byte picks
 * one of the endpoints that have existed.
 */
public final class UdInterfaceFuzz {
  private static final int MAX_ENDPOINTS = 4;
  private static final int BUFFERS = 8;

  private UdInterfaceFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    var rig =
        new Rig(
            settings ->
                settings
                    .maxEndpoints(MAX_ENDPOINTS)
                    .maxSentBytes(BUFFERS * 1024)
                    .maxHeldBytes(BUFFERS * 1024)
                    .onMessage(3, (from, buffer, at, length) -> from.send(3, buffer, at, length))
                    .onMessage(4, (from, _, _, _) -> from.close()));
    byte[] memory = new byte[48];
    rig.ud.expose(16, Packets.segment(memory).asSlice(16, 16));
    List<UdEndpoint> endpoints = rig.accepted;
    endpoints.add(rig.connected());
    for (var steps = ByteBuffer.wrap(input); steps.remaining() >= 2; ) {
      int action = steps.get() & 7;
      int argument = steps.get() & 0xFF;
      UdEndpoint chosen = endpoints.get(argument % endpoints.size());
      switch (action) {
        case 0 -> rig.at(rig.nowNs / Rig.MS + (long) argument * argument);
        case 1 -> rig.send(chosen, argument);
        case 2 -> chosen.close();
        case 3 -> connect(rig);
        default -> rig.receive(packet(steps, argument, endpoints));
      }
      assertThat(rig.ud.endpoints()).isLessThanOrEqualTo(MAX_ENDPOINTS);
      assertThat(rig.ud.keptPackets())
          .isEqualTo(endpoints.stream().mapToInt(e -> e.inFlight() + e.held()).sum())
          .isLessThanOrEqualTo(2 * BUFFERS + MAX_ENDPOINTS);
    }
    rig.ud.close();
    assertThat(rig.closed).hasSameSizeAs(endpoints);
    assertThat(rig.ud.keptPackets()).isZero();
    Arrays.fill(memory, 16, 32, (byte) 0);
    assertThat(memory).containsOnly(0);
  }

  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (int id = 0; id < 3; id++) {
      var seed = new ByteArrayOutputStream();
      for (byte[] packet :
          List.of(
              Packets.creq(Rig.PEER_ID, id),
              Packets.crep(id, Rig.PEER_ID, 2),
              Packets.message(id, 3, 1, Neth.ACK_REQ),
              Packets.put(id, 4, 20, new byte[] {1, 2}),
              Packets.message(id, 1, 0, 0),
              Packets.ack(id, 5, 2, Neth.NACK))) {
        seed.writeBytes(new byte[] {3, 0, 1, (byte) id, 0, 4, 4, (byte) packet.length});
        seed.writeBytes(packet);
      }
      seeds.add(seed.toByteArray());
    }
    return seeds;
  }

  private static void connect(Rig rig) {
    if (rig.ud.endpoints() < MAX_ENDPOINTS - 1) {
      UdEndpoint endpoint = rig.ud.connect(rig.peer.address());
      if (!rig.accepted.contains(endpoint)) {
        rig.accepted.add(endpoint);
      }
    }
  }

  private static byte[] packet(ByteBuffer steps, int length, List<UdEndpoint> endpoints) {
    byte[] packet = new byte[Math.min(length, steps.remaining())];
    steps.get(packet);
    if (packet.length >= 3 && packet[0] >= 0) {
      int id = endpoints.get(packet[0] % endpoints.size()).id();
      LittleEndian.put24(Packets.segment(packet), 0, id);
    }
    return packet;
  }
}
