package io.restitch.rdma.ud;

import static io.restitch.rdma.ud.Packets.hex;
import static io.restitch.rdma.ud.Packets.segment;
import static io.restitch.rdma.ud.Packets.trace;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.link.Address;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class HeadersTest {
  private static final String CREQ_2015 =
      "ffffff20 0100 0000 01aaaaaa aaaa 0700 48000000"
          + "aa".repeat(16)
          + "02000000 aaaaaaaa 03000000";

  @Test
  void writesAndReadsAnActiveMessage() {
    byte[] packet = new byte[8];
    Arrays.fill(packet, (byte) -1);
    new NethWriter().wrap(segment(packet), 0).activeMessage(5, 3, Neth.ACK_REQ).psn(1).ackPsn(0);

    assertThat(packet).isEqualTo(hex("05 00 00 1B 01 00 00 00"));
    assertThat(trace(packet)).isEqualTo("dst 5 psn 1 apsn 0 r- am 3 len 0");
  }

  @Test
  void noMessageIdIsTakenForANackPutOrControlFlag() {
    var neth = new Neth();
    var packet = segment(new byte[8]);
    for (int amId = 0; amId <= Neth.MAX_AM_ID; amId++) {
      new NethWriter().wrap(packet, 0).activeMessage(0xFFFFFE, amId, Neth.NACK).psn(-1).ackPsn(-2);

      assertThat(neth.wrap(packet, 0, 8)).isTrue();
      assertThat(neth.kind()).isEqualTo(Neth.Kind.ACTIVE_MESSAGE);
      assertThat(neth.amId()).isEqualTo(amId);
      assertThat(neth.nack()).isFalse();
      assertThat(neth).hasToString("dst 16777214 psn 65535 apsn 65534 --");
    }
  }

  @Test
  void tracesEveryKind() {
    assertThat(trace(hex("05000000 0300 0200"))).isEqualTo("dst 5 psn 3 apsn 2 -- ACK");
    assertThat(trace(hex("0500000e 0300 0200"))).isEqualTo("dst 5 psn 3 apsn 2 re NACK");
    assertThat(trace(hex("05000010 0300 0200 00100000000000ff 0102")))
        .isEqualTo("dst 5 psn 3 apsn 2 -- PUT: 0xff00000000001000 len 2");
    assertThat(trace(Packets.creq(4, -1)))
        .isEqualTo(
            "dst 16777215 psn 1 apsn 0 -- CREQ from peer:77 qpn 0x1 lid 9 epid 4 cid 4294967295"
                + " path 0");
    assertThat(trace(Packets.crep(4, 6, 2)))
        .isEqualTo("dst 4 psn 2 apsn 1 r- CREP from peer:78 src_ep_id 6");
  }

  @Test
  void tracesWhatIsWrongOrCut() {
    assertThat(trace(hex("050000"))).isEqualTo("malformed packet len 3");
    assertThat(trace(hex("05000010 0300 0200 00"))).endsWith("malformed PUT len 1");
    assertThat(trace(hex("05000020 0300 0200 01"))).endsWith("malformed CTL len 1");
    assertThat(trace(hex("05000000 0300 0200 01"))).endsWith("ACK with 1 stray bytes");
    var cut = segment(Arrays.copyOf(Packets.creq(4, 0), 20));
    assertThat(new UdTrace().appendTo(new StringBuilder(), cut, 0, 20, 52))
        .endsWith("cut CTL len 44");
  }

  @Test
  void rawBytesAbove127AreNotWidened() {
    var line = new StringBuilder();
    new UdTrace().rawNeth(true).appendTo(line, segment(hex("80ff00 81 8080 ffff 77")), 0, 9);

    assertThat(line).endsWith("am 16 len 1 NETH 80 ff 00 81 80 80 ff ff");
  }

  @Test
  void aHostNameStaysTextAndInsideItsField() {
    byte[] crep = Packets.crep(4, 6, 1);
    System.arraycopy(hex("1b5b0a205c80" + "61".repeat(10)), 0, crep, 28, 16);

    assertThat(trace(crep)).contains("from \\x1b[\\x0a\\x20\\x5c\\x80aaaaaaaaaa:78 ");
    new ControlHeaderWriter().wrap(segment(crep), 8).reply(6).sender("a".repeat(40), 1);
    assertThat(trace(crep)).contains("from " + "a".repeat(15) + ":1 ");
  }

  @Test
  void readsThe2015Layout() {
    assertThat(trace(hex(CREQ_2015 + "aaaaaaaa")))
        .endsWith("CREQ (2015) qpn 0x48 lid 7 epid 2 cid 3");
    assertThat(trace(hex("02000022 0100 0100 02aaaaaa 09000000" + "aa".repeat(36))))
        .endsWith("CREP (2015) src_ep_id 9");
  }

  @Test
  void aRequestThatFitsBothLayoutsIsReadAsTold() {
    byte[] packet = hex(CREQ_2015 + "02070004");
    var line = new UdTrace().assume2015(true).appendTo(new StringBuilder(), segment(packet), 0, 52);

    assertThat(line).endsWith("CREQ (2015) qpn 0x48 lid 7 epid 2 cid 3");
    assertThat(trace(packet)).contains("CREQ from", "lid 7 mtu 2048");
  }

  @Test
  void packsEachFormOfDeviceAddress() {
    var lid = new Address().lid(0x107);
    long id = 0x0102030405060708L;
    assertPacks(lid, 4096, "00 0701");
    assertPacks(lid.gid(0xFE80L << 48, id), 2048, "42 0701 0102030405060708 04");
    assertPacks(lid.gid(0xFEC0L << 48 | 0x0A0B, id), 4096, "50 0701 0102030405060708 0a0b");
    assertPacks(lid.gid(0x20L << 56, id), 9000, "60 0701 0102030405060708 2000000000000000");
    assertPacks(
        new Address().gid(0, 0xFFFFC0000202L), 1024, "4a 00000000000000000000ffffc0000202 03");
    assertPacks(new Address().gid(0x20L << 56, 1), 4096, "58 2000000000000000 0000000000000001");
  }

  @Property(seed = "1", tries = 500)
  void anyDeviceAddressIsWrittenBackAsRead(@ForAll @Size(25) byte[] bytes) {
    if ((bytes[0] & 0x38) == 0x30) {
      bytes[0] ^= 0x10; // Two subnet fields would describe the same bits.
    }
    DeviceAddress address = DeviceAddress.read(segment(bytes), 0, bytes.length);
    byte[] written = new byte[address.length()];

    assertThat(address.write(segment(written), 0)).isEqualTo(written.length);
    assertThat(bytes).startsWith(written);
    assertThat(DeviceAddress.read(segment(bytes), 0, written.length - 1)).isNull();
  }

  @Property(seed = "2", tries = 2000)
  void anyBytesGiveOnePrintableLine(@ForAll @Size(max = 80) byte[] input) {
    UdTraceFuzz.fuzzerTestOneInput(input);
  }

  private static void assertPacks(Address port, int mtu, String expected) {
    DeviceAddress address = DeviceAddress.of(port, mtu);
    byte[] written = new byte[address.length()];
    address.write(segment(written), 0);

    assertThat(written).isEqualTo(hex(expected));
    assertThat(DeviceAddress.read(segment(written), 0, written.length)).isEqualTo(address);
    assertThat(address.toAddress(7))
        .hasToString(new Address().set(port).qp(7).qkey(Neth.QKEY).toString());
  }
}
