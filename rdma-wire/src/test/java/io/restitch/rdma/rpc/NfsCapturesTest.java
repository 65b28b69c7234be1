package io.restitch.rdma.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.transport.Packet;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The Linux NFS client and server, as recorded over Soft-RoCE. */
class NfsCapturesTest {
  private record Delivered(boolean isCall, ByteBuffer bytes) {}

  private final List<Delivered> delivered = new ArrayList<>();
  private final RpcHandler collector =
      rpc -> delivered.add(new Delivered(rpc.isCall(), ByteBuffer.wrap(rpc.toByteArray())));

  @ParameterizedTest
  @CsvSource({
    "nfs3, true",
    "nfs3, false",
    "nfs42, true",
    "nfs42, false",
    "nfs3-lossy, true",
    "nfs3-lossy, false"
  })
  void eachPayloadIsInExactlyOneRpc(String name, boolean withCm) throws IOException {
    RpcCounters totals =
        track(Samples.recorded(name), packet -> withCm || packet.destQp() != 1, collector);

    for (String row : Samples.expectedRows(name)) {
      assertThat(delivered).as(row).filteredOn(rpc -> holds(rpc, row)).hasSize(1);
    }
    assertThat(totals.replies()).isEqualTo(totals.calls());
    assertThat(totals.toString())
        .endsWith(
            "errors=0 incomplete=0 unanswered=0 unpaired=0 withLooseChunks=0 unreadable=0 unclaimed=0");
  }

  /**
   * The fixtures are tshark 4.0's {@code rpcordma} fields xid, version, flow_control, msg_type,
   * reads_count, writes_count, reply_count, position, rdma_handle, rdma_length and rdma_offset.
   */
  @ParameterizedTest
  @ValueSource(strings = {"nfs3", "nfs42"})
  void headerFieldsAgreeWithTshark(String name) throws IOException {
    var ours = new ArrayList<String>();
    track(Samples.recorded(name), _ -> true, rpc -> ours.add(tsharkFields(rpc.header())));

    try (var fixture = getClass().getResourceAsStream(name + "-headers.txt")) {
      assertThat(ours).isEqualTo(new String(fixture.readAllBytes(), UTF_8).lines().toList());
    }
  }

  @Test
  void theWalkPassesEveryCompoundThatLinuxSends() throws IOException {
    var places = new ArrayList<Integer>();
    var ends = new ArrayList<Integer>();
    track(
        Samples.recorded("nfs42"),
        _ -> true,
        rpc -> {
          var reply = ByteBuffer.allocate(rpc.length() + 12).put(rpc.toByteArray());
          boolean reads = rpc.header().writeChunks() > 0;
          if (!rpc.isCall() && rpc.procedure() == 1 && reply.getInt(24) == 0 && !reads) {
            reply.putInt(32, reply.getInt(32) + 1).putInt(27).putInt(0).putInt(5); // a READLINK
            // A READ that came inline faces an empty chunk, so the READLINK's is first or second.
            var found = new ArrayList<>(NfsBindingTest.places(4, 1, reply.array(), 5));
            found.addAll(NfsBindingTest.places(4, 1, reply.array(), 0, 5));
            places.add(found.getLast());
            ends.add(reply.capacity());
          }
        });
    assertThat(places).hasSizeGreaterThan(40).isEqualTo(ends);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rc-mixed-lossy", "rc-send-wrap", "uc-mixed", "ud", "ucx-ud-1.22"})
  void otherTrafficIsNotRpc(String name) throws IOException {
    assertThat(track(Samples.recorded(name), _ -> true, collector).toString())
        .doesNotContainPattern("[1-9]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rxe-rdma-cm", "rxe-rping", "ib-native-erf"})
  void otherPeoplesTrafficIsNotRpc(String name) throws IOException {
    assertThat(track(Samples.thirdParty(name), _ -> true, collector).toString())
        .doesNotContainPattern("[1-9]");
  }

  private static RpcCounters track(Path path, Predicate<Packet> filter, RpcHandler handler)
      throws IOException {
    var tracker = RpcTracker.create(handler);
    try (var capture = Capture.open(path)) {
      capture.forEachPacket(
          packet -> {
            if (filter.test(packet)) {
              tracker.onPacket(packet);
            }
          });
    }
    tracker.finish();
    assertThat(tracker.heldBytes()).isZero();
    return tracker.counters();
  }

  /** Tells whether a message has a row's data as an XDR opaque, with its length and padding. */
  private static boolean holds(Delivered rpc, String row) {
    int length = Integer.parseInt(row.split("\t", -1)[1]);
    ByteBuffer bytes = rpc.bytes();
    for (int at = 4; at + (length + 3) / 4 * 4 <= bytes.limit(); at += 4) {
      if (bytes.getInt(at - 4) == length) {
        byte[] data = new byte[length];
        bytes.get(at, data);
        if (Samples.row(rpc.isCall() ? "nfs-write" : "nfs-read", data).equals(row)) {
          return true;
        }
      }
    }
    return false;
  }

  private static String tsharkFields(RpcHeader header) {
    var columns = new StringJoiner[4];
    Arrays.setAll(columns, _ -> new StringJoiner(","));
    for (int i = 0; i < header.readList().count(); i++) {
      columns[0].add(Long.toString(header.readList().position(i)));
    }
    addSegments(header.readList(), columns);
    for (int chunk = 0; chunk < header.writeChunks(); chunk++) {
      addSegments(header.writeChunk(chunk), columns);
    }
    addSegments(header.replyChunk(), columns);
    return "0x%08x;%d;%d;%d;%d;%d;%d;%s;%s;%s;%s"
        .formatted(
            header.xid(),
            header.version(),
            header.credits(),
            List.of(RpcHeader.Proc.MSG, RpcHeader.Proc.NOMSG).indexOf(header.proc()),
            header.readList().count(),
            header.writeChunks(),
            header.hasReplyChunk() ? 1 : 0,
            columns[0],
            columns[1],
            columns[2],
            columns[3]);
  }

  private static void addSegments(Segments segments, StringJoiner[] columns) {
    for (int i = 0; i < segments.count(); i++) {
      columns[1].add("0x%08x".formatted(segments.handle(i)));
      columns[2].add(Long.toString(segments.length(i)));
      columns[3].add("0x%016x".formatted(segments.offset(i)));
    }
  }
}
