package io.restitch.rdma.rpc;

import static io.restitch.rdma.rpc.RpcTrackerTest.readCall;
import static io.restitch.rdma.rpc.RpcTrackerTest.readReply;
import static io.restitch.rdma.rpc.XdrBytes.data;
import static io.restitch.rdma.rpc.XdrBytes.nfs3Call;
import static io.restitch.rdma.rpc.XdrBytes.nfs3ReadReply;
import static io.restitch.rdma.rpc.XdrBytes.reply;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.rpc.Connection.End;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** An NFS READ, whose two headers have 52 bytes, under ever shorter snap lengths. */
class RpcSnapLengthTest {
  private static final int IP_TO_BTH_BYTES = 40;
  private static final byte[] DATA = data(999, 1);

  private final Observer observer = new Observer();
  private final Connection connection = new Connection(1, 17);
  private final End client = connection.client;
  private final End server = connection.server;

  @Test
  void aCutInTheRpcMessageIsNoLoss() {
    read(52 + 36);

    assertThat(observer.texts().getLast()).endsWith("1044 bytes, cut");
    assertThat(observer.bytes().getLast())
        .isEqualTo(Arrays.copyOf(nfs3ReadReply(2, DATA).whole(), 36));
  }

  @Test
  void aCutBeforeTheMessageTypeIsNoLoss() {
    read(52 + 2);

    assertThat(observer.texts())
        .endsWith(
            "call xid=0x00000002 40 bytes, cut",
            "reply xid=0x00000002 latency=5us 1044 bytes, cut");
  }

  @Test
  void aCutInTheChunkListsIsGivenAsTheReason() {
    read(40);

    assertThat(observer.incomplete)
        .containsExactly(
            "call xid=0x00000002 SNAP_LENGTH missing=[]",
            "reply xid=0x00000002 latency=5us SNAP_LENGTH missing=[]");
    assertThat(observer.others).isEmpty();
  }

  @Test
  void withChunksOnTheBackchannelACallIsNotToldFromAReply() {
    observer.see(readCall(client, 8, 99), server.acknowledge(), readCall(server, 9, 99));

    read(40);

    assertThat(observer.incomplete).isEmpty();
    assertThat(observer.others).containsExactly("unreadable 92", "unreadable 96");
  }

  /** Shows a small exchange and then the READ, with so many bytes of each SEND. */
  private void read(int sendBytes) {
    observer.snapLength = IP_TO_BTH_BYTES + sendBytes;
    observer.see(client.msg(nfs3Call(1, 1)), server.acknowledge(), server.msg(reply(1)));
    observer.see(readCall(client, 2, 999), server.write(9, 0, DATA), readReply(server, 2, DATA));
  }
}
