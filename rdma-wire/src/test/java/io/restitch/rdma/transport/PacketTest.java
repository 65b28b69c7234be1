package io.restitch.rdma.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.transport.Packet.Checksum;
import io.restitch.rdma.transport.Packet.Result;
import io.restitch.testing.Samples;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacketTest {
  private static final String SEND = "c00012b7001c0000 0430ffff0000001180000001 41000000";
  private static final String IPV4 = "45020030000140004011b6b6c0000201c0000202" + SEND + "ca02318c";
  private static final String ADDRESSES =
      "20010db8000000000000000000000001 20010db8000000000000000000000002";
  private static final String IPV6 = "60000000001c1140" + ADDRESSES + SEND + "97068f2f";

  /** Each kind of envelope that a packet can have. */
  enum Path {
    LOCAL(Fabric.INFINIBAND, Host.ofLid(4), Host.ofLid(7)),
    ROUTED(Fabric.INFINIBAND, new Host(1, 2, 4), new Host(1, 3, 7)),
    ROCE_V1(Fabric.ROCE_V1, Wire.A, Wire.B),
    IP4(Fabric.ROCE_V2, Wire.A, Wire.B),
    IP6(Fabric.ROCE_V2, Host.ipv6(1, 2), Host.ipv6(1, 3));

    final Fabric fabric;

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    final Host from;

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    final Host to;

    Path(Fabric fabric, Host from, Host to) {
      this.fabric = fabric;
      this.from = from;
      this.to = to;
    }
  }

  private final Packet packet = new Packet();

  @Test
  void decodesAPacketAndIgnoresWhatTrailsIt() {
    assertThat(wrap(hex(IPV4 + "deadbeef"))).isEqualTo(Result.OK);

    assertThat(packet)
        .hasToString(
            "192.0.2.1 > 192.0.2.2 RC_SEND_ONLY length=1 | BTH opcode=0x4 padCount=3 pkey=0xffff destQp=17 ackRequest psn=1");
    assertThat(packet.icrc()).isEqualTo(Checksum.GOOD);
    assertThat(packet.vcrc()).isEqualTo(Checksum.UNKNOWN);
    assertThatIllegalStateException().isThrownBy(packet::reth);
    assertThatIllegalStateException().isThrownBy(packet::lrh);
  }

  @Test
  void theIcrcCoversThePadAndEverythingElseThatRoutersLeaveAlone() {
    assertThat(uncovered(IPV4)).containsExactly(1, 8, 10, 11, 26, 27, 32);
    assertThat(uncovered(IPV6)).containsExactly(0, 1, 2, 3, 7, 46, 47, 52);
  }

  @Test
  void theVcrcHasItsCheckValue() {
    assertThat(Vcrc.compute(MemorySegment.ofArray("123456789".getBytes(US_ASCII)), 0, 9))
        .isEqualTo(0x0A3D);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 55, NOT_RDMA",
    "0, 44, MALFORMED",
    "2, 0000, OK",
    "2, 0013, MALFORMED",
    "2, 002f, MALFORMED",
    "6, 2000, IP_FRAGMENT",
    "6, 0001, NOT_RDMA",
    "9, 06, NOT_RDMA",
    "20, 0045, OK",
    "20, 12b70045, NOT_RDMA",
    "24, 0017, MALFORMED",
    "24, ffff, MALFORMED",
    "24, 0018, MALFORMED",
    "28, 0a, MALFORMED",
    "28, e0, OK",
    "29, 31, MALFORMED"
  })
  void namesWhatIsWrong(int at, String patch, Result expected) {
    byte[] bytes = hex(IPV4);
    System.arraycopy(hex(patch), 0, bytes, at, patch.length() / 2);

    assertThat(wrap(bytes)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "46020034000140004011b6b6c0000201c0000202 01010100, OK",
    "6000000000240040" + ADDRESSES + "1100010400000000, OK",
    "6000000000242c40" + ADDRESSES + "1100000000000007, OK",
    "6000000000242c40" + ADDRESSES + "1100000100000007, IP_FRAGMENT",
    "6000000000242c40" + ADDRESSES + "1100010000000007, NOT_RDMA",
    "6000000000243c40" + ADDRESSES + "11ff010400000000, MALFORMED"
  })
  void walksOptionsAndExtensionHeaders(String headers, Result expected) {
    assertThat(wrap(hex(headers + SEND + "00000000"))).isEqualTo(expected);
    if (expected == Result.OK) {
      assertThat(packet.buffer().get(ValueLayout.JAVA_BYTE, packet.payloadOffset()))
          .isEqualTo((byte) 'A');
    }
  }

  @Test
  void aCutIsInTheHeadersOrLeavesTheLengthKnown() {
    byte[] bytes = hex(IPV6);
    for (int captured = 0; captured < bytes.length; captured++) {
      Result result =
          packet.wrapIp(
              MemorySegment.ofArray(bytes).asSlice(0, captured), 0, captured, bytes.length, 1, 0);
      assertThat(result).isEqualTo(captured < 60 ? Result.CUT_IN_HEADERS : Result.OK);
      if (result == Result.OK) {
        assertThat(packet.payloadWireLength()).isOne();
        assertThat(packet.payloadLength()).isEqualTo(captured == 60 ? 0 : 1);
        assertThat(packet.icrc()).isEqualTo(Checksum.UNKNOWN);
      }
    }
  }

  @Test
  void theIcrcIsTheSameInAnyKindOfMemory() {
    MemorySegment bytes = MemorySegment.ofArray(Wire.send(0, 1000).getFirst());
    int length = (int) bytes.byteSize();
    try (Arena arena = Arena.ofConfined()) {
      for (MemorySegment memory :
          List.of(
              arena.allocate(4096),
              MemorySegment.ofArray(new long[512]),
              MemorySegment.ofArray(new byte[4096]).asSlice(7))) {
        for (long offset : new long[] {2001, 3, 1500}) {
          MemorySegment.copy(bytes, 0, memory, offset, length);
          for (MemorySegment view : List.of(memory.asReadOnly(), memory)) {
            for (int repeat = 0; repeat < 3; repeat++) {
              packet.wrapIp(view, offset, length, length, 1, 0);
              assertThat(packet.icrc()).isEqualTo(Checksum.GOOD);
            }
          }
        }
      }
    }
  }

  @Test
  void theWriterMakesTheKnownIpv6Packet() {
    var packets = new ArrayList<byte[]>();
    long prefix = 0x20010db8_00000000L;
    new PacketWriter(Fabric.ROCE_V2, Host.ipv6(prefix, 1), Host.ipv6(prefix, 2), Wire.into(packets))
        .ethernet(0x020000000001L, 0x020000000002L)
        .destQp(17)
        .psn(1)
        .send(MemorySegment.ofArray(hex("41")), 0, 1);

    assertThat(packets).containsExactly(hex("020000000002 020000000001 86dd" + IPV6));
  }

  @Test
  void theWriterRefusesWhatAServiceCannotDoBeforeItWritesAnything() {
    assertThat(
            Wire.sentBy(
                Wire.A,
                2,
                writer -> {
                  assertThatIllegalArgumentException().isThrownBy(() -> writer.mtu(1500));
                  assertThatIllegalArgumentException()
                      .isThrownBy(() -> writer.datagram(0, 0).send(Wire.bytes(1025), 0, 1025));
                  assertThatIllegalArgumentException()
                      .isThrownBy(() -> writer.service(Service.UC).readRequest(0, 0, 1));
                  assertThatIllegalArgumentException()
                      .isThrownBy(() -> writer.invalidate(1).send(Wire.bytes(2000), 0, 2000));
                  assertThat(writer.psn()).isZero();
                }))
        .isEmpty();
  }

  @Property(seed = "1", tries = 200)
  void whatTheWriterCutsTheTrackerJoinsOnEveryFabric(
      @ForAll Path path,
      @ForAll @IntRange(max = 9000) int length,
      @ForAll @IntRange(max = 4) int mtuCode,
      @ForAll boolean xrc) {
    var seen = new Recorder();
    PacketSink sink =
        PacketSink.parsing(
            path.fabric,
            written -> {
              assertThat(written.icrc()).isEqualTo(Checksum.GOOD);
              assertThat(written.vcrc())
                  .isEqualTo(path.fabric == Fabric.INFINIBAND ? Checksum.GOOD : Checksum.UNKNOWN);
              assertThat(List.of(written.source(), written.destination()))
                  .containsExactly(path.from, path.to);
              seen.tracker.onPacket(written);
            });
    var writer =
        new PacketWriter(path.fabric, path.from, path.to, sink)
            .mtu(256 << mtuCode)
            .psn(-2)
            .service(xrc ? Service.XRC : Service.RC);
    MemorySegment data = Wire.bytes(length);

    writer.immediate(1).send(data, 0, length);
    writer.compareSwap(1, 2, 3, 4);
    writer.immediate(2).write(3, 4, data, 0, length);
    writer.readResponse(0, data, 0, length);

    byte[] bytes = data.toArray(ValueLayout.JAVA_BYTE);
    assertThat(seen.finish().rows)
        .containsExactly(
            Samples.row("send", bytes), Samples.row("write", bytes), Samples.row("read", bytes));
    assertThat(seen.incomplete).isEmpty();
  }

  /** Returns the bytes whose low bit can change while the ICRC stays right. */
  private List<Integer> uncovered(String packetHex) {
    return IntStream.range(0, hex(packetHex).length)
        .filter(
            index -> {
              byte[] bytes = hex(packetHex);
              bytes[index] ^= 1;
              return wrap(bytes) == Result.OK && packet.icrc() == Checksum.GOOD;
            })
        .boxed()
        .toList();
  }

  private Result wrap(byte[] bytes) {
    return packet.wrapIp(MemorySegment.ofArray(bytes), 0, bytes.length, bytes.length, 1, 0);
  }

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }
}
