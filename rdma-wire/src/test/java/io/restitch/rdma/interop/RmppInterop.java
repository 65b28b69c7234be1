package io.restitch.rdma.interop;

import static io.restitch.rdma.interop.Testbed.GUEST_IPV6_GID;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.mad.MadAgent;
import io.restitch.rdma.mad.MadAgentBuilder;
import io.restitch.rdma.mad.MadHeaderWriter;
import io.restitch.rdma.mad.MadMethod;
import io.restitch.rdma.mad.RmppHeader;
import io.restitch.rdma.mad.RmppHeaderWriter;
import io.restitch.rdma.mad.SendResult;
import io.restitch.rdma.mad.VendorHeader;
import io.restitch.rdma.mad.VendorHeaderWriter;
import io.restitch.rdma.verbs.Device;
import io.restitch.rdma.verbs.UmadLink;
import io.restitch.testing.Samples;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Our MAD agent against the kernel's RMPP. Requests and responses are both transfers, so each test
 * runs our sender into the kernel's receiver and the kernel's sender into ours. It is all IPv6,
 * since on Soft-RoCE the kernel matches no ACK that comes over IPv4.
 */
@InGuest
class RmppInterop {
  private static final int CLASS = 0x34;
  private static final int OUI = 0x001405;

  /** Around one segment of 216 bytes, and past several windows of 64. */
  private static final List<Integer> LENGTHS = List.of(1, 216, 217, 432, 5000, 50_000);

  /** Over 300 segments in each direction, so that each loses some. */
  private static final List<Integer> LOSSY_LENGTHS = List.of(700, 70_000);

  /** Each window with a loss costs the kernel's sender 2 s, so it gets two large ones. */
  private static final int LOSSY_WINDOW = 200;

  private static final String LOSS = "loss 4%";

  private final Device device = Testbed.open(0);
  private final UmadLink link =
      UmadLink.builder(device, CLASS, 1)
          .oui(OUI)
          .serve(MadMethod.SET, MadMethod.GET)
          .responseTimeout(Testbed.PATIENCE)
          .open();
  private final MadAgentBuilder settings =
      MadAgent.builder(link).retries(500).transferTimeoutNs(Testbed.PATIENCE.toNanos());

  @AfterEach
  void close() {
    link.close();
    device.close();
  }

  @Test
  void weAskAndTheKernelAnswers() {
    ask(LENGTHS, false);
  }

  @Test
  void aTransferMayBeAnsweredWithASingleMad() {
    ask(List.of(216, 217, 20_000), true);
  }

  @Test
  void theKernelAsksAndWeAnswer() {
    answer(LENGTHS);
  }

  @Test
  void weAskUnderLoss() {
    settings.window(LOSSY_WINDOW);
    try (Netem netem = Netem.apply(LOSS)) {
      assertThat(ask(LOSSY_LENGTHS, false)).as("segments resent").isPositive();
      assertThat(netem.dropped()).isPositive();
    }
  }

  @Test
  void theKernelAsksUnderLoss() {
    settings.window(LOSSY_WINDOW);
    try (Netem netem = Netem.apply(LOSS)) {
      assertThat(answer(LOSSY_LENGTHS)).as("segments resent").isPositive();
      assertThat(netem.dropped()).isPositive();
    }
  }

  private long ask(List<Integer> lengths, boolean forSingleMad) {
    List<String> outcomes = new ArrayList<>();
    settings.onResponse(
        (from, response) ->
            outcomes.add(Samples.row("" + (int) response.header().tid(), response.data())));
    settings.onFailure((to, request, failure, status) -> outcomes.add(failure + " " + status));
    Address kernel = new Address().set(link.address()).gid(link.address().gidHigh(), 2);
    try (Program peer = Program.start(Program.peer("kernel-rmpp"), "rxe1", "" + GUEST_IPV6_GID);
        MadAgent agent = settings.build()) {
      peer.awaitLine("ready");
      for (int length : lengths) {
        long tid = 0x5EED_0000_0000L + length;
        byte[] data = Testbed.randomBytes(length, length);
        MemorySegment request = message(MadMethod.SET, tid, forSingleMad ? 1 : 0, data);
        byte[] answer = Testbed.inverted(forSingleMad ? Arrays.copyOf(data, 216) : data);
        assertThat(agent.request(kernel, request, 0, (int) request.byteSize(), System.nanoTime()))
            .isEqualTo(SendResult.ACCEPTED);
        drive(agent, () -> !outcomes.isEmpty());
        assertThat(outcomes).as(peer.output()).containsExactly(Samples.row("" + (int) tid, answer));
        outcomes.clear();
      }
      assertThat(peer.output().lines().filter(line -> line.startsWith("request")))
          .hasSameSizeAs(lengths);
      return agent.counters().resent();
    }
  }

  private long answer(List<Integer> lengths) {
    List<Integer> received = new ArrayList<>();
    settings.onRequest(
        (agent, from, request) -> {
          received.add(request.dataLength());
          byte[] data = Testbed.inverted(request.data());
          MemorySegment response = message(MadMethod.GET_RESP, request.header().tid(), 0, data);
          assertThat(agent.respond(from, response, 0, (int) response.byteSize()))
              .isEqualTo(SendResult.ACCEPTED);
        });
    var command =
        new ArrayList<>(
            List.of(Program.peer("kernel-rmpp"), "rxe1", "" + GUEST_IPV6_GID, "2001:db8::1"));
    lengths.forEach(length -> command.add(length.toString()));
    try (Program peer = Program.start(command.toArray(String[]::new));
        MadAgent agent = settings.build()) {
      drive(agent, () -> !peer.isAlive());
      // The peer has checked every byte of each response.
      assertThat(peer.awaitSuccess().lines()).hasSameSizeAs(lengths);
      assertThat(received).isEqualTo(lengths);
      return agent.counters().resent();
    }
  }

  private static void drive(MadAgent agent, BooleanSupplier done) {
    Testbed.await(
        "the transfers",
        () -> {
          agent.poll(System.nanoTime());
          return done.getAsBoolean();
        });
  }

  private static MemorySegment message(int method, long tid, int modifier, byte[] data) {
    byte[] bytes = new byte[VendorHeader.LENGTH + data.length];
    System.arraycopy(data, 0, bytes, VendorHeader.LENGTH, data.length);
    MemorySegment message = MemorySegment.ofArray(bytes);
    new MadHeaderWriter()
        .wrap(message, 0)
        .mgmtClass(CLASS)
        .classVersion(1)
        .method(method)
        .tid(tid)
        .attributeModifier(modifier);
    new VendorHeaderWriter().wrap(message, 0).oui(OUI);
    new RmppHeaderWriter().wrap(message, 0).activate(RmppHeader.DATA);
    return message;
  }
}
