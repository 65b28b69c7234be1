package io.restitch.rdma.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.transport.MessageKind;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportMessage;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads any bytes as a SEND: its header is written back the same, and its body is walked. */
public final class RpcHeaderFuzz {
  private RpcHeaderFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    var header = new RpcHeader();
    var buffer = MemorySegment.ofArray(input);
    boolean isRpc = header.wrapIfRpc(buffer, 0, input.length, input.length);
    if (header.wrap(buffer, 0, input.length) != RpcHeader.Result.OK) {
      assertThat(isRpc).isFalse();
      return;
    }
    assertThat(header.toString()).startsWith(header.proc().name());
    int length = header.encodedLength();
    if (header.proc() == RpcHeader.Proc.MSG || header.proc() == RpcHeader.Proc.NOMSG) {
      assertThat(rewritten(header)).isEqualTo(Arrays.copyOf(input, length));
    }
    byte[] body = Arrays.copyOfRange(input, length, input.length);
    for (int[] procedure : new int[][] {{2, 6}, {3, 5}, {3, 6}, {4, 1}}) {
      assertThat(NfsBindingTest.places(procedure[0], procedure[1], body, 0, 9))
          .isSorted()
          .allMatch(place -> place <= body.length);
    }
  }

  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    var transport = TransportTracker.create();
    transport.addListener(
        new TransportListener() {
          @Override
          public void onMessage(TransportMessage message) {
            if (message.kind() == MessageKind.SEND && message.length() < 512) {
              seeds.add(message.toByteArray());
            }
          }
        });
    try (var capture = Capture.open(Samples.recorded("nfs42"))) {
      capture.forEachPacket(transport);
    }
    return seeds;
  }

  private static byte[] rewritten(RpcHeader header) {
    var bytes = new byte[header.encodedLength()];
    var writer = new RpcHeaderWriter().wrap(MemorySegment.ofArray(bytes), 0);
    if (header.proc() == RpcHeader.Proc.MSG) {
      writer.msg(header.xid(), (int) header.credits());
    } else {
      writer.nomsg(header.xid(), (int) header.credits());
    }
    Segments reads = header.readList();
    for (int i = 0; i < reads.count(); i++) {
      writer.readSegment(reads.position(i), reads.handle(i), reads.length(i), reads.offset(i));
    }
    for (int chunk = 0; chunk < header.writeChunks(); chunk++) {
      writer
          .writeChunk()
          .returned(header.writeChunk(chunk), header.writeChunk(chunk).totalLength());
    }
    if (header.hasReplyChunk()) {
      writer.replyChunk().returned(header.replyChunk(), header.replyChunk().totalLength());
    }
    assertThat(writer.end()).isEqualTo(bytes.length);
    return bytes;
  }
}
