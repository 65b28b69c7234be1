package io.restitch.rdma.capture;

import static io.restitch.rdma.capture.Fixtures.block;
import static io.restitch.rdma.capture.Fixtures.enhancedPacket;
import static io.restitch.rdma.capture.Fixtures.ethernetInterface;
import static io.restitch.rdma.capture.Fixtures.gzip;
import static io.restitch.rdma.capture.Fixtures.hex;
import static io.restitch.rdma.capture.Fixtures.join;
import static io.restitch.rdma.capture.Fixtures.read;
import static io.restitch.rdma.capture.Fixtures.resource;
import static io.restitch.rdma.capture.Fixtures.section;
import static io.restitch.rdma.capture.Fixtures.trickle;
import static io.restitch.rdma.capture.Fixtures.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.rdma.capture.Fixtures.Reading;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DamageTest {
  /** The places where a cut leaves a valid file: after the header, a record or a block. */
  @ParameterizedTest
  @CsvSource({"cut.pcap, 7", "sections.pcapng, 21"})
  void everyTruncationDeliversTheWholeFramesBeforeIt(String name, int cleanCuts)
      throws IOException {
    byte[] file = resource(name);
    List<String> all = read(file).frames();
    var ends = new ArrayList<Long>();
    try (Capture capture = Capture.open(new ByteArrayInputStream(file))) {
      capture.forEachFrame(_ -> ends.add(capture.bytesRead()));
    }
    int clean = 0;
    int lastClean = 0;
    for (int length = 4; length <= file.length; length++) {
      Reading reading = read(Arrays.copyOf(file, length));
      int cut = length;
      assertThat(reading.frames())
          .isEqualTo(all.subList(0, (int) ends.stream().filter(end -> end <= cut).count()));
      if (reading.fault().isEmpty()) {
        clean++;
        lastClean = length;
      } else {
        assertThat(reading.fault())
            .startsWith("The capture is cut short at byte " + lastClean + ", ");
      }
    }
    assertThat(clean).isEqualTo(cleanCuts);
  }

  @Test
  void theFaultNamesItsPlaceAndStays() throws IOException {
    try (Capture capture = Capture.open(trickle(Arrays.copyOf(resource("cut.pcap"), 160), 9))) {
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThatThrownBy(() -> capture.forEachFrame(_ -> {}))
            .isInstanceOfSatisfying(
                CaptureException.class, e -> assertThat(e.offset()).isEqualTo(136))
            .hasMessage(
                "The capture is cut short at byte 136, after frame 1: a record needs 78 bytes and has 24.");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MIN_VALUE, Integer.MAX_VALUE, -1, -4, 0x7FFF_FFFC, 0x0100_0004})
  void hugeLengthsAreRefusedAtOnce(int length) throws IOException {
    String claim = " claims " + Integer.toUnsignedString(length) + " bytes";
    byte[] pcap = with(resource("cut.pcap"), 16, length);
    assertThat(read(pcap).frames()).hasSize(6);
    assertThat(read(with(pcap, 136 + 8, length)).fault())
        .contains("at byte 136, after frame 1: a frame" + claim);
    assertThat(read(with(pcap, 136 + 12, length)).frames()).hasSize(6);

    int big = Integer.reverseBytes(length);
    byte[] pcapng = join(section(), ethernetInterface(""), enhancedPacket(0, 0, new byte[8], 8));
    for (int blockAt : new int[] {0, 28, 48}) {
      assertThat(read(with(pcapng, blockAt + 4, big)).fault())
          .contains("byte " + blockAt + ",", claim);
    }
    assertThat(read(with(pcapng, 48 + 8, big)).fault()).contains("names interface");
    assertThat(read(with(pcapng, 48 + 20, big)).fault()).contains("a frame" + claim);
    assertThat(read(with(pcapng, pcapng.length - 4, big)).fault()).contains("and ends with");
    byte[] simple = join(section(), ethernetInterface(""), block(3, new byte[8]));
    assertThat(read(with(simple, 48 + 8, big)).frames())
        .singleElement()
        .asString()
        .endsWith(" 00000000");
  }

  @Test
  void impossibleHeadersAreNamed() throws IOException {
    assertThat(read(with(resource("cut.pcap"), 4, 3)).fault())
        .endsWith("pcap version 3.0 is unknown.");
    assertThat(read(with(section(), 12, 0x200)).fault()).endsWith("pcapng version 2.0 is unknown.");
    assertThat(read(with(section(), 8, 0)).fault()).endsWith("has no byte-order mark.");
    assertThat(read(join(section(), ethernetInterface("0002 ffff"))).fault())
        .contains("an option of 65535 bytes");
    for (int type : new int[] {1, 2, 3, 6}) {
      assertThat(read(join(section(), block(type, new byte[0]))).fault())
          .endsWith("bytes and claims 12.");
    }
  }

  @Test
  void aFloodOfInterfacesIsRefused() {
    byte[] flood = join(Collections.nCopies(70_000, ethernetInterface("")).toArray(byte[][]::new));
    assertThat(read(join(section(), flood)).fault()).endsWith("more than 65536 interfaces.");
  }

  @ParameterizedTest
  @CsvSource({
    "zstd, compressed with zstd; pipe it through zstd -dc",
    "xz, compressed with xz; pipe it through xz -dc",
    "bzip2, compressed with bzip2; pipe it through bzip2 -dc",
    "lz4, compressed with lz4; pipe it through lz4 -dc",
    "zip, a zip archive; extract the capture from it first",
    "snoop, a snoop capture; convert it with editcap -F pcapng",
    "netmon, a Network Monitor capture; convert it with editcap -F pcapng"
  })
  void foreignFilesAreNamed(String kind, String advice) throws IOException {
    byte[] file = resource("foreign." + kind);
    assertThat(read(file).fault()).isEqualTo("The input is " + advice + ".");
    assertThat(read(trickle(file, 1)).fault()).isEqualTo("The input is " + advice + ".");
    assertThat(read(gzip(file)).fault())
        .isEqualTo("The content of the gzip data is " + advice + ".");
  }

  @Test
  void otherInputIsDescribed(@TempDir Path folder) throws IOException {
    assertThat(read(new byte[0]).fault()).isEqualTo("The input is empty.");
    assertThat(read(hex("d4c3")).fault()).contains("too short");
    assertThat(read("12:00:01 IP né > b\n".getBytes(UTF_8)).fault())
        .startsWith("The input is text");
    assertThat(read(hex("7f454c46 0201")).fault()).endsWith("it starts with 7f 45 4c 46.");
    assertThat(read(gzip(resource("cut.pcap.gz"))).fault()).contains("compressed with gzip");
    assertThatThrownBy(() -> Capture.open(folder)).hasMessageContaining("a directory");
  }

  @Test
  void gzipMembersMayEndAnywhereOrBeEmpty() throws IOException {
    byte[] file = resource("cut.pcap");
    byte[] empties = join(Collections.nCopies(50_000, gzip(new byte[0])).toArray(byte[][]::new));
    byte[] first = gzip(Arrays.copyOf(file, 3));
    byte[] rest = gzip(Arrays.copyOfRange(file, 3, file.length));
    assertThat(read(join(first, empties, rest, empties))).isEqualTo(read(file));
    assertThat(read(trickle(join(first, rest), 1))).isEqualTo(read(file));
  }

  @Test
  void everyTruncationOfGzipIsReported() throws IOException {
    byte[] file = resource("cut.pcap");
    byte[] first = gzip(Arrays.copyOf(file, 136));
    byte[] both = join(first, gzip(Arrays.copyOfRange(file, 136, file.length)));
    List<String> all = read(file).frames();
    int frames = 0;
    for (int length = 2; length < both.length; length++) {
      Reading reading = read(Arrays.copyOf(both, length));
      assertThat(reading.frames()).hasSizeGreaterThanOrEqualTo(frames);
      frames = reading.frames().size();
      assertThat(reading.frames()).isEqualTo(all.subList(0, frames));
      assertThat(reading.fault().startsWith("The gzip data is")).isEqualTo(length != first.length);
    }
    assertThat(frames).isEqualTo(6);
  }

  @Test
  void damagedGzipDeliversWhatCameBefore() throws IOException {
    byte[] whole = resource("cut.pcap.gz");
    var flushed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(flushed, true)) {
      out.write(resource("cut.pcap"));
      out.flush();
      flushed.write(0xFF); // A block of the reserved type.
    }
    for (byte[] file :
        List.of(
            with(whole, whole.length - 8, 0), join(whole, hex("1f8b07")), flushed.toByteArray())) {
      Reading reading = read(file);
      assertThat(reading.frames()).hasSize(6);
      assertThat(reading.fault()).startsWith("The gzip data is damaged near compressed byte ");
    }
  }

  @Test
  void aFailingStreamIsNotTakenForTheEnd() throws IOException {
    InputStream failing =
        new InputStream() {
          @Override
          public int read() throws IOException {
            return read(new byte[1], 0, 1);
          }

          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            throw new IOException("disk fault");
          }
        };
    var in = new SequenceInputStream(new ByteArrayInputStream(resource("cut.pcap.gz")), failing);
    assertThatThrownBy(() -> read(in)).hasRootCauseMessage("disk fault");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cut.pcap", "sections.pcapng"})
  void aGzipBombIsRefusedAtItsFirstZeros(String name) throws IOException {
    byte[] gigabyte =
        join(Collections.nCopies(1024, gzip(new byte[1 << 20])).toArray(byte[][]::new));
    var in = new ByteArrayInputStream(join(gzip(resource(name)), gigabyte));
    Reading reading = read(in);
    assertThat(reading.frames()).isEqualTo(read(resource(name)).frames());
    assertThat(reading.fault())
        .startsWith("The capture is damaged at byte " + resource(name).length);
    assertThat(in.available()).isGreaterThan(gigabyte.length / 2);
    assertThat(read(gigabyte).fault()).endsWith("it starts with 00 00 00 00.");
  }

  @Test
  void mutatedCapturesEndInFramesOrASentence() throws IOException {
    var random = new SplittableRandom(1);
    for (byte[] seed : CaptureFuzz.seeds()) {
      for (int round = 0; round < 60; round++) {
        byte[] input = seed.clone();
        for (int i = 0; i < round % 6; i++) {
          input[random.nextInt(input.length)] = (byte) random.nextInt();
        }
        CaptureFuzz.fuzzerTestOneInput(input);
      }
    }
  }
}
