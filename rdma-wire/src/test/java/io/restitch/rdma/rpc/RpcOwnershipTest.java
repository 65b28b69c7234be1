package io.restitch.rdma.rpc;

import static io.restitch.rdma.rpc.RpcTrackerTest.readCall;
import static io.restitch.rdma.rpc.RpcTrackerTest.readReply;
import static io.restitch.rdma.rpc.XdrBytes.data;
import static io.restitch.rdma.rpc.XdrBytes.nfs3Call;
import static io.restitch.rdma.rpc.XdrBytes.nfs3ReadReply;
import static io.restitch.rdma.rpc.XdrBytes.reply;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.rpc.Connection.End;
import io.restitch.rdma.rpc.Observer.Seen;
import io.restitch.sequencing.FaultSchedule;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A client that uses the same R_Key, address and length again, so that every READ or WRITE fits
 * another message's chunk as well as its own.
 */
class RpcOwnershipTest {
  private static final int ROUNDS = Integer.getInteger("restitch.ownershipRounds", 1000);
  private static final int WRITE = 7;
  private static final int LENGTH = 99;

  private final Observer observer = new Observer();
  private final Connection connection = new Connection(1, 17);
  private final End client = connection.client;
  private final End server = connection.server;
  private final List<String> wrong = new ArrayList<>();

  @Test
  void aLostWriteIsNotMadeUpFromTheOneBeforeInTheSameMemory() {
    observer.see(readCall(client, 1, 99), server.write(9, 0, data(99, 1)));
    readReply(server, 1, data(99, 1));
    observer.see(readCall(client, 2, 99));
    server.write(9, 0, data(99, 2));

    observer.see(readReply(server, 2, data(99, 2))).finish();

    assertThat(observer.messages).allMatch(seen -> seen.key().isCall());
    assertThat(observer.incomplete).singleElement().asString().endsWith("UNCERTAIN missing=[]");
  }

  @Test
  void aLostReadIsNotMadeUpFromTheOneAfterInTheSameMemory() {
    observer.see(writeCall(1), server.read(9, 0, data(99, 1)).subList(0, 1), server.msg(reply(1)));
    observer.see(writeCall(2), server.read(9, 0, data(99, 2)), server.msg(reply(2))).finish();

    assertThat(observer.bytes())
        .containsExactly(
            reply(1).whole(), nfs3Call(2, WRITE).chunk(data(99, 2)).whole(), reply(2).whole());
    assertThat(observer.incomplete)
        .containsExactly("call xid=0x00000001 NFSv3 WRITE CLOSED missing=[0..98]");
  }

  @Test
  void aReadFromBeforeTheFirstCallIsNotThatCalls() {
    observer.see(server.read(9, 0, data(99, 1)), server.msg(reply(1)), writeCall(2)).finish();

    assertThat(observer.bytes()).containsExactly(reply(1).whole());
    assertThat(observer.incomplete).singleElement().asString().contains("UNCERTAIN");
  }

  @Test
  void anUnrelatedLossCostsNothingThoughMemoryIsReused() {
    for (int xid = 1; xid <= 3; xid++) {
      observer.see(readCall(client, xid, 99), server.write(9, 0, data(99, xid)));
      observer.see(client.acknowledge());
      if (xid == 2) {
        server.msg(reply(77));
      }
      observer.see(readReply(server, xid, data(99, xid)));
    }

    assertThat(observer.finish().bytes())
        .hasSize(6)
        .contains(nfs3ReadReply(2, data(99, 2)).whole());
  }

  @Test
  void theFirstCallOfACaptureWaitsForItsReply() {
    observer.see(writeCall(1), server.read(9, 0, data(99, 1)));
    assertThat(observer.messages).isEmpty();

    observer.see(server.msg(reply(1)));

    assertThat(observer.bytes())
        .containsExactly(nfs3Call(1, WRITE).chunk(data(99, 1)).whole(), reply(1).whole());
  }

  @Test
  void aLaterCallComesWithItsLastRead() {
    for (int xid = 1; xid <= 16; xid++) {
      observer.see(exchange(connection, xid, 9, true));
    }

    observer.see(writeCall(17), server.read(9, 0, data(99, 17)));

    assertThat(observer.bytes().getLast())
        .isEqualTo(nfs3Call(17, WRITE).chunk(data(99, 17)).whole());
  }

