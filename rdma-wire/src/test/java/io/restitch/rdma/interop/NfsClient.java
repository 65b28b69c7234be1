package io.restitch.rdma.interop;

import static io.restitch.rdma.interop.Testbed.PATIENCE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.cm.RpcPrivateData;
import io.restitch.rdma.rpc.RpcHeader;
import io.restitch.rdma.rpc.RpcHeaderWriter;
import io.restitch.rdma.rpc.Segments;
import io.restitch.rdma.verbs.Connection;
import io.restitch.rdma.verbs.QueuePair;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** Just enough of NFS version 3 (RFC 1813) to read and write one file over RDMA. */
final class NfsClient implements AutoCloseable {
  /** How the data of a WRITE travels. */
  enum Call {
    INLINE,
    READ_CHUNK,
    LONG_CALL
  }

  /** How the data of a READ travels. */
  enum Reply {
    INLINE,
    WRITE_CHUNK,
    REPLY_CHUNK
  }

  static final int PORT = 20049;
  static final int MOUNT_PORT = 20048;
  private static final int INLINE_BYTES = 4096;
  private static final int NFS = 100003;
  private static final int MOUNT = 100005;
  private static final int MNT = 1;
  private static final int LOOKUP = 3;
  private static final int READ = 6;
  private static final int WRITE = 7;
  private static final int FILE_SYNC = 2;

  // Our region holds the SEND, the receive, and two segments with a gap between them.
  private static final int RECEIVE_AT = INLINE_BYTES;
  private static final int FIRST_AT = 2 * INLINE_BYTES;
  private static final int FIRST_BYTES = 4096;
  private static final int SECOND_AT = 5 * INLINE_BYTES;

  /** The server answers a repeated XID from its cache, even on a new connection. */
  private static final AtomicInteger XIDS = new AtomicInteger();

  private final Side side = new Side(0, QueuePair.Type.RC);
  private final Connection connection;
  private final RpcHeaderWriter writer = new RpcHeaderWriter();
  private final RpcHeader header = new RpcHeader();
  private final byte[] file;
  private int xid;

  NfsClient(String export, String name) throws IOException {
    byte[] folder = mount(export);
    connection = Connection.resolve(new InetSocketAddress(Testbed.ip(1), PORT), PATIENCE);
    var ours = new RpcPrivateData(false, INLINE_BYTES, INLINE_BYTES);
    connection.connect(side.queuePair, ours.encode(), PATIENCE);
    var theirs = RpcPrivateData.find(connection.peerPrivateData()).orElseThrow();
    assertThat(ours.inlineBytesTo(theirs)).isEqualTo(INLINE_BYTES);

    ByteBuffer call = opaque(opaque(call(NFS, LOOKUP), folder), name.getBytes(US_ASCII));
    file = opaque(results(exchange(begin().msg(xid, 1), bytes(call))));
  }

  /** Writes to the file, and returns the whole RPC call. */
  byte[] write(long offset, byte[] data, Call how) {
    ByteBuffer call =
        opaque(call(NFS, WRITE), file).putLong(offset).putInt(data.length).putInt(FILE_SYNC);
    int position = call.position() + Integer.BYTES;
    byte[] whole = bytes(opaque(call, data));
    byte[] reply =
        switch (how) {
          case INLINE -> exchange(begin().msg(xid, 1), whole);
          case READ_CHUNK ->
              exchange(expose(begin().msg(xid, 1), position, data), Arrays.copyOf(whole, position));
          case LONG_CALL -> exchange(expose(begin().nomsg(xid, 1), 0, whole), new byte[0]);
        };
    ByteBuffer results = skipIfPresent(skipIfPresent(results(reply), 24), 84);
    assertThat(results.getInt()).as("bytes written").isEqualTo(data.length);
    return whole;
  }

  byte[] read(long offset, int length, Reply how) {
    byte[] call = bytes(opaque(call(NFS, READ), file).putLong(offset).putInt(length));
    RpcHeaderWriter rdma = begin().msg(xid, 1);
    if (how != Reply.INLINE) {
      (how == Reply.WRITE_CHUNK ? rdma.writeChunk() : rdma.replyChunk())
          .segment(side.region.rkey(), FIRST_BYTES, side.region.address() + FIRST_AT)
          .segment(side.region.rkey(), length + 512L, side.region.address() + SECOND_AT);
    }
    byte[] reply = exchange(rdma, call);
    assertThat(header.proc())
        .isEqualTo(how == Reply.REPLY_CHUNK ? RpcHeader.Proc.NOMSG : RpcHeader.Proc.MSG);
    ByteBuffer results =
        skipIfPresent(results(how == Reply.REPLY_CHUNK ? filled(header.replyChunk()) : reply), 84);
    assertThat(results.getInt()).as("bytes read").isEqualTo(length);
    results.getInt(); // end of file
    if (how != Reply.WRITE_CHUNK) {
      return opaque(results);
    }
    assertThat(results.getInt()).isEqualTo(length);
    return filled(header.writeChunk(0));
  }

