package io.restitch.rdma.rpc;

import static io.restitch.rdma.rpc.XdrBytes.data;
import static io.restitch.rdma.rpc.XdrBytes.nfs3Call;
import static io.restitch.rdma.rpc.XdrBytes.nfs3ReadReply;
import static io.restitch.rdma.rpc.XdrBytes.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.rpc.Connection.End;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RpcTrackerTest {
  private static final int READ = 6;
  private static final int WRITE = 7;
  private static final int LINUX_XID = 0x884a_e811;

  private final Observer observer = new Observer();
  private final Connection connection = new Connection(1, 17);
  private final End client = connection.client;
  private final End server = connection.server;

  @Test
  void pairsAReplyWithItsCall() {
    observer.see(client.msg(nfs3Call(42, 1)));
    observer.nowNs += 119_000;
    observer.see(server.msg(reply(42).words(0)));

    assertThat(observer.texts())
        .containsExactly(
            "call xid=0x0000002a NFSv3 GETATTR 40 bytes",
            "reply xid=0x0000002a NFSv3 GETATTR latency=120us 28 bytes");
  }

  @Test
  void aChunkSpreadOverSeveralReadsCompletesWithTheLast() {
    byte[] data = data(4096, 1);
    var call = nfs3Call(LINUX_XID, WRITE).bytes(new byte[84]).chunk(data);
    long at = (long) LINUX_XID << 32;
    observer.see(
        client.msg(call, h -> h.readSegment(128, 5, 2048, at).readSegment(128, 6, 2048, at)),
        server.read(5, at, Arrays.copyOf(data, 2048)));
    assertThat(observer.messages).isEmpty();

    observer.see(server.read(6, at, Arrays.copyOfRange(data, 2048, 4096)));

    assertThat(observer.bytes()).containsExactly(call.whole());
    assertThat(call.whole()).hasSize(4224);
  }

  @Test
  void aWriteChunkGainsItsPadding() {
    byte[] data = data(4099, 1);
    var reply = nfs3ReadReply(1, data);
    observer.see(
        client.msg(
            nfs3Call(1, READ),
            h -> h.writeChunk().segment(1, 4096, 0).segment(2, 4096, 0).segment(3, 4, 0)),
        server.write(1, 0, Arrays.copyOf(data, 4096)),
        server.write(2, 0, Arrays.copyOfRange(data, 4096, 4099)),
        server.write(3, 0, new byte[] {9}), // written to, though returned with length 0
        server.msg(
            reply, h -> h.writeChunk().segment(1, 4096, 0).segment(2, 3, 0).segment(3, 0, 0)));

    assertThat(observer.bytes().getLast()).isEqualTo(reply.whole()).hasSize(44 + 4100).endsWith(0);
    assertThat(observer.finish().tracker.counters().unclaimed()).isOne();
  }

  @Test
  void theLatestWriteWinsWhateverTheOrderOfArrival() {
    byte[] data = data(100, 1);
    byte[] draft = data.clone();
    Arrays.fill(draft, 50, 60, (byte) 0);
    var call = readCall(client, 1, 100);
    var first = server.write(9, 0, draft);
    var second = server.write(9, 50, Arrays.copyOfRange(data, 50, 60));

    observer.see(call, first, readReply(server, 1, data), second);

    assertThat(observer.bytes().getLast()).isEqualTo(nfs3ReadReply(1, data).whole());
  }

  @Test
  void oneWriteMayFillAdjacentSegments() {
    byte[] data = data(300, 1);
    var reply = nfs3ReadReply(1, data);
    observer.see(
        readCall(client, 1, 300),
        server.write(9, 0, data),
        server.msg(reply, h -> h.writeChunk().segment(9, 101, 0).segment(9, 199, 101)));

    assertThat(observer.bytes().getLast()).isEqualTo(reply.whole());
  }

  @Test
  void aReplyWaitsForItsWritesAndItsCall() {
    byte[] data = data(999, 1);
    var call = readCall(client, 1, 999);
    var write = server.write(9, 0, data);

    observer.see(readReply(server, 1, data), write);
    assertThat(observer.messages).isEmpty();
    observer.see(call);

    assertThat(observer.bytes().getLast()).isEqualTo(nfs3ReadReply(1, data).whole());
    assertThat(observer.texts().getLast()).isEqualTo("reply xid=0x00000001 NFSv3 READ 1044 bytes");
  }

  @Test
  void readDataMayComeBeforeItsCall() {
    var call = nfs3Call(1, WRITE).chunk(data(999, 1));
    var send = client.msg(call, h -> h.readSegment(44, 9, 999, 0));

    observer.see(server.read(9, 0, data(999, 1)), send, server.msg(reply(1)));

    assertThat(observer.bytes()).containsExactly(call.whole(), reply(1).whole());
  }

  @Test
  void withoutItsCallAWriteChunkIsDeliveredApart() {
    byte[] data = data(999, 1);

    observer.see(server.write(9, 0, data), readReply(server, 1, data)).finish();

    assertThat(observer.texts()).containsExactly("reply xid=0x00000001 1044 bytes, chunks apart");
    assertThat(observer.bytes()).containsExactly(nfs3ReadReply(1, data).reduced());
    assertThat(observer.messages.getFirst().loose()).containsExactly(data);
    assertThat(observer.tracker.counters().unpaired()).isOne();
  }

  @Test
  void aCaptureOfRepliesAloneStopsWaitingForCalls() {
    for (int xid = 0; xid < 300; xid++) {
      observer.see(server.msg(reply(xid)));
    }

    assertThat(observer.messages)
        .hasSize(300)
        .isSortedAccordingTo((a, b) -> a.key().xid() - b.key().xid());
  }

  @Test
  void anRpcSentAgainOnANewConnectionIsAnsweredThere() {
    var second = new Connection(1, 18);
    observer.see(readCall(client, 1, 99), server.acknowledge(), server.write(9, 0, data(99, 1)));
    observer.see(readCall(second.client, 1, 99), second.server.acknowledge());
    observer.see(second.server.write(9, 0, data(99, 2)), readReply(second.server, 1, data(99, 2)));

    assertThat(observer.bytes().getLast()).isEqualTo(nfs3ReadReply(1, data(99, 2)).whole());
    assertThat(observer.texts().getLast()).contains("latency=3us");
    assertThat(observer.finish().others)
        .containsExactly("unanswered call xid=0x00000001 NFSv3 READ CLOSED");
  }

  @Test
  void ofSeveralCallsThatFitAReplyTakesOnlyWhatTheyAgreeOn() {
    var second = new Connection(1, 18);
    observer.see(readCall(client, 1, 99), readCall(second.client, 1, 99));
    observer.see(server.write(9, 0, data(99, 1)), readReply(server, 1, data(99, 1)));
    observer.see(client.msg(nfs3Call(2, 1)), second.client.msg(nfs3Call(2, 3)));
    observer.see(server.msg(reply(2))).finish();

    assertThat(observer.texts())
        .contains("reply xid=0x00000001 NFSv3 READ 144 bytes", "reply xid=0x00000002 24 bytes");
    assertThat(observer.others).isEmpty();
  }

  @Test
  void connectionsThatOnlyTheirQueuePairsTellApartKeepTheirOwnData() {
    var twin = new Connection(1, 18);
    twin.client.writer.psn(client.writer.psn());
    twin.server.writer.psn(server.writer.psn());
    for (int round = 0; round < 4; round++) {
      int xid = LINUX_XID + round;
      int twinKey = round < 2 ? 8 : 9;
      long at = (long) xid << 32;
      var call = nfs3Call(xid, WRITE).chunk(data(99, xid));
      var twinCall = nfs3Call(xid, WRITE).chunk(data(99, -xid));
      observer.see(client.msg(call, h -> h.readSegment(44, 9, 99, at)));
      observer.see(twin.client.msg(twinCall, h -> h.readSegment(44, twinKey, 99, at)));
      observer.see(server.acknowledge(), twin.server.acknowledge());
      var read = server.read(9, at, data(99, xid));
      var twinRead = twin.server.read(twinKey, at, data(99, -xid));
      observer.see(List.of(read.get(0), twinRead.get(0), twinRead.get(1), read.get(1)));
      observer.see(server.msg(reply(xid)), twin.server.msg(reply(xid)));

      assertThat(observer.bytes().subList(4 * round, 4 * round + 2))
          .containsExactly(twinCall.whole(), call.whole());
    }
  }

  @Test
  void readDataMayComeBeforeItsRequest() {
    observer.see(writeCall(1), server.read(9, 0, data(99, 1)).reversed()).finish();

    assertThat(observer.bytes()).containsExactly(nfs3Call(1, WRITE).chunk(data(99, 1)).whole());
  }

  @Test
  void aReusedQueuePairStartsAfresh() {
    for (int xid = 1; xid <= 3; xid++) {
      client.writer.psn(9_000_000 - 2_000_000 * xid);
      server.writer.psn(3_000_000 - 1_000_000 * xid);
      observer.see(writeCall(xid), server.read(9, 0, data(99, xid)), server.msg(reply(xid)));
      assertThat(observer.bytes()).contains(nfs3Call(xid, WRITE).chunk(data(99, xid)).whole());
    }
    assertThat(observer.messages).hasSize(6);
  }

  @Test
  void anErrorEndsItsCall() {
    observer.see(writeCall(1), server.send(words(1, 1, 8, 4, 2))).finish();

    assertThat(observer.incomplete)
        .containsExactly("call xid=0x00000001 NFSv3 WRITE REFUSED missing=[0..98]");
    assertThat(observer.others)
        .containsExactly(
            "error xid=0x00000001 NFSv3 WRITE latency=1us ERROR xid=0x00000001 credits=8 ERR_CHUNK");
  }

  @Test
  void theRetiredProcsAreUnderstood() {
    byte[] header = words(1, 1, 8, 2, 4096, 1024, 0, 0, 0);
    byte[] call = nfs3Call(1, 0).whole();

    observer.see(client.send(ByteBuffer.allocate(76).put(header).put(call).array()));
    observer.see(client.send(words(1, 1, 8, 3)));

    assertThat(observer.bytes()).containsExactly(call);
    assertThat(observer.others).isEmpty();
  }

  @Test
  void ordinarySendsAreNotRpc() {
    observer.see(
        client.send(new byte[16]),
        client.send(words(7, 1, 1, 3)),
        client.send(words(7, 1, 1, 4, 2)),
        client.send(words(1, 1, 1, 4, 1, 1, 1)),
        client.send(words(7, 1, 1, 1, 0, 0, 1, 0)),
        client.send(words(0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0)),
        client.send(words(7, 1, 1, 0, 0, 0, 0, 8, 1, 0, 0, 0, 0)),
        client.send(words(7, 1, 1, 0, 0, 0, 0, 7, 0, 3, 0, 0, 0, 0, 0, 0, 0)),
        client.send(data(5000, 1)),
        client.write(1, 0, data(5000, 1)));

    assertThat(observer.finish().tracker.counters().toString()).doesNotContainPattern("[1-9]");
  }

  @Test
  void badMessagesOfAnRpcConnectionAreReported() {
    observer.see(
        client.msg(nfs3Call(1, WRITE), h -> h.readSegment(44, 9, 8, 0)),
        client.nomsg(2, h -> h.readSegment(0, 8, 40, 0)),
        server.read(8, 0, nfs3Call(3, 0).whole()),
        server.msg(reply(2)),
        client.send(data(50, 1)));

    assertThat(observer.incomplete)
        .containsExactly(
            "call xid=0x00000001 NFSv3 WRITE MALFORMED missing=[]",
            "call xid=0x00000002 MALFORMED missing=[]");
    assertThat(observer.others).containsExactly("unreadable 50");
  }

  @Test
  void aHandlerThatThrowsHarmsNoLaterMessage() {
    var throwing =
        new Observer() {
          @Override
          public void onMessage(RpcMessage rpc) {
            if (rpc.xid() == 1 && rpc.isCall()) {
              throw new IllegalStateException();
            }
            super.onMessage(rpc);
          }
        };
    throwing.see(writeCall(1), server.read(9, 0, data(99, 1)));
    assertThatIllegalStateException().isThrownBy(() -> throwing.see(server.msg(reply(1))));
    throwing.see(writeCall(2), server.read(9, 0, data(99, 2))).finish();

    assertThat(throwing.bytes())
        .containsExactlyInAnyOrder(reply(1).whole(), nfs3Call(2, WRITE).chunk(data(99, 2)).whole());
    assertThat(throwing.tracker.heldBytes()).isZero();
  }

  static List<byte[]> readCall(End client, int xid, int length) {
    return client.msg(nfs3Call(xid, READ), h -> h.writeChunk().segment(9, length, 0));
  }

  static List<byte[]> readReply(End server, int xid, byte[] data) {
    return server.msg(nfs3ReadReply(xid, data), h -> h.writeChunk().segment(9, data.length, 0));
  }

  private List<byte[]> writeCall(int xid) {
    return client.msg(nfs3Call(xid, WRITE).chunk(data(99, xid)), h -> h.readSegment(44, 9, 99, 0));
  }

  private static byte[] words(int... words) {
    var bytes = ByteBuffer.allocate(4 * words.length);
    bytes.asIntBuffer().put(words);
    return bytes.array();
  }
}