  @Test
  void aRefusedCallIsNotMadeUpFromTheReadBeforeIt() {
    byte[] error = new byte[20];
    new RpcHeaderWriter().wrap(MemorySegment.ofArray(error), 0).chunkError(2, 8);

    observer.see(server.read(9, 0, data(99, 1)), server.msg(reply(1)));
    observer.see(writeCall(2), server.send(error)).finish();

    assertThat(observer.bytes()).containsExactly(reply(1).whole());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noLossAmongTheFirstExchangesMakesAWrongMessage(boolean isWrite) {
    var packets = new ArrayList<byte[]>();
    for (int xid = 1; xid <= (isWrite ? 2 : 3); xid++) {
      packets.addAll(exchange(connection, xid, 9, isWrite));
    }
    byte[] lastReply = packets.get(packets.size() - 2);
    for (int lost = 0; lost < 1 << packets.size(); lost++) {
      var captured = new ArrayList<>(packets);
      for (int i = packets.size() - 1; i >= 0; i--) {
        if ((lost >> i & 1) != 0) {
          captured.remove(i);
        }
      }
      // Without it, a call and the next one's READ can look just like a capture that lost nothing.
      if (captured.contains(lastReply)) {
        check(new Observer().see(captured), "lost " + Integer.toBinaryString(lost));
      }
    }
    assertThat(wrong).isEmpty();
  }

  @Test
  void noFaultScheduleMakesAWrongMessage() {
    long delivered = 0;
    for (int seed = 0; seed < ROUNDS; seed++) {
      var random = new Random(seed);
      var link = new Connection(1, 17);
      var run = new Observer();
      if (random.nextBoolean()) {
        link.announce(run.transport);
      }
      int buffers = 1 + random.nextInt(random.nextBoolean() ? 2 : 8);
      var packets = new ArrayList<byte[]>();
      for (int xid = 1, last = 4 * buffers + 4 + random.nextInt(40); xid <= last; xid++) {
        packets.addAll(exchange(link, xid, xid % buffers, random.nextBoolean()));
      }
      var faults =
          FaultSchedule.builder(seed)
              .loss(random.nextDouble(0.1))
              .bursts(random.nextDouble(0.05), 1 + random.nextInt(8))
              .reordering(random.nextDouble(0.3), 1 + random.nextInt(30))
              .duplication(0.05)
              .build();
      check(run.see(faults.apply(packets)), "seed " + seed);
      delivered += run.messages.size();
    }
    assertThat(wrong).isEmpty();
    assertThat(delivered).isGreaterThan(40L * ROUNDS);
  }

  private List<byte[]> writeCall(int xid) {
    return client.msg(nfs3Call(xid, WRITE).chunk(data(99, xid)), h -> h.readSegment(44, 9, 99, 0));
  }

  /** Notes each message that has bytes other than those of its own XID. */
  private void check(Observer observer, String run) {
    for (Seen seen : observer.finish().messages) {
      int xid = seen.key().xid();
      byte[] bytes = seen.loose().isEmpty() ? seen.bytes() : seen.loose().getFirst();
      int start = seen.loose().isEmpty() ? 44 : 0;
      if (bytes.length >= LENGTH
          && !Arrays.equals(bytes, start, start + LENGTH, data(LENGTH, xid), 0, LENGTH)) {
        wrong.add(run + ": " + seen.text());
      }
    }
  }

  /** Returns the packets of an NFS WRITE or READ whose data follows from its XID. */
  private static List<byte[]> exchange(Connection connection, int xid, int key, boolean isWrite) {
    End client = connection.client;
    End server = connection.server;
    byte[] data = data(LENGTH, xid);
    var packets = new ArrayList<byte[]>();
    if (isWrite) {
      packets.addAll(
          client.msg(nfs3Call(xid, WRITE).chunk(data), h -> h.readSegment(44, key, LENGTH, 0)));
      packets.addAll(server.acknowledge());
      packets.addAll(server.read(key, 0, data));
      packets.addAll(server.msg(reply(xid)));
    } else {
      packets.addAll(client.msg(nfs3Call(xid, 6), h -> h.writeChunk().segment(key, LENGTH, 0)));
      packets.addAll(server.write(key, 0, data));
      packets.addAll(
          server.msg(nfs3ReadReply(xid, data), h -> h.writeChunk().segment(key, LENGTH, 0)));
    }
    packets.addAll(client.acknowledge());
    return packets;
  }
}
