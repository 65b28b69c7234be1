package io.restitch.rdma.rpc;

import static io.restitch.rdma.rpc.RpcTrackerTest.readCall;
import static io.restitch.rdma.rpc.RpcTrackerTest.readReply;
import static io.restitch.rdma.rpc.XdrBytes.data;
import static io.restitch.rdma.rpc.XdrBytes.nfs3Call;
import static io.restitch.rdma.rpc.XdrBytes.nfs3ReadReply;
import static io.restitch.rdma.rpc.XdrBytes.reply;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.rpc.Connection.End;
import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.transport.PacketSink;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.testing.Allocation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RpcLimitsTest {
  private static final long LIMIT = 1 << 18;

  private final Observer observer = new Observer(settings -> settings.maxBytes(LIMIT));
  private final Connection connection = new Connection(1, 17);
  private final End client = connection.client;
  private final End server = connection.server;

  @Test
  void aCallWhoseChunksNeverComeAgesOutAndIsFreed() {
    observer.see(client.msg(nfs3Call(0, 0)), server.acknowledge(), server.msg(reply(0)));
    long idleBytes = observer.tracker.heldBytes();
    observer.see(
        client.msg(nfs3Call(1, 7).chunk(data(900, 1)), h -> h.readSegment(44, 9, 900, 0)),
        server.read(9, 300, data(300, 1)));

    observer.nowNs += TimeUnit.SECONDS.toNanos(60);
    observer.see(server.msg(nfs3Call(2, 0)), client.msg(reply(2)));

    assertThat(observer.incomplete)
        .containsExactly("call xid=0x00000001 NFSv3 WRITE AGED missing=[0..299, 600..899]");
    assertThat(observer.others).containsExactly("unanswered call xid=0x00000001 NFSv3 WRITE AGED");
    assertThat(observer.tracker.heldBytes()).isEqualTo(idleBytes);
  }

  @Test
  void aDisconnectIsGivenAsTheReason() {
    connection.announce(observer.transport);
    observer.see(client.nomsg(1, h -> h.readSegment(0, 9, 900, 0)));

    observer.transport.disconnect(client.host, server.destQp, server.host, client.destQp);

    assertThat(observer.finish().incomplete)
        .containsExactly("call xid=0x00000001 DISCONNECTED missing=[0..899]");
  }

  @ParameterizedTest
  @ValueSource(longs = {LIMIT + 1, 1L << 31, (1L << 32) - 1})
  void hugeLengthsAreRefusedAtOnce(long length) {
    observer.see(
        client.nomsg(1, h -> h.readSegment(0, 9, length, -1)),
        client.msg(nfs3Call(2, 7), h -> h.readSegment(40, 9, length, 0)),
        client.msg(nfs3Call(3, 7), h -> h.readSegment(length & ~3, 9, 4, 0)),
        server.nomsg(1, h -> h.writeChunk().replyChunk().segment(9, length, 0)),
        server.msg(reply(2), h -> h.writeChunk().segment(9, length, 0).segment(9, length, 0)));

    assertThat(observer.tracker.heldBytes()).isLessThan(8192);
    assertThat(observer.finish().incomplete)
        .hasSize(5)
        .allMatch(line -> line.contains(line.contains("0x00000003") ? "MALFORMED" : "TOO_LARGE"));
  }

  @ParameterizedTest
  @ValueSource(ints = {4096, 4097})
  void aMessageMayHaveSoManySegments(int segments) {
    var roomy = new Observer();
    var reply = nfs3ReadReply(1, data(segments, 1));
    roomy.see(readCall(client, 1, segments), server.write(9, 0, data(segments, 1)));

    roomy.see(
        server.msg(
            reply,
            header -> {
              header.writeChunk();
              for (int at = 0; at < segments; at++) {
                header.segment(9, 1, at);
              }
              return header;
            }));

    if (segments == 4096) {
      assertThat(roomy.bytes().getLast()).isEqualTo(reply.whole());
    } else {
      assertThat(roomy.incomplete).singleElement().asString().contains("TOO_LARGE");
    }
  }

  @Test
  void memoryFollowsTheBytesThatCame() {
    var roomy = new Observer(settings -> settings.maxBytes(1L << 31));
    int[] xid = {0};
    long allocated =
        Allocation.onceWarm(
            () ->
                roomy.see(
                    client.nomsg(++xid[0], h -> h.readSegment(0, xid[0], 1 << 30, 0)),
                    server.read(xid[0], (1 << 30) - 100, data(100, 1))));

    assertThat(allocated).isLessThan(100_000);
    assertThat(roomy.finish().incomplete).allMatch(line -> line.endsWith("[0..1073741723]"));
  }

  @Test
  void oneReadCannotFillManySegments() {
    observer.see(
        client.msg(
            nfs3Call(1, 7).words(200),
            h -> h.readSegment(44, 9, 100, 0).readSegment(44, 9, 100, 0)),
        server.read(9, 0, data(100, 1)));
    assertThat(observer.messages).isEmpty();

    observer.see(server.read(9, 0, data(100, 1)), server.msg(reply(1)));

    assertThat(observer.bytes().getFirst()).hasSize(244);
  }

  @Test
  void aChunkMayComeInThousandsOfOperationsInAnyOrder() {
    var roomy = new Observer();
    byte[] data = data(5000 * 4, 1);
    var writes = new ArrayList<byte[]>();
    roomy.see(readCall(client, 1, data.length));
    for (int at = 0; at < data.length; at += 4) {
      writes.addAll(server.write(9, at, Arrays.copyOfRange(data, at, at + 4)));
    }

    roomy.see(readReply(server, 1, data), writes.reversed());

    assertThat(roomy.bytes().getLast()).isEqualTo(nfs3ReadReply(1, data).whole());
  }

  @Test
  void aFloodOfCallsWithoutTheirChunksIsReported() {
    End flooder = new Connection(2, 17).client;
    flood(xid -> observer.see(flooder.nomsg(xid, h -> h.readSegment(0, 9, 4096, 0))));
    assertThat(observer.incomplete)
        .hasSizeGreaterThan(4000)
        .allMatch(s -> s.contains("BYTE_LIMIT"));
  }

  @Test
  void aFloodOfConnectionsWithOneXidIsReported() {
    flood(qp -> observer.see(new Connection(2, 100 + qp).client.msg(nfs3Call(7, 0))));
    assertThat(observer.tracker.counters().unanswered()).isGreaterThan(4000);
  }

  @Test
  void aFloodOfUnclaimedWritesIsCounted() {
    End flooder = new Connection(2, 17).server;
    observer.see(flooder.msg(reply(1)));
    flood(i -> observer.see(flooder.write(9, i, data(200, 1))));
    assertThat(observer.tracker.counters().unclaimed()).isGreaterThan(4000);
  }

  @Test
  void bulkTrafficThatIsNotRpcIsSoonLetGo() {
    End bulk = new Connection(2, 17).server;
    flood(i -> observer.see(bulk.write(9, i, data(200, 1))));
    assertThat(observer.tracker.heldBytes()).isLessThan(4096);
  }

  @Test
  void aReplyThatLacksOnlyItsCallOutlivesItsWritesAtTheLimit() {
    observer.see(server.write(9, 0, data(999, 1)), readReply(server, 1, data(999, 1)));
    End flooder = new Connection(2, 17).client;
    for (int xid = 0; xid < 1000; xid++) {
      observer.see(flooder.msg(nfs3Call(xid, 0)));
    }

    assertThat(observer.incomplete).isEmpty();
    assertThat(observer.texts()).contains("reply xid=0x00000001 1044 bytes, chunks apart");
  }

  @Test
  void makesNoGarbage() {
    var tracker = RpcTracker.create(_ -> {});
    PacketSink parser = PacketSink.parsing(Fabric.ROCE_V2, tracker);
    var frame = MemorySegment.ofArray(new byte[2048]);
    PacketSink sink =
        (buffer, offset, length) -> {
          MemorySegment.copy(buffer, offset, frame, 0, length);
          parser.accept(frame, 0, length);
        };
    var caller = new PacketWriter(Fabric.ROCE_V2, Host.ipv4(1), Host.ipv4(2), sink).destQp(17);
    var responder = new PacketWriter(Fabric.ROCE_V2, Host.ipv4(2), Host.ipv4(1), sink).destQp(18);
    var header = new RpcHeaderWriter();
    var send = MemorySegment.ofArray(new byte[256]);
    var data = MemorySegment.ofArray(data(5001, 1));
    var call = MemorySegment.ofArray(nfs3Call(0, 6).words(5001).reduced());
    var reply = MemorySegment.ofArray(nfs3ReadReply(0, new byte[5001]).reduced());
    int[] xid = {0};
    Runnable exchanges =
        () -> {
          for (int i = 0; i < 50; i++) {
            int id = ++xid[0];
            BigEndian.put32(call, 0, id);
            BigEndian.put32(reply, 0, id);
            header.wrap(send, 0).msg(id, 1).readSegment(44, id, 5001, 0);
            int at = header.writeChunk().segment(-id, 5001, 0).end();
            MemorySegment.copy(call, 0, send, at, 44);
            caller.send(send, 0, at + 44);
            caller.readResponse(responder.readRequest(0, id, 5001), data, 0, 5001);
            responder.write(0, -id, data, 0, 5001);
            at = header.msg(id, 1).writeChunk().segment(-id, 5001, 0).end();
            MemorySegment.copy(reply, 0, send, at, 44);
            responder.send(send, 0, at + 44);
          }
        };

    assertThat(Allocation.onceWarm(exchanges)).isZero();
    assertThat(tracker.counters().replies()).isEqualTo(xid[0]);
    assertThat(tracker.counters().withLooseChunks()).isZero();
  }

  /** Runs a flood, with honest exchanges that stay open across parts of it. */
  private void flood(IntConsumer step) {
    for (int xid = 0; xid < 100; xid++) {
      observer.see(readCall(client, xid, 999), server.write(9, 0, data(999, xid)));
      for (int i = 0; i < 50; i++) {
        step.accept(50 * xid + i);
        assertThat(observer.tracker.heldBytes()).isLessThanOrEqualTo(LIMIT);
      }
      observer.see(readReply(server, xid, data(999, xid)));
      assertThat(observer.messages.getLast().bytes())
          .isEqualTo(nfs3ReadReply(xid, data(999, xid)).whole());
    }
  }
}
