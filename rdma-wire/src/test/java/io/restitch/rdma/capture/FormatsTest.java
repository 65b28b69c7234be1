package io.restitch.rdma.capture;

import static io.restitch.rdma.capture.Fixtures.block;
import static io.restitch.rdma.capture.Fixtures.enhancedPacket;
import static io.restitch.rdma.capture.Fixtures.ethernetInterface;
import static io.restitch.rdma.capture.Fixtures.hex;
import static io.restitch.rdma.capture.Fixtures.join;
import static io.restitch.rdma.capture.Fixtures.read;
import static io.restitch.rdma.capture.Fixtures.resource;
import static io.restitch.rdma.capture.Fixtures.row;
import static io.restitch.rdma.capture.Fixtures.section;
import static io.restitch.rdma.capture.Fixtures.trickle;
import static io.restitch.rdma.capture.Fixtures.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.rdma.capture.Fixtures.Reading;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatsTest {
  private static final byte[] FRAME = hex("0102030405");

  @ParameterizedTest
  @CsvSource({"a1b2c3d4, 4294967295000007000", "a1b23c4d, 4294967295000000007"})
  void bigEndianPcapIsReadWithUnsignedSeconds(String magic, long timeNs) {
    String header = magic + "0002 0004 00000000 00000000 0000ffff 44000001";
    Reading reading = read(hex(header + "ffffffff 00000007 00000005 00000009 0102030405"));
    assertThat(reading).isEqualTo(new Reading(List.of(row(timeNs, 9, FRAME)), ""));
  }

  @ParameterizedTest
  @CsvSource({
    "'', 1500000, 1500000000",
    "0009 0001 09000000, 15, 15",
    "0009 0001 00000000, 15, 15000000000",
    "0009 0001 0c000000, 15999, 15",
    "0009 0001 7f000000, -1, 0",
    "0009 0001 8a000000, 1536, 1500000000",
    "0009 0001 80000000, 3, 3000000000",
    "0009 0001 a0000000, -9223372034707292160, 2147483648500000000",
    "0009 0001 c0000000, -9223372036854775808, 500000000",
    "0002 0003 65746800 000e 0008 0000000000000064 0000 0000, 1, 100000001000"
  })
  void anInterfaceSetsItsOwnClock(String options, long ticks, long timeNs) {
    byte[] file = join(section(), ethernetInterface(options), enhancedPacket(0, ticks, FRAME, 5));
    assertThat(read(file)).isEqualTo(new Reading(List.of(row(timeNs, 5, FRAME)), ""));
  }

  @Test
  void everyKindOfPacketBlockIsReadAndOtherBlocksAreSkipped() {
    byte[] file =
        join(
            section(),
            block(1, hex("0001 0000 00000003")),
            block(2, hex("0000 0007 00000000 00000002 00000005 00000006 0102030405")),
            block(0xBAD, new byte[600_000]),
            block(3, hex("00000005 010203")));
    assertThat(read(file))
        .isEqualTo(new Reading(List.of(row(2000, 6, FRAME), row(2000, 5, hex("010203"))), ""));
  }

  @Test
  void sectionsHaveTheirOwnByteOrderAndInterfaces() throws IOException {
    byte[] wifi =
        join(section(), block(1, hex("0069 0000 00000000")), enhancedPacket(0, 0, FRAME, 5));
    var seen = new ArrayList<String>();
    try (var capture = Capture.open(trickle(join(wifi, resource("sections.pcapng"), wifi), 50))) {
      capture.forEachFrame(
          f -> seen.add(f.interfaceId() + " " + f.linkType() + " " + f.linkTypeCode()));
      assertThat(capture.frame()).hasToString("frame 18 OTHER captured=5 wire=5 unknown");
    }
    assertThat(seen.stream().distinct())
        .containsExactly("0 OTHER 105", "0 ETHERNET 1", "1 SLL2 276");
    assertThat(read(join(wifi, section(), enhancedPacket(0, 0, FRAME, 5))).fault())
        .isEqualTo(
            "The capture is damaged at byte 116, after frame 1: a frame names interface 0, which its section has not described.");
  }

  @Test
  void aFrameLongerThanTheBufferIsWhole() {
    byte[] frame = new byte[3_000_001];
    new SplittableRandom(1).nextBytes(frame);
    byte[] small = enhancedPacket(0, 0, FRAME, 5);
    Reading reading =
        read(join(section(), ethernetInterface(""), small, enhancedPacket(0, 0, frame, 0), small));
    assertThat(
            reading
                .frames()
                .equals(List.of(row(0, 5, FRAME), row(0, frame.length, frame), row(0, 5, FRAME))))
        .isTrue();
  }

  @Property(seed = "1", tries = 60)
  void whatIsWrittenIsReadHoweverItArrives(
      @ForAll @Size(max = 12) List<@IntRange(max = PcapWriter.MAX_FRAME_BYTES) Integer> lengths,
      @ForAll @IntRange(min = 1, max = 300_000) int step,
      @ForAll boolean asPcapng,
      @ForAll long seed)
      throws IOException {
    var random = new SplittableRandom(seed);
    var expected = new ArrayList<String>();
    var pcap = new ByteArrayOutputStream();
    var pcapng = new ByteArrayOutputStream();
    pcapng.writeBytes(join(section(), ethernetInterface("0009 0001 09000000")));
    try (var writer = PcapWriter.create(pcap, LinkType.ETHERNET)) {
      for (int length : lengths) {
        byte[] frame = new byte[length];
        random.nextBytes(frame);
        long timeNs = random.nextLong(4_294_967_296_000_000_000L);
        int wire = length + 1 + random.nextInt(9);
        writer.write(timeNs, MemorySegment.ofArray(frame), 0, length, wire);
        pcapng.writeBytes(enhancedPacket(0, timeNs, frame, wire));
        expected.add(row(timeNs, wire, frame));
      }
    }
    Reading reading = read(trickle((asPcapng ? pcapng : pcap).toByteArray(), step));
    assertThat(reading).isEqualTo(new Reading(expected, ""));
  }

  @Test
  void theWriterGivesEditcapsBytes() throws IOException {
    byte[] file = resource("nanoseconds.pcap");
    var out = new ByteArrayOutputStream();
    try (var capture = Capture.open(trickle(file, 99));
        var writer = PcapWriter.create(out, LinkType.ETHERNET)) {
      Frame frame = capture.frame();
      while (capture.next()) {
        writer.write(
            frame.timeNs(),
            frame.buffer(),
            frame.offset(),
            frame.capturedLength(),
            frame.wireLength());
      }
    }
    assertThat(out.toByteArray()).isEqualTo(with(file, 16, PcapWriter.MAX_FRAME_BYTES));
  }

  @Test
  void aRefusedWriteLeavesTheFileWhole() throws IOException {
    var out = new ByteArrayOutputStream();
    var frame = MemorySegment.ofArray(FRAME);
    var writer = PcapWriter.create(out, LinkType.RAW_IP);
    assertThatIllegalArgumentException().isThrownBy(() -> writer.write(-1, frame, 0, 5));
    assertThatIllegalArgumentException().isThrownBy(() -> writer.write(0, frame, 0, 5, 4));
    assertThatThrownBy(() -> writer.write(0, frame, 1, 5))
        .isInstanceOf(IndexOutOfBoundsException.class);
    writer.close();
    assertThatThrownBy(() -> writer.write(0, frame, 0, 5))
        .isInstanceOf(IllegalStateException.class);
    assertThat(read(out.toByteArray())).isEqualTo(new Reading(List.of(), ""));
    assertThatIllegalArgumentException().isThrownBy(() -> PcapWriter.create(out, LinkType.OTHER));
  }
}
