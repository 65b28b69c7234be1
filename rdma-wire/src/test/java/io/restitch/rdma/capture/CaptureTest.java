package io.restitch.rdma.capture;

import static io.restitch.rdma.capture.Fixtures.gzip;
import static io.restitch.rdma.capture.Fixtures.hex;
import static io.restitch.rdma.capture.Fixtures.pcap;
import static io.restitch.rdma.capture.Fixtures.read;
import static io.restitch.rdma.capture.Fixtures.resource;
import static io.restitch.rdma.capture.Fixtures.trickle;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.transport.Packet;
import io.restitch.testing.Allocation;
import io.restitch.testing.Samples;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CaptureTest {
  @TempDir Path folder;

  /** The figures are tshark's. */
  @ParameterizedTest
  @CsvSource({
    "dapl-scm, 25, 0, 2490",
    "lso-ipv6-large, 14, 0, 71213",
    "nfs3-lossy, 1131, 1131, 435398",
    "rc-any-interface, 48, 48, 33944",
    "rc-mixed-ipv6, 216, 216, 147508",
    "ucx-ud-1.22-lossy, 308, 308, 74196"
  })
  void recordedCapturesAreReadWhole(String name, int frames, int packets, long bytes)
      throws IOException {
    long[] sum = {0};
    try (Capture capture = Capture.open(Samples.recorded(name))) {
      capture.forEachFrame(frame -> sum[0] += frame.wireLength());
      assertThat(capture.frame().number()).isEqualTo(frames);
      assertThat(capture.bytesRead()).isEqualTo(Files.size(Samples.recorded(name)));
    }
    assertThat(sum[0]).isEqualTo(bytes);
    assertPackets(Samples.recorded(name), packets, frames - packets);
  }

  @ParameterizedTest
  @CsvSource({
    "ib-native-erf, 43, 0",
    "ipoib-linktype242, 0, 30",
    "hexdump-rocev1, 2, 0",
    "hexdump-cnp-connectx4lx, 1, 0"
  })
  void thirdPartyCapturesAreReadWhole(String name, int packets, int others) throws IOException {
    assertPackets(Samples.thirdParty(name), packets, others);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cut.pcap",
        "nanoseconds.pcap",
        "modified.pcap",
        "raw-ip.pcap",
        "sections.pcapng",
        "cut.pcap.gz"
      })
  void convertedFilesAreReadAsTsharkReadsThem(String name) throws IOException {
    Path file = Files.write(folder.resolve(name), resource(name));
    var rows = new ArrayList<String>();
    try (Capture capture = Capture.open(file)) {
      capture.forEachPacket(
          packet -> {
            Frame frame = capture.frame();
            int ipLength = BigEndian.u16(frame.buffer(), frame.networkOffset() + 2);
            assertThat(frame.networkWireLength()).isEqualTo(ipLength);
            long ns = packet.timeNs();
            rows.add(
                "%s\t%d\t%d.%09d\t%d\t%d"
                    .formatted(
                        name,
                        packet.frame(),
                        ns / 1_000_000_000,
                        ns % 1_000_000_000,
                        ipLength,
                        packet.psn()));
          });
      assertThat(capture.bytesRead()).isEqualTo(Files.size(file));
    }
    List<String> expected = new String(resource("tshark.tsv"), US_ASCII).lines().toList();
    assertThat(rows)
        .isNotEmpty()
        .isEqualTo(expected.stream().filter(row -> row.startsWith(name + "\t")).toList());
  }

  @Test
  void framesCutInTheirHeadersAreCounted() throws IOException {
    byte[] frame = Arrays.copyOf(Arrays.copyOfRange(resource("cut.pcap"), 40, 136), 838);
    for (int captured : new int[] {0, 13, 30, 53}) {
      try (var capture = Capture.open(trickle(pcap(LinkType.ETHERNET, frame, captured), 7))) {
        capture.forEachPacket(_ -> {});
        assertThat(capture.count(Packet.Result.CUT_IN_HEADERS)).isOne();
      }
    }
  }

  @Test
  void aFileInAnotherFileSystemOpens() throws IOException {
    Path zip = Files.write(folder.resolve("a.zip"), resource("foreign.zip"));
    try (FileSystem inside = FileSystems.newFileSystem(zip);
        Capture capture = Capture.open(inside.getPath("cut.pcap"))) {
      capture.forEachFrame(_ -> {});
      assertThat(capture.frame().number()).isEqualTo(6);
    }
  }

  /** The sender goes on only once the reader has delivered all it has and gone idle. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @EnabledOnOs({OS.LINUX, OS.MAC})
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void framesOnAPipeAreDeliveredAsTheyArrive(boolean gzip) throws Exception {
    Path fifo = folder.resolve("fifo");
    assertThat(new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor()).isZero();
    var flushed = new Semaphore(0);
    var sender =
        CompletableFuture.runAsync(
            () -> {
              try (OutputStream pipe = Files.newOutputStream(fifo);
                  var writer =
                      PcapWriter.create(
                          gzip ? new GZIPOutputStream(pipe, true) : pipe, LinkType.ETHERNET)) {
                for (int i = 0; i < 5; i++) {
                  writer.write(i, MemorySegment.ofArray(new byte[60]), 0, 60);
                  writer.flush();
                  flushed.acquireUninterruptibly();
                }
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            },
            task -> Thread.ofPlatform().daemon().start(task));
    int[] unflushed = {0};
    try (Capture capture = Capture.open(fifo)) {
      capture.onIdle(
          () -> {
            flushed.release(unflushed[0]);
            unflushed[0] = 0;
          });
      capture.forEachFrame(_ -> unflushed[0]++);
      assertThat(capture.frame().number()).isEqualTo(5);
    }
    sender.join();
  }

  @Test
  void theStreamIsClosedWithTheCaptureOrWhenOpeningFails() throws IOException {
    for (byte[] file :
        List.of(
            resource("cut.pcap"),
            resource("cut.pcap.gz"),
            gzip(new byte[9]),
            hex("1f8b00"),
            new byte[9])) {
      boolean[] closed = {false};
      read(
          new ByteArrayInputStream(file) {
            @Override
            public void close() {
              closed[0] = true;
            }
          });
      assertThat(closed[0]).isTrue();
    }
    Capture capture = Capture.open(Samples.recorded("ud"));
    capture.close();
    assertThatThrownBy(capture::next).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void readingGoesOnAfterAHandlerThrows() throws IOException {
    try (Capture capture = Capture.open(Samples.recorded("ud"))) {
      FrameHandler failing =
          _ -> {
            throw new ArithmeticException();
          };
      assertThatThrownBy(() -> capture.forEachFrame(failing))
          .isInstanceOf(ArithmeticException.class);
      var numbers = new ArrayList<Long>();
      capture.forEachFrame(frame -> numbers.add(frame.number()));
      assertThat(numbers).hasSize(19).startsWith(2L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cut.pcap", "sections.pcapng", "cut.pcap.gz"})
  void framesMakeNoGarbage(String name) throws IOException {
    byte[] file = resource(name.replace(".gz", ""));
    int from = name.contains(".pcapng") ? lastBlock(file) : Pcap.FILE_HEADER_BYTES;
    var out = new ByteArrayOutputStream();
    out.writeBytes(file);
    for (int i = 0; i < 40_000; i++) {
      out.write(file, from, file.length - from);
    }
    Path path =
        Files.write(
            folder.resolve(name),
            name.endsWith(".gz") ? gzip(out.toByteArray()) : out.toByteArray());
    var packet = new Packet();
    try (Capture capture = Capture.open(path)) {
      Runnable work =
          () -> {
            try {
              for (int i = 0; i < 2000; i++) {
                if (!capture.next() || capture.frame().decode(packet) != Packet.Result.OK) {
                  throw new AssertionError(capture.frame());
                }
              }
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          };
      assertThat(Allocation.onceWarm(work)).isZero();
    }
  }

  private static int lastBlock(byte[] pcapng) {
    return pcapng.length - (pcapng[pcapng.length - 4] & 0xFF);
  }

  private static void assertPackets(Path file, int packets, int others) throws IOException {
    var checks = new ArrayList<Packet.Checksum>();
    try (Capture capture = Capture.open(file)) {
      capture.forEachPacket(packet -> checks.add(packet.icrc()));
      assertThat(capture.count(Packet.Result.NOT_RDMA)).isEqualTo(others);
    }
    assertThat(checks).hasSize(packets).allMatch(Packet.Checksum.GOOD::equals);
  }
}
