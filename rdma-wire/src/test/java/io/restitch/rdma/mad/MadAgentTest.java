package io.restitch.rdma.mad;

import static io.restitch.rdma.mad.Mads.VENDOR;
import static io.restitch.rdma.mad.Mads.ack;
import static io.restitch.rdma.mad.Mads.segments;
import static io.restitch.rdma.mad.Mads.single;
import static io.restitch.rdma.mad.Mads.transfer;
import static io.restitch.rdma.mad.Rig.PEER;
import static io.restitch.rdma.mad.SendResult.ACCEPTED;
import static io.restitch.rdma.mad.SendResult.BACK_PRESSURED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.MemoryNetwork;
import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Allocation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class MadAgentTest {
  private static final byte[] GET = single(VENDOR, MadMethod.GET, 1);
  private static final byte[] GET_RESP = single(VENDOR, MadMethod.GET_RESP, 1);

  private Rig rig = new Rig(settings -> settings.retries(1));

  private static byte[] response(long tid) {
    return transfer(VENDOR, MadMethod.GET_RESP, tid, 500);
  }

  @Test
  void aShortRequestIsPaddedRetriedAndAnsweredOnce() {
    rig.request(PEER, Arrays.copyOf(GET, 24));
    assertThat(rig.sent).containsExactly(GET);
    assertThat(rig.afterMs(250)).containsExactly("MAD", "MAD");
    rig.receive(GET_RESP, GET_RESP);
    assertThat(rig.afterMs(1000)).isEmpty();
    assertThat(rig.events).containsExactly("response");
  }

  @Test
  void aResponseMatchesOnlyItsTidClassAndPeer() {
    rig.request(PEER, GET);
    rig.receive(single(VENDOR, 0x81, 1 + (1L << 32)), single(0x35, 0x81, 1));
    rig.receive(new Address().lid(8).qp(1), GET_RESP);
    rig.afterMs(250);
    rig.afterMs(250);
    assertThat(rig.events).containsExactly("TIMED_OUT");
    assertThat(rig.agent.counters().unmatched()).isEqualTo(3);
  }

  @Test
  void aDirectedSmpIsAnsweredFromAnyLid() {
    rig.request(new Address().lid(0xFFFF), single(MgmtClass.SMP_DIRECTED, 1, 1));
    rig.receive(single(MgmtClass.SMP_DIRECTED, 0x81, 1));
    assertThat(rig.delivered).containsExactly(new byte[64]);
  }

  @Test
  void allowsForALinkThatRewritesHalfOfTheTid() {
    rig = new Rig(0xFFFFFFFFL, settings -> settings);
    rig.request(PEER, single(VENDOR, 1, 0x9_00000001L));
    rig.receive(segments(response(0x5_00000001L)).toArray(byte[][]::new));
    assertThat(rig.events).containsExactly("response");
  }

  @Test
  void aRequestOutlastsItsRetriesWhileItsResponseIsUnderWay() {
    rig.request(PEER, GET);
    rig.receive(segments(response(1)).getFirst());
    IntStream.range(0, 39).forEach(_ -> rig.afterMs(1000));
    assertThat(rig.events).isEmpty();
    assertThat(rig.afterMs(1000)).containsExactly("ABORT 118");
    assertThat(rig.events).containsExactly("AGED [2..3]", "RESPONSE_INCOMPLETE");
  }

  @Test
  void requestsPastALimitArePushedBack() {
    rig = new Rig(settings -> settings.maxSends(2).maxSendBytes(1000));
    assertThat(rig.request(PEER, transfer(VENDOR, 2, 5, 600))).isEqualTo(ACCEPTED);
    assertThat(rig.request(PEER, transfer(VENDOR, 2, 6, 600))).isEqualTo(BACK_PRESSURED);
    rig.room = 0;
    assertThat(rig.request(PEER, GET)).isEqualTo(BACK_PRESSURED);
    rig.room = 9;
    assertThat(rig.request(PEER, GET)).isEqualTo(ACCEPTED);
    assertThat(rig.request(PEER, transfer(VENDOR, 2, 7, 0))).isEqualTo(BACK_PRESSURED);
  }

  @Test
  void requestersThatNeverAcknowledgeEvictOnlyEachOther() {
    rig = new Rig(settings -> settings.maxSends(10));
    rig.submit(PEER, response(0));
    rig.receive(ack(response(0), 1, 65));
    for (int tid = 1; tid < 1000; tid++) {
      assertThat(rig.submit(PEER, response(tid))).isEqualTo(ACCEPTED);
      rig.receive();
    }
    rig.receive(ack(response(0), 3, 65));
    assertThat(rig.events).hasSize(991).containsOnly("EVICTED", "sent").endsWith("sent");
  }

  @Test
  void aSendThatIsPushedBackEvictsNothing() {
    rig = new Rig(settings -> settings.maxSends(2).maxSendBytes(1200));
    rig.request(PEER, transfer(VENDOR, 2, 5, 500));
    rig.submit(PEER, response(1));
    assertThat(rig.submit(PEER, transfer(VENDOR, 0x81, 2, 700))).isEqualTo(BACK_PRESSURED);
    rig.room = 0;
    assertThat(rig.request(PEER, GET)).isEqualTo(BACK_PRESSURED);
    rig.receive();
    assertThat(rig.events).isEmpty();
    assertThat(rig.submit(PEER, response(2))).isEqualTo(ACCEPTED);
    rig.receive();
    assertThat(rig.events).containsExactly("EVICTED");
  }

  @Test
  void requestersThatShutTheirWindowsHoldNoSendForLong() {
    rig = new Rig(settings -> settings.maxSends(100).retries(0));
    for (int tid = 0; tid < 100; tid++) {
      rig.submit(PEER, response(tid));
      rig.receive(ack(response(tid), 1, 1));
    }
    assertThat(rig.submit(PEER, response(100))).isEqualTo(BACK_PRESSURED);
    rig.afterMs(250);
    assertThat(rig.events).hasSize(100).containsOnly("TIMED_OUT");
    assertThat(rig.submit(PEER, response(100))).isEqualTo(ACCEPTED);
  }

  @Test
  void aReusedBufferLeavesNoOldBytesInAShorterMessage() {
    for (int length : new int[] {5 << 20, 3 << 20, 3 << 19, 470, 220}) {
      byte[] message = transfer(VENDOR, MadMethod.SET, length, length);
      rig.submit(PEER, message);
      rig.offer(ack(message, 1, 1 << 20));
      assertThat(rig.sent.getLast()).isEqualTo(segments(message).getLast());
      assertThat(rig.agent.cancel(PEER, Mads.header(message))).isTrue();
    }
  }

  @Test
  void closingReportsEverythingUnderWayOnce() {
    rig.request(PEER, GET);
    rig.receive(segments(response(1)).getFirst());
    rig.agent.close();
    rig.agent.close();
    assertThat(rig.events).containsExactly("CLOSED", "CLOSED [2..3]");
    assertThatIllegalStateException().isThrownBy(() -> rig.request(PEER, GET));
  }

  @Test
  void aHandlerThatThrowsHarmsNoLaterTransfer() {
    var tids = new ArrayList<Long>();
    rig =
        new Rig(
            settings ->
                settings.onRequest(
                    (agent, _, request) -> {
                      tids.add(request.header().tid());
                      agent.poll(0);
                    }));
    for (long tid : new long[] {1, 2}) {
      byte[][] all = segments(transfer(VENDOR, 2, tid, 500)).toArray(byte[][]::new);
      assertThatIllegalStateException()
          .isThrownBy(() -> rig.receive(all))
          .withMessageContaining("handler");
      assertThat(rig.receive(all)).endsWith("ACK 3/65");
    }
    assertThat(tids).containsExactly(1L, 2L);
  }

  @Test
  void badCallsThrowAndBadDatagramsAreCounted() {
    assertThatIllegalArgumentException().isThrownBy(() -> rig.request(PEER, GET_RESP));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.request(PEER, Arrays.copyOf(GET, 257)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.submit(PEER, Arrays.copyOf(response(1), 39)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.agent.respond(PEER, Mads.of(GET), 0, 256));
    assertThat(rig.receive(new byte[0], Arrays.copyOf(GET, 255), new byte[256])).isEmpty();
    assertThat(rig.agent.counters().malformed()).isEqualTo(3);
  }

  @Property(seed = "3", tries = 60)
  void doubleSidedTransfersArriveOnceOverAFaultyLink(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 70) int window,
      @ForAll @Size(max = 6) List<@IntRange(max = 20_000) Integer> lengths) {
    var faults = FaultSchedule.builder(seed).loss(0.1).reordering(0.2, 9).duplication(0.1).build();
    var network = MemoryNetwork.builder().mtu(256).queueDepth(200).faults(faults).build();
    Link serverLink = network.attach();
    var echoed = new ArrayList<byte[]>();
    var client =
        MadAgent.builder(network.attach())
            .window(window)
            .onResponse((_, response) -> echoed.add(response.data()))
            .build();
    var server =
        MadAgent.builder(serverLink)
            .window(window)
            .onRequest(
                (agent, from, request) -> {
                  byte[] echo = request.toByteArray();
                  echo[3] = (byte) MadMethod.GET_RESP;
                  agent.respond(from, Mads.of(echo), 0, echo.length);
                })
            .build();
    var expected = new ArrayList<byte[]>();
    for (int length : lengths) {
      byte[] request = transfer(VENDOR, MadMethod.SET, expected.size(), length);
      expected.add(Mads.data(request));
      client.request(serverLink.address(), Mads.of(request), 0, request.length, 0);
    }
    for (long nowNs = 0; client.activeSends() + server.activeSends() > 0; nowNs += 50_000_000) {
      while (client.poll(nowNs) + server.poll(nowNs) > 0) {}
    }
    assertThat(echoed).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(server.counters().requests()).isEqualTo(lengths.size());
  }

  @Test
  void makesNoGarbageWithResponsesOfMixedLengths() {
    var network = MemoryNetwork.builder().mtu(256).build();
    Link serverLink = network.attach();
    MemorySegment table = Mads.of(transfer(VENDOR, MadMethod.GET_RESP, 0, 30_000));
    MemorySegment query = Mads.of(GET.clone());
    var client = MadAgent.builder(network.attach()).maxTransfers(4).build();
    var server =
        MadAgent.builder(serverLink)
            .onRequest(
                (agent, from, request) -> {
                  BigEndian.put64(table, 8, request.header().tid());
                  int length = (int) table.byteSize() >> (request.header().tid() % 4 * 2);
                  agent.respond(from, table, 0, length);
                })
            .build();
    Runnable work =
        () -> {
          for (int i = 0; i < 40; i++) {
            BigEndian.put64(query, 8, client.counters().responses());
            client.request(serverLink.address(), query, 0, 256, 0);
            while (client.poll(0) + server.poll(0) > 0) {}
          }
        };
    assertThat(Allocation.onceWarm(work)).isZero();
    assertThat(client.counters().responses()).isPositive().isEqualTo(server.counters().transfers());
  }
}
