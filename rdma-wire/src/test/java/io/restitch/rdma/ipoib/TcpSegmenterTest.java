package io.restitch.rdma.ipoib;

import static io.restitch.rdma.ipoib.TcpHeaders.CWR;
import static io.restitch.rdma.ipoib.TcpHeaders.FIN;
import static io.restitch.rdma.ipoib.TcpHeaders.PSH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.restitch.reassembly.BufferChain;
import io.restitch.testing.Allocation;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TcpSegmenterTest {
  private final LargeSend send = LargeSend.builder().minSegments(1).build();

  @ParameterizedTest
  @CsvSource({"lso-ipv4, 1448", "lso-ipv6, 1428"})
  void cuttingGivesTheKernelsSegmentsHoweverTheInputIsSplit(String name, int mss)
      throws IOException {
    List<byte[]> large = Tcp.recorded(name + "-large");
    byte[][] expected = Tcp.recorded(name + "-segments").toArray(byte[][]::new);
    byte[][] expectedIpoib = Arrays.stream(expected).map(Tcp::asIpoib).toArray(byte[][]::new);
    for (int pieceBytes = 1; pieceBytes < 20_000; pieceBytes += 1 + pieceBytes / 100 * pieceBytes) {
      var ethernet = new ArrayList<byte[]>();
      var ipoib = new ArrayList<byte[]>();
      for (byte[] frame : large) {
        assertThat(send.wrap(split(frame, pieceBytes), mss)).isEqualTo(Verdict.OK);
        ethernet.addAll(Tcp.cut(send, new TcpSegmenter(Framing.ETHERNET)));
        ipoib.addAll(Tcp.cut(send, new TcpSegmenter(Framing.IPOIB)));
      }
      assertThat(Arrays.deepEquals(ethernet.toArray(), expected))
          .as("pieces of %d", pieceBytes)
          .isTrue();
      assertThat(Arrays.deepEquals(ipoib.toArray(), expectedIpoib))
          .as("pieces of %d", pieceBytes)
          .isTrue();
    }
  }

  @Property(seed = "2", tries = 300)
  void segmentsAreWhatASlowSenderWouldMake(
      @ForAll @IntRange(max = 6000) int length,
      @ForAll @IntRange(min = 40, max = 2100) int mss,
      @ForAll IdRule rule,
      @ForAll long seed) {
    var random = new SplittableRandom(seed);
    var tcp = new Tcp();
    tcp.ipv6 = random.nextBoolean();
    tcp.link += "8100 0005".repeat(random.nextInt(3));
    tcp.fragment = random.nextBoolean() ? 0x4000 : 0;
    tcp.tcpOptions = "01010101".repeat(random.nextInt(11));
    if (random.nextBoolean()) {
      tcp.protocol = tcp.ipv6 ? 0 : 6;
      tcp.ipOptions = tcp.ipv6 ? "3c00 0104 00000000 0600 00000000 0000" : "94040000".repeat(10);
    }
    int firstId = (random.nextBoolean() ? 0x7FFF : 0xFFFF) - random.nextInt(3);
    tcp.id = firstId;
    int flags = Tcp.ACK | (random.nextInt() & (0x140 | CWR | PSH | FIN));
    tcp.flags = flags;
    byte[] payload = Tcp.data(length);
    if (random.nextInt(4) == 0) {
      Arrays.fill(payload, (byte) -random.nextInt(2));
    }
    byte[] frame = tcp.frame(payload);

    var expected = new ArrayList<byte[]>();
    for (int at = 0; at < Math.max(length, 1); at += mss) {
      int end = Math.min(length, at + mss);
      tcp.flags = flags & ~(at > 0 ? CWR : 0) & ~(end < length ? FIN | PSH : 0);
      tcp.id = rule == IdRule.FIXED && tcp.fragment != 0 ? firstId : firstId + at / mss;
      tcp.id %= rule == IdRule.LSO_V2 ? 0x8000 : 0x10000;
      expected.add(tcp.frame(Arrays.copyOfRange(payload, at, end)));
      tcp.sequence += mss;
    }
    assertThat(send.wrap(split(frame, 1 + random.nextInt(3000)), mss)).isEqualTo(Verdict.OK);
    assertThat(Tcp.cut(send, new TcpSegmenter(Framing.ETHERNET, rule)))
        .containsExactlyElementsOf(expected);
  }

  @ParameterizedTest
  @CsvSource({"LINUX, 0x7FFF, 0x8000", "LINUX, 0xFFFF, 0", "LSO_V2, 0x7FFF, 0", "FIXED, 9, 9"})
  void idsFollowTheirRule(IdRule rule, int first, int second) {
    var tcp = new Tcp();
    tcp.id = first;
    Tcp.wrap(send, tcp.frame(20), 10);
    assertThat(Tcp.cut(send, new TcpSegmenter(Framing.IPOIB, rule)))
        .map(segment -> (int) ByteBuffer.wrap(segment).getChar(8))
        .containsExactly(first, second);
  }

  @ParameterizedTest
  @CsvSource({
    "false, 6, 01 830b04 0a000001 0a000002, 0a000002",
    "false, 6, 01 890b0c 0a000001 0a000002, ''",
    "true, 43, 0602 0201 00000000 fd000000000000000000000000000009, fd000000000000000000000000000009",
    "true, 43, 0604 0401 01000000 fd000000000000000000000000000009 fd000000000000000000000000000001, fd000000000000000000000000000009"
  })
  void aSourceRoutedChecksumCoversTheLastStop(
      boolean ipv6, int protocol, String route, String last) {
    var tcp = new Tcp();
    tcp.ipv6 = ipv6;
    tcp.protocol = protocol;
    tcp.ipOptions = route;
    tcp.finalDestination = last;
    byte[] frame = tcp.frame(33);
    Tcp.wrap(send, frame, 100);
    assertThat(Tcp.cut(send, new TcpSegmenter(Framing.ETHERNET))).containsExactly(frame);
  }

  @Test
  void ipoibFramingDropsVlanTagsAndCannotBecomeEthernet() {
    var tcp = new Tcp();
    byte[] plain = Tcp.asIpoib(tcp.frame(9));
    tcp.link += "8100 0005";
    Tcp.wrap(send, tcp.frame(9), 100);
    assertThat(Tcp.cut(send, new TcpSegmenter(Framing.IPOIB))).containsExactly(plain);

    var fromIpoib = LargeSend.builder().framing(Framing.IPOIB).build();
    assertThat(Tcp.wrap(fromIpoib, plain, 5)).isEqualTo(Verdict.OK);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new TcpSegmenter(Framing.ETHERNET).wrap(fromIpoib));
  }

  @Test
  void aSegmenterKeepsItsFrameWhenTheViewMovesOn() {
    byte[] first = new Tcp().frame(30);
    Tcp.wrap(send, first, 100);
    var segmenter = new TcpSegmenter(Framing.ETHERNET).wrap(send);
    Tcp.wrap(send, new Tcp().frame(90), 100);
    byte[] written = new byte[first.length];
    segmenter.moveTo(0).writeTo(MemorySegment.ofArray(written), 0);

    assertThat(written).isEqualTo(first);
  }

  @Test
  void cuttingAndCoalescingMakeNoGarbage() {
    var frame = MemorySegment.ofArray(new Tcp().frame(60_000));
    var slot = Arena.ofAuto().allocate(2048);
    var segmenter = new TcpSegmenter(Framing.IPOIB);
    int[] merged = {0};
    var coalescer = Coalescer.create(Framing.IPOIB, unit -> merged[0] = unit.segmentCount());
    Runnable work =
        () -> {
          for (int i = 0; i < 50; i++) {
            send.wrap(frame, 0, (int) frame.byteSize(), 1992);
            for (segmenter.wrap(send); segmenter.next(); ) {
              coalescer.offer(slot, 0, segmenter.writeTo(slot, 0), 0);
            }
          }
        };
    assertThat(Allocation.onceWarm(work)).isZero();
    assertThat(merged[0]).isEqualTo(31);
  }

  /** Each piece lies in its own read-only buffer. */
  private static BufferChain split(byte[] frame, int pieceBytes) {
    var chain = new BufferChain();
    for (int at = 0; at < frame.length; at += pieceBytes) {
      byte[] piece = Arrays.copyOfRange(frame, at, Math.min(frame.length, at + pieceBytes));
      chain.add(MemorySegment.ofArray(piece).asReadOnly(), 0, piece.length);
    }
    return chain;
  }
}
