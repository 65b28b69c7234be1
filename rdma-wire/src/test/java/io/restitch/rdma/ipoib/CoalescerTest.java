package io.restitch.rdma.ipoib;

import static io.restitch.rdma.ipoib.TcpHeaders.CWR;
import static io.restitch.rdma.ipoib.TcpHeaders.FIN;
import static io.restitch.rdma.ipoib.TcpHeaders.PSH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Named.named;

import io.restitch.sequencing.Deadlines;
import io.restitch.testing.Allocation;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CoalescerTest {
  private final List<String> units = new ArrayList<>();
  private final List<byte[]> frames = new ArrayList<>();
  private final Tcp tcp = new Tcp();
  private Coalescer coalescer = Coalescer.create(Framing.ETHERNET, this::record);

  /** Every large frame there ends in PSH, so each unit is one of them, with finished checksums. */
  @ParameterizedTest
  @CsvSource({"lso-ipv4, ETHERNET", "lso-ipv6, ETHERNET", "lso-ipv4, IPOIB", "lso-ipv6, IPOIB"})
  void theKernelsSegmentsGiveItsLargeFramesBack(String name, Framing framing) throws IOException {
    coalescer = Coalescer.create(framing, this::record);
    for (byte[] segment : Tcp.recorded(name + "-segments")) {
      offer(framing == Framing.IPOIB ? Tcp.asIpoib(segment) : segment);
    }
    var send = LargeSend.builder().minSegments(1).build();
    var expected = new ArrayList<byte[]>();
    for (byte[] large : Tcp.recorded(name + "-large")) {
      Tcp.wrap(send, large, 60_000);
      expected.addAll(Tcp.cut(send, new TcpSegmenter(framing)));
    }
    assertThat(frames).containsExactlyElementsOf(expected);
  }

  static List<Named<Consumer<Tcp>>> differences() {
    return List.of(
        named("ack", tcp -> tcp.ack++),
        named("window", tcp -> tcp.window++),
        named("timestamp", tcp -> tcp.tcpOptions = "0101080a 00000001 00000003"),
        named("option length", tcp -> tcp.tcpOptions += "01010101"),
        named("ECE", tcp -> tcp.flags |= 0x40),
        named("CWR", tcp -> tcp.flags |= CWR),
        named("ECN", tcp -> tcp.tos = 3),
        named("TTL", tcp -> tcp.ttl--),
        named("MAC", tcp -> tcp.link = "020000000001 020000000003"),
        named("VLAN", tcp -> tcp.link += "8100 0001"));
  }

  @ParameterizedTest
  @MethodSource("differences")
  void aDifferentHeaderStartsANewUnit(Consumer<Tcp> change) {
    for (boolean ipv6 : new boolean[] {false, true}) {
      var sender = new Tcp();
      sender.ipv6 = ipv6;
      sender.tcpOptions = "0101080a 00000001 00000002";
      offer(sender.next(100), sender.next(100));
      change.accept(sender);
      offer(sender.next(100));
      sender.flags &= ~CWR;
      offer(sender.next(100));
      assertUnits("MISMATCH 2", "FLUSHED 2");
    }
  }

  @Test
  void extensionHeadersAndFlowLabelsMustBeIdentical() {
    tcp.ipv6 = true;
    tcp.protocol = 60;
    tcp.ipOptions = "0600 1e04 00000001";
    offer(tcp.next(100), tcp.next(100));
    tcp.ipOptions = "0600 1e04 00000002";
    offer(tcp.next(100));
    byte[] labelled = tcp.next(100);
    labelled[17] = 1;
    offer(labelled);
    assertUnits("MISMATCH 2", "MISMATCH 1", "FLUSHED 1");
  }

  @ParameterizedTest
  @CsvSource({
    "0x4000, 65535 0 1, FLUSHED 3",
    "0x4000, 5 5 5, FLUSHED 3",
    "0, 5 5, MISMATCH 1;FLUSHED 1",
    "0x4000, 5 5 6, MISMATCH 2;FLUSHED 1",
    "0x4000, 5 6 6, MISMATCH 2;FLUSHED 1",
    "0x4000, 32766 32767 0, MISMATCH 2;FLUSHED 1"
  })
  void idsRiseByOneOrStayWithDontFragment(int fragment, String ids, String expected) {
    tcp.fragment = fragment;
    for (String id : ids.split(" ", -1)) {
      tcp.id = Integer.parseInt(id);
      offer(tcp.next(100));
    }
    assertUnits(expected.split(";", -1));
  }

  @Test
  void sizesFlagsAndSequenceEndAUnit() {
    offer(tcp.next(101), tcp.next(101), tcp.next(100), tcp.next(100), tcp.next(101));
    assertUnits("SHORT_SEGMENT 3", "MISMATCH 1", "FLUSHED 1");
    for (int flag : new int[] {PSH, FIN}) {
      tcp.flags = Tcp.ACK;
      offer(tcp.next(100));
      tcp.flags |= flag;
      offer(tcp.next(100), tcp.next(100));
      assertThat(frames.getFirst()[47]).isEqualTo((byte) tcp.flags);
      assertUnits("PUSHED 2", "PUSHED 1");
    }
    tcp.flags = Tcp.ACK;
    for (int jump : new int[] {1, -1, -100}) {
      offer(tcp.next(100));
      tcp.sequence += jump;
      offer(tcp.next(100));
      assertUnits("OUT_OF_SEQUENCE 1", "FLUSHED 1");
    }
  }

  @Test
  void whatCannotMergePassesUnchangedAndInOrder() {
    for (int flag : new int[] {TcpHeaders.SYN, TcpHeaders.RST, TcpHeaders.URG}) {
      var control = new Tcp();
      control.flags |= flag;
      assertPasses(control.frame(100), "NOT_MERGEABLE 1");
    }
    assertPasses(Arrays.copyOf(new Tcp().frame(0), 60), "NOT_MERGEABLE 1");
    var withOptions = new Tcp();
    withOptions.ipOptions = "94040000";
    assertPasses(withOptions.frame(100), "NOT_MERGEABLE 1");
    for (int at : new int[] {24, 50, 153}) {
      byte[] corrupt = new Tcp().frame(100);
      corrupt[at]++;
      assertPasses(corrupt, "BAD_CHECKSUM 1");
    }
    byte[] big = new Tcp().frame(200_000);
    assertPasses(ByteBuffer.wrap(big).putShort(16, (short) 0).array(), "NOT_MERGEABLE 1");
    offer(new byte[0], Tcp.data(100_000));
    assertUnits("NOT_MERGEABLE 1", "NOT_MERGEABLE 1");
  }

  @Test
  void ethernetPaddingIsNoPayload() {
    offer(Arrays.copyOf(tcp.next(1), 60), Arrays.copyOf(tcp.next(1), 60));
    coalescer.flush();
    assertThat(frames)
        .containsExactly(new Tcp().frame(new byte[] {Tcp.data(1)[0], Tcp.data(1)[0]}));
  }

  @Test
  void aUnitStopsAtTheLargestIpPacketOrTheLimitSet() {
    for (int i = 0; i < 6; i++) {
      offer(tcp.next(13_099));
    }
    assertThat(frames.getFirst()).hasSize(14 + 65_535);
    assertUnits("FULL 5", "FLUSHED 1");
    coalescer = Coalescer.builder(Framing.ETHERNET, this::record).maxUnitBytes(240).build();
    offer(tcp.next(100), tcp.next(100), tcp.next(100), tcp.next(1000));
    assertUnits("FULL 2", "MISMATCH 1", "FULL 1");
  }

  @Test
  void aUnitExpiresAMillisecondAfterItsFirstSegment() {
    coalescer.poll(5000);
    offer(tcp.next(100)); // At time 0, which is in the past.
    assertThat(coalescer.deadlineNs()).isEqualTo(1_005_000);
    assertThat(coalescer.poll(1_004_999)).isZero();
    offer(tcp.next(100));
    assertThat(coalescer.poll(1_005_000)).isOne();
    assertThat(coalescer.deadlineNs()).isEqualTo(Deadlines.NEVER);
    assertUnits("EXPIRED 2");
  }

  @Test
  void aFloodOfFlowsIsBoundedLosesNothingAndMakesNoGarbage() {
    var segments = new MemorySegment[3000];
    for (int i = 0; i < segments.length; i++) {
      tcp.port = i;
      segments[i] = MemorySegment.ofArray(tcp.frame(10));
    }
    long[] balance = {0};
    coalescer = Coalescer.create(Framing.ETHERNET, unit -> balance[0] -= unit.payloadLength());
    Runnable flood =
        () -> {
          for (int i = 0; i < 300_000; i++) {
            balance[0] += 10;
            coalescer.offer(segments[i % segments.length], 0, 64, 0);
          }
        };
    assertThat(Allocation.onceWarm(flood)).isZero();
    assertThat(coalescer.heldFlows()).isEqualTo(64);
    assertThat(coalescer.count(EndReason.EVICTED)).isGreaterThan(299_000);
    coalescer.close();
    assertThat(coalescer.heldFlows()).isZero();
    assertThat(balance[0]).isZero();
  }

  @Test
  void aHandlerThatThrowsOrCallsBackHarmsNoLaterUnit() {
    coalescer =
        Coalescer.create(
            Framing.ETHERNET,
            unit -> {
              record(unit);
              if (unit.reason() == EndReason.SHORT_SEGMENT) {
                coalescer.flush();
              }
            });
    offer(tcp.next(100));
    assertThatIllegalStateException().isThrownBy(() -> offer(tcp.next(50)));
    offer(tcp.next(100), tcp.next(100));
    assertUnits("SHORT_SEGMENT 2", "FLUSHED 2");
  }

  private void assertPasses(byte[] frame, String unit) {
    offer(tcp.next(100), frame);
    assertThat(frames.getLast()).isEqualTo(frame);
    assertUnits("MISMATCH 1", unit);
  }

  private void assertUnits(String... expected) {
    coalescer.flush();
    assertThat(units).containsExactly(expected);
    units.clear();
    frames.clear();
  }

  private void offer(byte[]... segments) {
    for (byte[] segment : segments) {
      coalescer.offer(MemorySegment.ofArray(segment), 0, segment.length, 0);
    }
  }

  private void record(Unit unit) {
    units.add(unit.reason() + " " + unit.segmentCount());
    frames.add(Tcp.bytes(unit.buffer(), unit.offset(), unit.length()));
  }
}
