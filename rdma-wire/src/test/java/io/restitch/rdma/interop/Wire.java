package io.restitch.rdma.interop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.capture.CaptureException;
import io.restitch.rdma.transport.PacketHandler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/** A recording of the guest's wire, in both directions, by {@code tcpdump} on veth0. */
public final class Wire implements AutoCloseable {
  private static final String MARKER = "the end of the recording";
  private static final int DISCARD_PORT = 9;

  private final Path file;
  private final Program tcpdump;

  private Wire(Path file) {
    this.file = file;
    String command = "tcpdump -Z root -i veth0 -n -U --immediate-mode -s 2048 -B 65536 -w %s udp";
    tcpdump = Program.start(command.formatted(file).split(" "));
    tcpdump.awaitLine("listening on");
  }

  public static Wire record() throws IOException {
    Testbed.requireGuest();
    return new Wire(Files.createTempFile("wire", ".pcap"));
  }

  /**
   * Ends the recording and returns its file. A datagram sent now is awaited in the file, so that
   * everything before it is there too; close any {@link Netem} first.
   */
  public Path stop() throws IOException {
    try (var socket = new DatagramSocket(0, Testbed.ip(0))) {
      byte[] marker = MARKER.getBytes(ISO_8859_1);
      socket.send(new DatagramPacket(marker, marker.length, Testbed.ip(1), DISCARD_PORT));
    }
    Testbed.await("tcpdump to catch up", () -> text().contains(MARKER));
    tcpdump.terminate();
    assertThat(tcpdump.awaitSuccess()).contains("\n0 packets dropped by kernel");
    return file;
  }

  /** Passes each RDMA packet recorded so far to {@code handler}. */
  public void peek(PacketHandler handler) {
    try {
      read(file, handler);
    } catch (CaptureException endsInHalfARecord) {
      // What came before it has been passed on.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Passes each RDMA packet of a recording to {@code handler}. */
  public static void read(Path file, PacketHandler handler) throws IOException {
    try (Capture capture = Capture.open(file)) {
      capture.forEachPacket(handler);
    }
  }

  @Override
  public void close() throws IOException {
    tcpdump.close();
    Files.delete(file);
  }

  private String text() {
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
