package io.restitch.rdma.interop;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.ud.DeviceAddress;
import io.restitch.rdma.ud.Neth;
import io.restitch.rdma.ud.UdDrop;
import io.restitch.rdma.ud.UdEndpoint;
import io.restitch.rdma.ud.UdEndpoint.Result;
import io.restitch.rdma.ud.UdInterface;
import io.restitch.rdma.ud.UdInterfaceBuilder;
import io.restitch.rdma.verbs.Device;
import io.restitch.rdma.verbs.UdLink;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.MatchResult;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Our endpoint against UCX's own {@code ud_verbs}, which {@code ucx-peer.c} drives. */
@InGuest
class UcxInterop {
  private static final int MESSAGES = 200;
  private static final int MAX_LENGTH = 1016;
  private static final long PUT_ADDRESS = 0x1000;
  private static final byte[] GREETING = "by a PUT".getBytes(US_ASCII);

  private final List<UdEndpoint> accepted = new ArrayList<>();
  private final byte[] inbox = new byte[GREETING.length];
  private Device device;
  private UdLink link;
  private UdInterface ud;
  private Program ucx;
  private Address ucxAddress;
  private long ucxInbox;
  private int received;
  private int mostHeld;

  @BeforeEach
  void startBothSides() {
    var environment = Map.of("UCX_IB_GID_INDEX", "" + Testbed.GUEST_IPV6_GID);
    ucx =
        Program.start(environment, Program.peer("ucx-peer"), Testbed.name(1) + ":1", "" + MESSAGES);
    device = Testbed.open(0);
    link = UdLink.open(device, qp -> qp.gidIndex(Testbed.GUEST_IPV6_GID).qkey(Neth.QKEY));
    UdInterfaceBuilder settings =
        UdInterface.builder(link)
            .onAccept(accepted::add)
            .keepaliveNs(Duration.ofMillis(300).toNanos());
    for (int id = 0; id <= Neth.MAX_AM_ID; id++) {
      int amId = id;
      settings.onMessage(amId, (_, buffer, at, length) -> check(amId, buffer.asSlice(at, length)));
    }
    ud = settings.build();
    ud.expose(PUT_ADDRESS, MemorySegment.ofArray(inbox));

    MatchResult line = ucx.awaitLine("address (\\w+) (\\w+) (\\w+)");
    byte[] port = HexFormat.of().parseHex(line.group(1));
    int qp = Integer.reverseBytes(HexFormat.fromHexDigits(line.group(2))) >>> 8;
    ucxAddress = DeviceAddress.read(MemorySegment.ofArray(port), 0, port.length).toAddress(qp);
    ucxAddress.gidIndex(Testbed.GUEST_IPV6_GID);
    ucxInbox = Long.parseUnsignedLong(line.group(3), 16);
  }

  @AfterEach
  void stopBothSides() {
    ucx.close();
    link.close();
    device.close();
  }

  @Test
  void weConnectToUcx() {
    UdEndpoint endpoint = ud.connect(ucxAddress);
    await("UCX's CREP", () -> endpoint.state() == UdEndpoint.State.CONNECTED);
    tellUcxToConnect();
    exchange(endpoint);

    await("a keepalive", () -> endpoint.inFlight() == 1);
    await("its ack", () -> endpoint.flush() == Result.OK);
    finish();
  }

  @Test
  void ucxConnectsToUs() {
    tellUcxToConnect();
    await("UCX's CREQ", () -> !accepted.isEmpty());
    exchange(accepted.getFirst());
    finish();
  }

  @Test
  void bothConnectAtOnceAndGoOnUnderLoss() {
    // Our CREQ leaves while UCX's waits unread, so each side has sent its own.
    tellUcxToConnect();
    assertThat(link.await(Testbed.PATIENCE)).isTrue();
    UdEndpoint endpoint = ud.connect(ucxAddress);
    try (var netem = Netem.apply("loss 8% duplicate 3% delay 1ms reorder 10%")) {
      exchange(endpoint);
      assertThat(netem.dropped()).isPositive();
    }

    assertThat(accepted).isEmpty();
    assertThat(endpoint.resent()).isPositive();
    assertThat(mostHeld).isPositive();
    finish();
  }

  private void tellUcxToConnect() {
    DeviceAddress port = DeviceAddress.of(link.address(), link.mtu());
    byte[] bytes = new byte[port.length()];
    port.write(MemorySegment.ofArray(bytes), 0);
    int littleEndianQp = Integer.reverseBytes(link.address().qp()) >>> 8;
    ucx.tell("%s %06x".formatted(HexFormat.of().formatHex(bytes), littleEndianQp));
  }

  private void exchange(UdEndpoint endpoint) {
    var greeting = MemorySegment.ofArray(GREETING);
    await("room", () -> endpoint.put(ucxInbox, greeting, 0, GREETING.length) == Result.OK);
    int[] sent = {0};
    await(
        "the messages",
        () -> {
          while (sent[0] < MESSAGES && send(endpoint, sent[0]) == Result.OK) {
            sent[0]++;
          }
          mostHeld = Math.max(mostHeld, endpoint.held());
          return sent[0] == MESSAGES && endpoint.flush() == Result.OK && received == MESSAGES;
        });
    await("UCX's last ack", () -> ucx.output().contains("done\n"));
  }

  private void finish() {
    assertThat(received).isEqualTo(MESSAGES);
    assertThat(inbox).isEqualTo(GREETING);
    assertThat(ud.endpoints()).isOne();
    assertThat(
            List.of(UdDrop.MALFORMED, UdDrop.WRONG_CONTROL, UdDrop.WRONG_SOURCE, UdDrop.UNSENT_ACK))
        .allSatisfy(reason -> assertThat(ud.dropped(reason)).as("%s", ud).isZero());
    ucx.tell("end");
    ucx.awaitSuccess();
  }

  private void await(String what, BooleanSupplier done) {
    Testbed.await(
        what,
        () -> {
          if (!ucx.isAlive()) {
            throw new AssertionError("UCX ended early:\n" + ucx.output());
          }
          ud.poll(System.nanoTime());
          return done.getAsBoolean();
        });
  }

  private void check(int amId, MemorySegment payload) {
    assertThat(amId).isEqualTo(received & Neth.MAX_AM_ID);
    assertThat(payload.toArray(JAVA_BYTE)).isEqualTo(message(received));
    received++;
  }

  private static Result send(UdEndpoint endpoint, int number) {
    byte[] bytes = message(number);
    return endpoint.send(number & Neth.MAX_AM_ID, MemorySegment.ofArray(bytes), 0, bytes.length);
  }

  private static byte[] message(int number) {
    byte[] bytes = new byte[number == 1 ? MAX_LENGTH : number * 37 % MAX_LENGTH];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (number + i);
    }
    return bytes;
  }
}
