package io.restitch.rdma.ipoib;

import static io.restitch.rdma.ipoib.Tcp.wrap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.capture.Frame;
import io.restitch.reassembly.BufferChain;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LargeSendTest {
  private final LargeSend send = LargeSend.create();

  /** The frame is read-only here, and the payload count excludes the whole Ethernet header. */
  @ParameterizedTest
  @CsvSource({"false, 44, 54", "true, 64, 74"})
  void theTemplateIsTheSameWhereverTheFrameIsSplit(
      boolean ipv6, int templateLength, int payloadOffset) {
    byte[] frame = frame(tcp -> tcp.ipv6 = ipv6);
    MemorySegment memory = MemorySegment.ofArray(frame).asReadOnly();
    var chain = new BufferChain();
    for (int first = 0; first <= 80; first++) {
      for (int second = first; second <= 80; second++) {
        chain
            .clear()
            .add(memory, 0, first)
            .add(memory, first, second - first)
            .add(memory, second, frame.length - second);
        assertThat(send.wrap(chain, 1000)).isEqualTo(Verdict.OK);
        assertThat(Tcp.bytes(send.template(), 0, send.templateLength()))
            .isEqualTo(Arrays.copyOf(Tcp.asIpoib(frame), templateLength));
      }
    }
    assertThat(send.tcpOffset()).isEqualTo(templateLength - 20);
    assertThat(send.payloadOffset()).isEqualTo(payloadOffset);
    assertThat(send.payloadLength()).isEqualTo(3000);
    assertThat(send.segmentCount()).isEqualTo(3);
  }

  @Test
  void theDefaultLimitsAreExactAndCanBeSet() {
    var wide =
        LargeSend.builder().maxHeaderBytes(140).maxPayloadBytes(60_001).minSegments(1).build();
    var tcp = new Tcp();
    assertThat(wrap(send, tcp.frame(60_000), 1000)).isEqualTo(Verdict.OK);
    assertThat(wrap(send, tcp.frame(60_001), 1000)).isEqualTo(Verdict.PAYLOAD_TOO_LONG);
    assertThat(wrap(wide, tcp.frame(60_001), 1000)).isEqualTo(Verdict.OK);
    assertThat(wrap(send, tcp.frame(1001), 1000)).isEqualTo(Verdict.OK);
    assertThat(wrap(send, tcp.frame(1000), 1000)).isEqualTo(Verdict.TOO_FEW_SEGMENTS);
    assertThat(wrap(wide, tcp.frame(1000), 1000)).isEqualTo(Verdict.OK);

    tcp.ipv6 = true;
    tcp.protocol = 60;
    tcp.ipOptions = "0608" + "00".repeat(70);
    assertThat(wrap(send, tcp.frame(3000), 1000)).isEqualTo(Verdict.OK);
    assertThat(send.templateLength()).isEqualTo(136);
    tcp.tcpOptions = "01010101";
    assertThat(wrap(send, tcp.frame(3000), 1000)).isEqualTo(Verdict.HEADER_TOO_LONG);
    assertThat(wrap(wide, tcp.frame(3000), 1000)).isEqualTo(Verdict.OK);
    tcp.ipOptions = "06ff" + "00".repeat(2046);
    assertThat(wrap(send, tcp.frame(3000), 1000)).isEqualTo(Verdict.HEADER_TOO_LONG);
    assertThat(send.count(Verdict.HEADER_TOO_LONG)).isEqualTo(2);
    assertThatIllegalArgumentException().isThrownBy(() -> LargeSend.builder().minSegments(0));
  }

  @ParameterizedTest
  @CsvSource({
    "false, 12, 0806, NOT_IP",
    "false, 23, 11, NOT_TCP",
    "true, 20, 11, NOT_TCP",
    "false, 20, 2000, IP_FRAGMENT",
    "false, 20, 0001, IP_FRAGMENT",
    "true, 20, 2c, IP_FRAGMENT",
    "false, 14, 44, MALFORMED",
    "false, 14, 65, MALFORMED",
    "true, 14, 40, MALFORMED",
    "false, 46, 40, MALFORMED",
    "false, 16, 0013, MALFORMED",
    "true, 18, 0013, MALFORMED",
    "false, 16, ffff, TRUNCATED",
    "true, 18, ffff, TRUNCATED",
    "false, 47, 12, CONTROL_FLAGS",
    "false, 47, 14, CONTROL_FLAGS",
    "false, 47, 30, CONTROL_FLAGS"
  })
  void aBadFrameIsRefusedWithItsReason(boolean ipv6, int at, String bytes, Verdict verdict) {
    byte[] frame = frame(tcp -> tcp.ipv6 = ipv6);
    assertThat(wrap(send, frame, 1000)).isEqualTo(Verdict.OK);
    ByteBuffer.wrap(frame).put(at, Tcp.hex(bytes));
    assertThat(wrap(send, frame, 1000)).isEqualTo(verdict);
    assertThat(send.count(verdict)).isOne();
    assertThatIllegalStateException().isThrownBy(() -> new TcpSegmenter(Framing.IPOIB).wrap(send));
  }

  @ParameterizedTest
  @CsvSource({
    "false, 6, 07000000, MALFORMED",
    "false, 6, 01010107, MALFORMED",
    "false, 6, 07050000, MALFORMED",
    "true, 0, 0600 c204 00010000, UNSUPPORTED_OPTION",
    "true, 60, 0600 0109 00000000, MALFORMED",
    "true, 43, 0600 0301 00000000, UNSUPPORTED_OPTION",
    "true, 43, 0600 0401 00000000, MALFORMED",
    "true, 43, 0600 0300 00000000, OK"
  })
  void ipOptionsAreChecked(boolean ipv6, int protocol, String options, Verdict verdict) {
    var tcp = new Tcp();
    tcp.ipv6 = ipv6;
    tcp.protocol = protocol;
    tcp.ipOptions = options;
    assertThat(wrap(send, tcp.frame(3000), 1000)).isEqualTo(verdict);
  }

  @Test
  void everyPrefixOfAFrameIsTruncated() {
    byte[] frame = frame(tcp -> tcp.link += "88a8 0001 8100 0002");
    for (int length = 0; length < frame.length; length++) {
      assertThat(send.wrap(MemorySegment.ofArray(frame), 0, length, 1000))
          .isEqualTo(Verdict.TRUNCATED);
    }
  }

  @Test
  void anIpLengthOfZeroMeansTheRestOfTheFrame() {
    byte[] frame = new Tcp().frame(2030 - 54);
    assertThat(wrap(send, Arrays.copyOf(frame, 2034), 1000)).isEqualTo(Verdict.OK);
    assertThat(send.payloadLength()).isEqualTo(1976);
    ByteBuffer.wrap(frame).putShort(16, (short) 0);
    assertThat(wrap(send, frame, 1000)).isEqualTo(Verdict.OK);
    assertThat(send.templateLength() - 4 + send.payloadLength()).isEqualTo(2016);
  }

  @Test
  void aThirdPartyFrameWithNoIpLengthIsAccepted() throws IOException {
    try (Capture capture = Capture.open(Samples.thirdParty("lso-ipv4-total-length-zero"))) {
      assertThat(capture.next()).isTrue();
      Frame frame = capture.frame();
      assertThat(send.wrap(frame.buffer(), frame.offset(), frame.capturedLength(), 1460))
          .isEqualTo(Verdict.OK);
      assertThat(send.payloadLength()).isEqualTo(1976);
    }
  }

  @Test
  void lengthsBeyondTheIpFieldAreHandled() {
    var unlimited = LargeSend.builder().maxPayloadBytes(Integer.MAX_VALUE).build();
    byte[] frame = new Tcp().frame(200_000);
    assertThat(wrap(unlimited, frame, 1000)).isEqualTo(Verdict.MALFORMED);
    ByteBuffer.wrap(frame).putShort(16, (short) 0);
    for (int mss : new int[] {0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE, 65_496}) {
      assertThat(wrap(unlimited, frame, mss)).isEqualTo(Verdict.BAD_MSS);
    }
    assertThat(wrap(unlimited, frame, 65_495)).isEqualTo(Verdict.OK);
    assertThat(Tcp.cut(unlimited, new TcpSegmenter(Framing.ETHERNET)).getFirst())
        .isEqualTo(new Tcp().frame(Arrays.copyOf(Tcp.data(200_000), 65_495)));

    var huge = new BufferChain();
    while (huge.length() < Integer.MAX_VALUE) {
      huge.add(
          MemorySegment.ofArray(frame),
          0,
          Math.min(frame.length, Integer.MAX_VALUE - huge.length()));
    }
    assertThat(send.wrap(huge, 1000)).isEqualTo(Verdict.PAYLOAD_TOO_LONG);
    assertThat(unlimited.wrap(huge, 1000)).isEqualTo(Verdict.OK);
    var last = new TcpSegmenter(Framing.IPOIB).wrap(unlimited).moveTo(unlimited.segmentCount() - 1);
    assertThat(last.writeTo(MemorySegment.ofArray(new byte[1044]), 0)).isEqualTo(44 + 593);
  }

  private static byte[] frame(Consumer<Tcp> change) {
    var tcp = new Tcp();
    change.accept(tcp);
    return tcp.frame(3000);
  }
}