  @Override
  public void close() {
    connection.close();
    side.close();
  }

  private byte[] mount(String export) throws IOException {
    try (var socket = new DatagramSocket(0, Testbed.ip(0))) {
      socket.setSoTimeout((int) PATIENCE.toMillis());
      byte[] call = bytes(opaque(call(MOUNT, MNT), export.getBytes(US_ASCII)));
      socket.send(new DatagramPacket(call, call.length, Testbed.ip(1), MOUNT_PORT));
      byte[] reply = new byte[512];
      socket.receive(new DatagramPacket(reply, reply.length));
      return opaque(results(reply));
    }
  }

  private RpcHeaderWriter begin() {
    return writer.wrap(side.region.memory(), 0);
  }

  /** Offers bytes as a read chunk of two segments. */
  private RpcHeaderWriter expose(RpcHeaderWriter rdma, int position, byte[] bytes) {
    side.put(FIRST_AT, Arrays.copyOf(bytes, FIRST_BYTES));
    side.put(SECOND_AT, Arrays.copyOfRange(bytes, FIRST_BYTES, bytes.length));
    int rkey = side.region.rkey();
    return rdma.readSegment(position, rkey, FIRST_BYTES, side.region.address() + FIRST_AT)
        .readSegment(position, rkey, bytes.length - FIRST_BYTES, side.region.address() + SECOND_AT);
  }

  /** Returns what the server says that it wrote to a chunk. */
  private byte[] filled(Segments chunk) {
    ByteBuffer all = ByteBuffer.allocate((int) chunk.totalLength());
    for (int i = 0; i < chunk.count(); i++) {
      all.put(side.get(chunk.offset(i) - side.region.address(), (int) chunk.length(i)));
    }
    return all.array();
  }

  /**
   * Sends the header and {@code inline}, aims {@link #header} at the reply, and returns its rest.
   */
  private byte[] exchange(RpcHeaderWriter rdma, byte[] inline) {
    int headerLength = rdma.end();
    side.put(headerLength, inline);
    side.queuePair.receives().receive(1, side.region, RECEIVE_AT, INLINE_BYTES).post();
    side.queuePair
        .sends()
        .send(2, side.region, 0, headerLength + inline.length)
        .unsignaled()
        .post();
    int length = side.succeeded(1).getFirst().length();
    assertThat(header.wrap(side.region.memory(), RECEIVE_AT, length))
        .isEqualTo(RpcHeader.Result.OK);
    assertThat(header.xid()).isEqualTo(xid);
    assertThat(header.credits()).isPositive();
    return side.get(RECEIVE_AT + header.encodedLength(), length - header.encodedLength());
  }

  /** Starts a call of version 3, with AUTH_SYS credentials for root. */
  private ByteBuffer call(int program, int procedure) {
    ByteBuffer call = ByteBuffer.allocate(Side.REGION_BYTES);
    xid = XIDS.incrementAndGet();
    call.putInt(xid).putInt(0).putInt(2).putInt(program).putInt(3).putInt(procedure);
    return opaque(call.putInt(1), new byte[20]).putLong(0);
  }

  /** Checks that the call was accepted and succeeded, and returns what follows its status. */
  private ByteBuffer results(byte[] reply) {
    ByteBuffer in = ByteBuffer.wrap(reply);
    int[] words = new int[7];
    Arrays.setAll(words, i -> in.getInt());
    assertThat(words).containsExactly(xid, 1, 0, 0, 0, 0, 0);
    return in;
  }

  private static ByteBuffer skipIfPresent(ByteBuffer in, int length) {
    return in.getInt() == 0 ? in : in.position(in.position() + length);
  }

  private static ByteBuffer opaque(ByteBuffer out, byte[] bytes) {
    return out.putInt(bytes.length).put(bytes).put(new byte[-bytes.length & 3]);
  }

  private static byte[] opaque(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  private static byte[] bytes(ByteBuffer out) {
    byte[] bytes = new byte[out.flip().remaining()];
    out.get(bytes);
    return bytes;
  }
}
