package io.restitch.rdma.capture;

import static io.restitch.rdma.capture.Fixtures.hex;
import static io.restitch.rdma.capture.Fixtures.pcap;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.transport.Packet;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** tshark finds the same RoCEv2 packet behind each wrapper but ERSPAN III of IP, unknown to it. */
class LinkLayersTest {
  static final String ROCE =
      "45020030000140004011b6b6c0000201c0000202 c00012b7001c0000 0430ffff0000001180000001 41000000 ca02318c";

  private static final String MACS = "020000000001 020000000002 ";
  private static final String INNER = MACS + "0800" + ROCE;
  private static final String ERSPAN_II = "1000 88be 00000001 10010001 00000000";

  record Wrapped(String name, LinkType link, String frame) {
    @Override
    public String toString() {
      return name;
    }
  }

  static List<Wrapped> wrapped() {
    return List.of(
        ethernet("plain", INNER),
        ethernet("VLAN", MACS + "8100 6003 0800" + ROCE),
        ethernet("QinQ", MACS + "88a8 0005 8100 6003 0800" + ROCE),
        ethernet("old QinQ", MACS + "9100 0005 8100 6003 0800" + ROCE),
        ethernet("ERSPAN I", gre("0000 88be" + INNER)),
        ethernet("ERSPAN II", gre(ERSPAN_II + INNER)),
        ethernet("ERSPAN II of VLAN", gre(ERSPAN_II + MACS + "8100 6003 0800" + ROCE)),
        ethernet("ERSPAN II twice", gre(ERSPAN_II + gre(ERSPAN_II + INNER))),
        ethernet("ERSPAN III", gre("1000 22eb 00000001 20010001 00000000 00000000" + INNER)),
        ethernet(
            "ERSPAN III, platform header",
            gre("0000 22eb 20010001 00000000 00000001 0c00000000000000" + INNER)),
        ethernet("ERSPAN III of IP", gre("0000 22eb 20010001 00000000 00000800" + ROCE)),
        ethernet("bridged GRE with a key", gre("2000 6558 00000009" + INNER)),
        ethernet(
            "ERSPAN II over IPv6",
            MACS
                + "86dd 60000000 004e 2f40"
                + "20010db8000000000000000000000001".repeat(2)
                + ERSPAN_II
                + INNER),
        new Wrapped("SLL", LinkType.SLL, "0000 0001 0006 0200000000010000 0800" + ROCE),
        new Wrapped(
            "SLL of VLAN", LinkType.SLL, "0000 0001 0006 0200000000010000 8100 0003 0800" + ROCE),
        new Wrapped("SLL2", LinkType.SLL2, "0800 0000 00000002 0001 00 06 0200000000010000" + ROCE),
        new Wrapped("raw", LinkType.RAW_IP, ROCE),
        new Wrapped("IPoIB", LinkType.IPOIB, "00".repeat(40) + "0800 0000" + ROCE),
        new Wrapped(
            "ERF Ethernet", LinkType.ERF, "0000000000000000 02 04 0050 0000 003e 0000" + INNER),
        new Wrapped(
            "ERF IPv4, extensions",
            LinkType.ERF,
            "0000000000000000 96 04 0050 0000 0030 9100000000000000 1100000000000000" + ROCE));
  }

  @ParameterizedTest
  @MethodSource("wrapped")
  void thePacketIsFoundHoweverTheFrameIsCut(Wrapped wrapped) throws IOException {
    byte[] bytes = hex(wrapped.frame);
    int start = bytes.length - hex(ROCE).length;
    for (int captured = 0; captured <= bytes.length; captured++) {
      Frame frame = frame(wrapped.link, bytes, captured);
      var packet = new Packet();
      boolean whole = captured >= start + 40;
      assertThat(frame.decode(packet))
          .isEqualTo(whole ? Packet.Result.OK : Packet.Result.CUT_IN_HEADERS);
      if (whole) {
        assertThat(frame.networkOffset() - frame.offset()).isEqualTo(start);
        assertThat(frame.networkCapturedLength()).isEqualTo(captured - start);
        assertThat(frame.networkWireLength()).isEqualTo(48);
        assertThat(packet.icrc())
            .isEqualTo(captured == bytes.length ? Packet.Checksum.GOOD : Packet.Checksum.UNKNOWN);
      }
    }
  }

