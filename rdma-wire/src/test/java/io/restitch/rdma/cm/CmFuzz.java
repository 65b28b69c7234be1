package io.restitch.rdma.cm;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MgmtClass;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.rdma.value.Bytes;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Drives the codecs with an input as one MAD, and the trackers with it as a list of messages. */
public final class CmFuzz {
  private static final Host[] HOSTS = {Wire.A, Wire.B};

  private CmFuzz() {}

  /** Whatever decodes must encode to the same again, and each connection must end exactly once. */
  public static void fuzzerTestOneInput(byte[] input) {
    var buffer = MemorySegment.ofArray(input);
    Optional<CmMad> decoded = CmMad.decode(buffer, 0, input.length);
    assertThat(decoded.isPresent()).isEqualTo(CmMad.check(buffer, 0, input.length) == null);
    decoded.ifPresent(
        mad -> {
          var out = MemorySegment.ofArray(new byte[Mad.LENGTH]);
          mad.encode(out, 0);
          assertThat(CmMad.decode(out, 0, Mad.LENGTH)).contains(mad);
          assertThat(mad.appendTo(new StringBuilder()).toString()).matches("[ -~]+");
        });
    track(input);
  }

  /**
   * Returns the MADs of a recorded connection, and a list of messages that opens and closes one.
   */
  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<>(mads(Samples.recorded("nfs3")));
    seeds.add(new byte[] {0, 2, 1, 1, 2, 2, 3, 2, 4, 1});
    return seeds;
  }

  static List<byte[]> mads(Path file) throws IOException {
    var mads = new ArrayList<byte[]>();
    try (var capture = Capture.open(file)) {
      capture.forEachPacket(
          packet -> {
            if (packet.destQp() == Mad.GSI_QP
                && BigEndian.u8(packet.buffer(), packet.payloadOffset() + 1) == MgmtClass.CM) {
              mads.add(
                  Bytes.copyOf(packet.buffer(), packet.payloadOffset(), packet.payloadLength())
                      .toArray());
            }
          });
    }
    return mads;
  }

  private static void track(byte[] input) {
    var transport = TransportTracker.create();
    CmTracker tracker =
        CmTracker.builder().maxConnections(2).maxHandshakes(3).timeoutNs(20).attachTo(transport);
    Set<CmConnection> open = new HashSet<>();
    tracker.addListener(
        new CmListener() {
          @Override
          public void onConnect(CmConnection connection) {
            assertThat(open.add(connection)).isTrue();
          }

          @Override
          public void onDisconnect(CmConnection connection, CmEnd end) {
            assertThat(open.remove(connection)).isTrue();
          }
        });
    var wire = new Wire(transport);
    wire.sendMad(
        Wire.A,
        Wire.B,
        MemorySegment.ofArray(Arrays.copyOf(input, Math.min(input.length, Mad.LENGTH))));
    for (int at = 0; at + 1 < input.length; at += 2) {
      int route = input[at + 1];
      wire.nowNs += route >> 7 == 0 ? 0 : 3;
      wire.send(
          new Wire.Sent(HOSTS[route & 1], HOSTS[(route >> 1) & 1], message(input[at], route >> 2)));
    }
    assertThat(tracker.toString()).matches("waiting=[0-3] open=[0-2] closed=[0-3] .*");
    transport.finish();
    assertThat(open).isEmpty();
    assertThat(tracker).hasToString("waiting=0 open=0 closed=0 commIds=0 queuePairs=0");
  }

  /** Draws every field from very few values, so that messages meet. */
  private static CmMessage message(int kind, int fields) {
    int local = (kind >> 3) & 3;
    int remote = (kind >> 5) & 1;
    int qp = 2 + (fields & 3);
    int psn = (fields >> 2) & 1;
    var service = new ServiceId(1);
    return switch (kind & 7) {
      case 0, 6 -> Req.builder(service, local, qp, psn).build();
      case 1, 7 -> Rep.builder(Req.builder(service, remote, 0, 0).build(), local, qp, psn).build();
      case 2 ->
          psn == 0
              ? new Rtu(local, remote, Bytes.EMPTY)
              : new Mra(local, remote, 0, 0, Bytes.EMPTY);
      case 3 -> new Dreq(local, remote, qp, Bytes.EMPTY);
      case 4 -> new Drep(local, remote, Bytes.EMPTY);
      default -> new Rej(local, remote, 0, Rej.TIMEOUT + psn, 0, Bytes.EMPTY, Bytes.EMPTY);
    };
  }
}
