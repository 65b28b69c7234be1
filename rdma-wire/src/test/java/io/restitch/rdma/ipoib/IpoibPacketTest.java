package io.restitch.rdma.ipoib;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.restitch.rdma.capture.Capture;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class IpoibPacketTest {
  private static final String ADDRESS = "80000404 fe80000000000000 0200000000000001";
  static final String ARP =
      "0806 0000 0020 0800 1404 0001"
          + ADDRESS
          + "c0000201 00ffffff ff12401bffff0000 00000000ffffffff c0000202";
  static final String SOLICITATION =
      "86dd 0000 60000000 0038 3aff 20010db8000000000000000000000001 ff0200000000000000000001ff000002"
          + "8700 0000 00000000 20010db8000000000000000000000002 0e01 000000000000 0103 0000"
          + ADDRESS;

  private final IpoibPacket packet = new IpoibPacket();

  @Test
  void theHeaderAndAddressAreWrittenAndRead() {
    MemorySegment bytes = MemorySegment.ofArray(new byte[24]).fill((byte) -1);
    long next = new IpoibHeader.Writer().etherType(IpoibHeader.RARP).writeTo(bytes, 0);
    var writer = new LinkAddress.Writer().connected(true, false).qpn(0x404);
    assertThat(writer.gid(0xFE80L << 48, 0x0200_0000_0000_0001L).writeTo(bytes, next))
        .isEqualTo(24);
    assertThat(Tcp.bytes(bytes, 0, 24)).isEqualTo(Tcp.hex("8035 0000" + ADDRESS));

    var header = new IpoibHeader();
    var address = new LinkAddress();
    assertThat(header.wrap(bytes, 0, 3) || address.wrap(bytes, 4, 19)).isFalse();
    assertThat(header.wrap(bytes, 0, 4) && address.wrap(bytes, 4, 20)).isTrue();
    assertThat(header + " " + address).isEqualTo("IPoIB RARP [fe80::200:0:0:1 qp=1028 RC]");
    assertThatIllegalArgumentException().isThrownBy(() -> writer.qpn(1 << 24));
  }

  @Test
  void unknownTypesArePrintedAndUnknownFlagsIgnored() {
    var bytes = MemorySegment.ofArray(Tcp.hex("0abc 0001 7f000001" + "00".repeat(16)));
    var header = new IpoibHeader();
    var address = new LinkAddress();
    assertThat(header.wrap(bytes, 0, 4) && address.wrap(bytes, 4, 20)).isTrue();
    assertThat(header + " " + address).isEqualTo("IPoIB type=0x0abc [:: qp=1 UC]");
  }

  @Test
  void linkAddressesAreFoundInAddressResolution() {
    assertThat(describe(Tcp.hex(ARP)))
        .isEqualTo(
            "IPoIB ARP request 192.0.2.1 > 192.0.2.2 sender=[fe80::200:0:0:1 qp=1028 RC]"
                + " target=[ff12:401b:ffff::ffff:ffff qp=16777215]");
    assertThat(describe(Tcp.hex(SOLICITATION)))
        .isEqualTo(
            "IPoIB IPv6 2001:db8::1 > ff02::1:ff00:2 protocol=58 sender=[fe80::200:0:0:1 qp=1028 RC]");
    assertThat(packet.target()).isNull();
    assertThat(describe(Tcp.asIpoib(new Tcp().frame(1))))
        .isEqualTo("IPoIB IPv4 192.0.2.1 > 192.0.2.2 protocol=6");
    assertThat(packet.sender()).isNull();
  }

  @Test
  void ordinaryDataIsNotIpoib() throws IOException {
    for (int at : new int[] {0, 3, 4, 14}) {
      byte[] bytes = Tcp.asIpoib(new Tcp().frame(1));
      bytes[at] ^= 0x10;
      assertThat(describe(bytes)).isEmpty();
    }
    for (String name : List.of("ud", "rc-mixed-lossy", "nfs3", "ucx-ud-1.22")) {
      assertThat(inPackets(Samples.recorded(name))).isEmpty();
    }
  }

  /** The counts and addresses are tshark's. */
  @Test
  void thirdPartyCapturesAreRecognised() throws IOException {
    List<String> inSends = inPackets(Samples.thirdParty("ib-native-erf"));
    assertThat(inSends).hasSize(17);
    assertThat(inSends).filteredOn(line -> line.contains("qp=")).hasSize(4);
    var lines = new ArrayList<String>();
    try (Capture capture = Capture.open(Samples.thirdParty("ipoib-linktype242"))) {
      capture.forEachFrame(frame -> lines.add(packet.wrap(frame) ? packet.toString() : ""));
    }
    assertThat(lines).hasSize(30).allMatch(line -> line.startsWith("IPoIB "));
    assertThat(lines.get(5)).contains("ARP request", "sender=", "to=[fe80::", "qp=1360 RC");
  }

  @Test
  void mutatedAndCutInputHurtsNoParser() throws IOException {
    mutate(IpoibPacketFuzz.seeds(), IpoibPacketFuzz::fuzzerTestOneInput);
    mutate(LargeSendFuzz.seeds(), LargeSendFuzz::fuzzerTestOneInput);
    mutate(CoalescerFuzz.seeds(), CoalescerFuzz::fuzzerTestOneInput);
  }

  private static void mutate(List<byte[]> seeds, Consumer<byte[]> target) {
    var random = new SplittableRandom(1);
    for (byte[] seed : seeds) {
      for (int round = 0; round < 200; round++) {
        byte[] input =
            Arrays.copyOf(seed, round % 4 == 3 ? 1 + random.nextInt(seed.length) : seed.length);
        for (int i = 0; i < round % 5; i++) {
          input[random.nextInt(Math.min(input.length, 300))] ^= (byte) (1 << random.nextInt(8));
        }
        target.accept(input);
      }
    }
  }

  private String describe(byte[] bytes) {
    return packet.wrap(MemorySegment.ofArray(bytes), 0, bytes.length) ? packet.toString() : "";
  }

  private List<String> inPackets(Path file) throws IOException {
    var lines = new ArrayList<String>();
    try (Capture capture = Capture.open(file)) {
      capture.forEachPacket(
          rdma -> {
            if (packet.wrap(rdma.buffer(), rdma.payloadOffset(), rdma.payloadLength())) {
              lines.add(packet.toString());
            }
          });
    }
    return lines;
  }
}
