package io.restitch.rdma.interop;

import static io.restitch.rdma.interop.Testbed.randomBytes;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.transport.Aeth;
import io.restitch.rdma.transport.Bth;
import io.restitch.rdma.transport.Extension;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.IncompleteMessage;
import io.restitch.rdma.transport.Operation;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketSink;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.rdma.transport.Service;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportMessage;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.rdma.verbs.AddressHandle;
import io.restitch.rdma.verbs.QueuePair;
import io.restitch.rdma.verbs.SendQueue;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Work posted from Java, turned into packets by the kernel, and read back from the wire. */
@InGuest
class BthInterop {
  private static final int[] LENGTHS = {0, 1, 5, 1023, 1024, 1025, 2048, 4099, 20_000};
  private static final int FIRST_PSN = 0xFFFFF0;
  private static final int MTU = 1024;

  /** The rows of the messages posted, and the packets that our writer makes of them. */
  private final List<String> posted = new ArrayList<>();

  private final List<String> written = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"RC, 1", "RC, 2", "UC, 1", "UD, 1", "UD, 2"})
  void theTrackerAndTheWriterAgreeWithTheKernel(QueuePair.Type type, int gidIndex)
      throws IOException {
    try (Side a = new Side(0, type, settings -> settings.gidIndex(gidIndex));
        Side b = new Side(1, type, settings -> settings.gidIndex(gidIndex));
        Wire wire = Wire.record()) {
      if (type == QueuePair.Type.UD) {
        sendDatagrams(a, b);
      } else {
        Side.connect(a, b, FIRST_PSN);
        sendEverything(a, b, writer(a, b).psn(FIRST_PSN), 0);
      }
      Path capture = wire.stop();

      assertTracked(capture);
      List<String> seen = new ArrayList<>();
      Wire.read(
          capture,
          packet -> {
            assertThat(packet.icrc()).isEqualTo(Packet.Checksum.GOOD);
            // How many ACKs there are is the responder's choice.
            if (packet.opcode().operation() != Operation.ACKNOWLEDGE) {
              seen.add(comparable(packet));
            }
          });
      assertThat(seen).containsExactlyElementsOf(written);
    }
  }

  @ParameterizedTest
  @CsvSource({"loss 3%, 3", "delay 2ms reorder 90% duplicate 3%, 1"})
  void theTrackerRestoresRcUnderFaults(String faults, int rounds) throws IOException {
    try (Side a = new Side(0, QueuePair.Type.RC);
        Side b = new Side(1, QueuePair.Type.RC);
        Wire wire = Wire.record()) {
      Side.connect(a, b, FIRST_PSN, 16); // A quarter of a second. Soft-RoCE never stops retrying.
      Netem netem = Netem.apply(faults);
      try (netem) {
        // A round has over 200 packets, so a run without a fault is rarer than one in 10^7.
        for (int round = 0; round < rounds; round++) {
          sendEverything(a, b, writer(a, b), 2 * round);
          sendEverything(b, a, writer(b, a), 2 * round + 1);
        }
      }
      assertThat(assertTracked(wire.stop()).counters().retransmissions()).isPositive();
    }
  }

  /** Runs each operation of the service at each length, and checks that its bytes arrive. */
  private void sendEverything(Side from, Side to, PacketWriter writer, int round) {
    SendQueue sends = from.queuePair.sends();
    long va = to.region.address();
    int rkey = to.region.rkey();
    boolean reliable = from.queuePair.type() == QueuePair.Type.RC;
    writer.service(reliable ? Service.RC : Service.UC);
    for (int length : LENGTHS) {
      byte[] bytes = randomBytes(round * 100_000L + length, length);
      MemorySegment payload = MemorySegment.ofArray(bytes);
      from.put(0, bytes);
      to.queuePair
          .receives()
          .receive(1, to.region, 50_000, length)
          .receive(2, to.region, 0, 0)
          .post();

      sends.send(1, from.region, 0, length);
      if (length % 2 == 1) {
        sends.immediate(length);
        writer.immediate(length);
      }
      sends.write(2, from.region, 0, length, va, rkey).immediate(-length).post();
      writer.send(payload, 0, length);
      writer.immediate(-length).write(va, rkey, payload, 0, length);
      from.succeeded(2);
      to.succeeded(2);
      assertThat(to.get(50_000, length)).isEqualTo(to.get(0, length)).isEqualTo(bytes);
      posted.add(Samples.row("SEND", bytes));
      posted.add(Samples.row("WRITE", bytes));

      if (reliable) {
        sends.read(3, from.region, 50_000, length, va, rkey).post();
        int psn = writer.readRequest(va, rkey, length);
        writer(to, from).readResponse(psn, payload, 0, length);
        from.succeeded(1);
        assertThat(from.get(50_000, length)).isEqualTo(bytes);
        posted.add(Samples.row("READ", bytes));
      }
    }
  }

  private void sendDatagrams(Side from, Side to) {
    int qkey = to.queuePair.address().qkey();
    PacketWriter writer = writer(from, to).datagram(qkey, from.queuePair.number());
    try (AddressHandle path =
        from.domain.addressHandle(from.queuePair.port(), to.queuePair.address())) {
      for (int length : new int[] {0, 1, 2, 3, 500, MTU}) {
        byte[] bytes = randomBytes(length, length);
        from.put(0, bytes);
        to.queuePair.receives().receive(1, to.region, 0, 40 + MTU).post();
        SendQueue sends = from.queuePair.sends();
        sends.sendTo(1, from.region, 0, length, path, to.queuePair.number(), qkey);
        if (length % 2 == 1) {
          sends.immediate(length);
          writer.immediate(length);
        }
        sends.post();
        writer.send(MemorySegment.ofArray(bytes), 0, length);
        from.succeeded(1);
        assertThat(to.succeeded(1).getFirst().length()).isEqualTo(40 + length);
        assertThat(to.get(40, length)).isEqualTo(bytes);
        posted.add(Samples.row("SEND", bytes));
      }
    }
  }

  private TransportTracker assertTracked(Path capture) throws IOException {
    List<String> tracked = new ArrayList<>();
    TransportTracker tracker = TransportTracker.create();
    tracker.addListener(
        new TransportListener() {
          @Override
          public void onMessage(TransportMessage message) {
            tracked.add(Samples.row(message.kind().name(), message.toByteArray()));
          }

          @Override
          public void onIncomplete(IncompleteMessage message) {
            tracked.add("incomplete: " + message);
          }
        });
    Wire.read(capture, tracker);
    tracker.finish();
    assertThat(tracked).containsExactlyInAnyOrderElementsOf(posted);
    assertThat(tracker.counters().badIcrc()).isZero();
    return tracker;
  }

  private PacketWriter writer(Side from, Side to) {
    PacketSink sink = PacketSink.parsing(Fabric.ROCE_V2, packet -> written.add(comparable(packet)));
    return new PacketWriter(Fabric.ROCE_V2, host(from), host(to), sink)
        .destQp(to.queuePair.number())
        .mtu(MTU);
  }

  /**
   * Returns the addresses, and the bytes from the BTH through the pad. Left out is what a sender
   * chooses freely: the IP id and UDP source port (which the ICRC covers), and a response's AETH.
   */
  private static String comparable(Packet packet) {
    long end = packet.payloadOffset() + packet.payloadLength() + packet.bth().padCount();
    byte[] bytes =
        packet.buffer().asSlice(packet.bthOffset(), end - packet.bthOffset()).toArray(JAVA_BYTE);
    if (packet.opcode().has(Extension.AETH)) {
      Arrays.fill(bytes, Bth.LENGTH, Bth.LENGTH + Aeth.LENGTH, (byte) 0);
    }
    return "%s > %s, %d bytes: %s"
        .formatted(
            packet.source(),
            packet.destination(),
            packet.wireLength(),
            HexFormat.of().formatHex(bytes));
  }

  private static Host host(Side side) {
    return new Host(side.queuePair.address().gidHigh(), side.queuePair.address().gidLow(), 0);
  }
}
