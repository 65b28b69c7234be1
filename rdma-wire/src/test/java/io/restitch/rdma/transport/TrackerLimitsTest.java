package io.restitch.rdma.transport;

import static io.restitch.rdma.transport.Wire.A;
import static io.restitch.rdma.transport.Wire.B;
import static io.restitch.rdma.transport.Wire.bytes;
import static io.restitch.rdma.transport.Wire.send;
import static io.restitch.rdma.transport.Wire.sentBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.testing.Allocation;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrackerLimitsTest {
  @Test
  void aFloodOfFlowsIsEvictedAndReportedWhileAnHonestFlowCompletes() {
    var seen = new Recorder(TransportTracker.builder().maxFlows(64));
    var wire = new Wire(seen.tracker);
    List<byte[]> honest = send(0, 100 * 1024);

    for (int i = 0; i < 2000; i++) {
      wire.play(sentBy(B, 100 + i, writer -> writer.send(bytes(1025), 0, 1025)), 0);
      if (i % 20 == 0) {
        wire.play(honest, i / 20);
      }
    }

    assertThat(seen.messages).containsExactly("SEND 0 102400");
    assertThat(seen.tracker.flows()).hasSize(64);
    assertThat(seen.incomplete).hasSize(2001 - 64).containsOnly("SEND FLOW_LIMIT [1]");
    assertThat(seen.finish().tracker.counters().incomplete()).isEqualTo(2000);
    assertThat(seen.tracker.counters().packets()).isEqualTo(2100);
  }

  @Test
  void theDefaultsKeepAFloodOfEveryKindWithinHalfOfASmallHeap() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    Process flood =
        new ProcessBuilder(java, "-Xmx128m", "-cp", classPath, FlowFlood.class.getName())
            .redirectErrorStream(true)
            .start();
    String output = new String(flood.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(flood.waitFor()).as(output).isZero();
  }

  @Test
  void packetsFromManyBuffersMakeNoGarbage() {
    byte[] bytes = send(0, 1000).getFirst();
    var buffers = new MemorySegment[6];
    for (int i = 0; i < buffers.length; i++) {
      MemorySegment heap = MemorySegment.ofArray(bytes);
      buffers[i] = i % 2 == 0 ? heap : Arena.ofAuto().allocate(bytes.length).copyFrom(heap);
    }
    var packet = new Packet();
    long garbage =
        Allocation.onceWarm(
            () -> {
              for (int i = 0; i < 600; i++) {
                packet.wrapIp(buffers[i / 3 % buffers.length], 0, bytes.length, bytes.length, i, 0);
                if (packet.icrc() != Packet.Checksum.GOOD) {
                  throw new AssertionError(i);
                }
              }
            });
    assertThat(garbage).isZero();
  }

  @Test
  void aMillionEmptyMiddlesAreGivenUpAndSpareTheNextMessage() {
    var seen = new Recorder(TransportTracker.builder().checkIcrc(false).maxPackets(1000));
    var wire = new Wire(seen.tracker);
    byte[] middle = send(0, 0).getFirst();
    for (int psn = 0; psn < 1_000_000; psn++) {
      new Bth.Writer().opcode(1).destQp(2).psn(psn).writeTo(MemorySegment.ofArray(middle), 28);
      wire.play(middle, middle.length);
    }
    wire.play(send(1_000_000, 2000));
    assertThat(seen.finish().messages).containsExactly("SEND 1000000 2000");
    assertThat(seen.incomplete)
        .singleElement()
        .asString()
        .matches("SEND (FRAGMENT_LIMIT|TOO_LARGE) .*");
  }

  @Test
  void aMessagePastTheLimitOnBytesIsReported() {
    var seen = new Recorder(TransportTracker.builder().maxBytes(8192));

    new Wire(seen.tracker).play(send(0, 20_000)).play(send(20, 3000));

    assertThat(seen.finish().messages).containsExactly("SEND 20 3000");
    assertThat(seen.incomplete)
        .singleElement()
        .asString()
        .matches("SEND (BYTE_LIMIT|TOO_LARGE) .*");
  }

  @Test
  void readRequestsWithoutAnswersAreForgottenAndAreNoGaps() {
    var seen = new Recorder(TransportTracker.builder().maxFlows(600));
    var wire = new Wire(seen.tracker);

    for (int qp : new int[] {2, 3}) {
      wire.play(
          sentBy(
              A,
              qp,
              writer -> {
                for (int i = 0; i < 2000; i++) {
                  writer.readRequest(0, 7, 5000);
                }
              }));
    }

    assertThat(seen.tracker.counters().forgottenReads()).isEqualTo(4000 - 600);
    assertThat(seen.finish().incomplete).isEmpty();
  }

  @Test
  void readsKeepTheirAddressesAmongThousandsOfIdleConnections() {
    var seen = new Recorder();
    PacketSink sink = PacketSink.parsing(Fabric.ROCE_V2, seen.tracker);
    var requester = new PacketWriter(Fabric.ROCE_V2, A, B, sink);
    var responder = new PacketWriter(Fabric.ROCE_V2, B, A, sink);
    MemorySegment data = bytes(8);

    for (int qp = 2; qp < 5002; qp++) {
      int psn = requester.destQp(qp).psn(100 * qp).send(data, 0, 8);
      responder.destQp(qp).acknowledge(psn, Aeth.ACK);
    }
    for (int qp = 5002; qp < 10_002; qp++) {
      int psn = requester.destQp(qp).psn(100 * qp).readRequest(qp, 7, 8);
      responder.destQp(qp).readResponse(psn, data, 0, 8);
    }

    assertThat(seen.readsWithoutAddress).isZero();
    assertThat(seen.messages).hasSize(10_000).endsWith("READ 1000100 8 va=10001 rkey=7");
  }

  @Test
  void printingPacketsMakesNoGarbage() throws IOException {
    var packets = new ArrayList<MemorySegment>();
    for (String capture : List.of("rc-mixed-lossy", "rc-mixed-ipv6", "ud")) {
      Wire.recorded(capture).forEach(bytes -> packets.add(MemorySegment.ofArray(bytes)));
    }
    var packet = new Packet();
    var line = new StringBuilder();

    long garbage =
        Allocation.onceWarm(
            () -> {
              for (int i = 0; i < packets.size(); i++) {
                int length = (int) packets.get(i).byteSize();
                packet.wrapIp(packets.get(i), 0, length, length, i, 0);
                line.setLength(0);
                packet.appendTo(line);
              }
            });

    assertThat(garbage).isZero();
    assertThat(line).contains("qkey=0x");
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MIN_VALUE, -1})
  void aHugeDmaLengthReservesNothing(int dmaLength) {
    var seen = new Recorder(TransportTracker.builder().checkIcrc(false));
    List<byte[]> packets =
        sentBy(
            A,
            2,
            writer -> {
              writer.write(0, 0, bytes(4), 0, 4);
              writer.readRequest(0, 0, 4);
            });
    packets.forEach(packet -> BigEndian.put32(MemorySegment.ofArray(packet), 52, dmaLength));

    new Wire(seen.tracker).play(packets).play(send(2, 9));

    assertThat(seen.finish().messages).containsExactly("SEND 2 9");
    assertThat(seen.incomplete).containsExactly("WRITE MALFORMED []");
  }

  @Test
  void writingAndTrackingMakeNoGarbage() {
    var tracker = TransportTracker.create(new TransportListener() {});
    PacketSink sink = PacketSink.parsing(Fabric.ROCE_V2, tracker);
    var requester = new PacketWriter(Fabric.ROCE_V2, A, B, sink).destQp(2);
    var responder = new PacketWriter(Fabric.ROCE_V2, B, A, sink).destQp(1);
    MemorySegment data = bytes(3000);

    long garbage =
        Allocation.onceWarm(
            () -> {
              for (int i = 0; i < 600; i++) {
                responder.acknowledge(requester.immediate(i).send(data, 0, 3000), Aeth.ACK);
                requester.write(0, 0, data, 0, 2000);
                responder.readResponse(requester.readRequest(0, 0, 3000), data, 0, 3000);
              }
            });

    assertThat(garbage).isZero();
    assertThat(tracker.counters().messages()).isEqualTo(3 * tracker.counters().acks());
  }

  @Test
  void mutatedSeedsBreakNoInvariant() throws IOException {
    var random = new Random(1);
    for (byte[] seed : PacketFuzz.seeds()) {
      for (int round = 0; round < 50; round++) {
        PacketFuzz.fuzzerTestOneInput(mutate(seed, random, 3));
      }
    }
    for (byte[] seed : TransportTrackerFuzz.seeds()) {
      for (int round = 0; round < 300; round++) {
        TransportTrackerFuzz.fuzzerTestOneInput(mutate(seed, random, 300));
      }
    }
  }

  private static byte[] mutate(byte[] seed, Random random, int mostChanges) {
    byte[] input = seed.clone();
    for (int changes = random.nextInt(mostChanges); changes >= 0; changes--) {
      int value = random.nextBoolean() ? random.nextInt(-2, 32) : random.nextInt();
      input[random.nextInt(input.length)] = (byte) value;
    }
    return input;
  }
}