  @Test
  void aPacketThatTheMirrorCutIsCutAndNotMalformed() throws IOException {
    String cut = INNER.substring(0, INNER.length() - " ca02318c".length());
    Frame frame = frame(LinkType.ETHERNET, gre(ERSPAN_II + cut) + "deadbeef");
    var packet = new Packet();
    assertThat(frame.decode(packet)).isEqualTo(Packet.Result.OK);
    assertThat(frame.networkCapturedLength()).isEqualTo(44);
    assertThat(packet.icrc()).isEqualTo(Packet.Checksum.UNKNOWN);
  }

  @Test
  void nativeInfinibandLosesItsErfPadding() throws IOException {
    Frame erf = frame(LinkType.ERF, "0000000000000000 15 04 0018 0000 0003 010203 0000000000");
    assertThat(erf.etherType()).isEqualTo(Frame.INFINIBAND);
    assertThat(
            erf.buffer()
                .asSlice(erf.networkOffset(), erf.networkCapturedLength())
                .toArray(JAVA_BYTE))
        .containsExactly(1, 2, 3);
    assertThat(frame(LinkType.INFINIBAND, "010203").etherType()).isEqualTo(Frame.INFINIBAND);
  }

  @Test
  void otherTrafficIsLeftAsItIs() throws IOException {
    assertThat(frame(LinkType.ETHERNET, gre("0000 0800" + ROCE)).networkWireLength()).isEqualTo(72);
    assertThat(frame(LinkType.ETHERNET, MACS + "8808 0101").etherType()).isEqualTo(0x8808);
    assertThat(frame(LinkType.ETHERNET, MACS + "0026 4242").etherType()).isEqualTo(Frame.UNKNOWN);
    assertThat(frame(LinkType.RAW_IP, "1234").etherType()).isEqualTo(Frame.UNKNOWN);
    assertThat(frame(LinkType.ERF, "0000000000000000 19 04 0018 0000 0001 00").etherType())
        .isEqualTo(Frame.UNKNOWN);
    assertThat(frame(LinkType.ETHERNET, MACS + "8100 0001".repeat(60_000)).etherType())
        .isEqualTo(Frame.TRUNCATED);
  }

  @Test
  void ipoibInterfacesAreKnownInCookedCaptures() throws IOException {
    assertThat(frame(LinkType.SLL, "0000 0020 0014 0000000000000000 0800").isIpoib()).isTrue();
    assertThat(frame(LinkType.SLL2, "0800 0000 00000002 0020 00 14 0000000000000000").isIpoib())
        .isTrue();
    assertThat(frame(LinkType.SLL, "0000 0001 0006 0000000000000000 0800").isIpoib()).isFalse();
  }

  private static Wrapped ethernet(String name, String frame) {
    return new Wrapped(name, LinkType.ETHERNET, frame);
  }

  private static String gre(String body) {
    return MACS
        + "0800 4500 %04x 0000 4000 402f 0000 c6336401 c6336402".formatted(20 + hex(body).length)
        + body;
  }

  private static Frame frame(LinkType link, String bytes) throws IOException {
    return frame(link, hex(bytes), hex(bytes).length);
  }

  private static Frame frame(LinkType link, byte[] bytes, int captured) throws IOException {
    try (var capture = Capture.open(new ByteArrayInputStream(pcap(link, bytes, captured)))) {
      assertThat(capture.next()).isTrue();
      return capture.frame();
    }
  }
}
