package io.restitch.benchmarks;

import io.restitch.rdma.dapl.DaplAddress;
import io.restitch.rdma.dapl.DaplAgreement;
import io.restitch.rdma.dapl.DaplOp;
import io.restitch.rdma.dapl.DaplSettings;
import io.restitch.rdma.dapl.ScmConnection;
import io.restitch.rdma.dapl.ScmMessage;
import io.restitch.rdma.dapl.ScmSocket;
import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.Gid;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.OptionalInt;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** DAPL's request to and from a record, and a whole handshake on a loopback socket. */
@State(Scope.Thread)
public class DaplBenchmark {
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final DaplSettings SETTINGS = DaplSettings.of(4096);
  private static final int LENGTH = 148 + 48;

  private final MemorySegment in = Arena.ofAuto().allocate(LENGTH);
  private final MemorySegment out = Arena.ofAuto().allocate(LENGTH);
  private final ByteBuffer scratch = ByteBuffer.allocateDirect(LENGTH);
  private final ScmMessage request;
  private final PlainRequest plain;
  private final ServerSocketChannel server;

  /** What a program with no library would keep. */
  @SuppressWarnings("ArrayRecordComponent") // The peer pays for no wrapper.
  public record PlainRequest(
      int version,
      int op,
      int readsIn,
      int mtuCode,
      int lid,
      int qp,
      long gidHigh,
      long gidLow,
      int qpType,
      int port,
      int ipv4,
      byte[] privateData) {}

  public DaplBenchmark() {
    var local = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
    try {
      server = ServerSocketChannel.open().bind(local);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    request =
        new ScmMessage(
            9,
            DaplOp.REQ,
            DaplAddress.rc(1, new Gid(2, 3), 17),
            ScmSocket.of(local),
            OptionalInt.of(4),
            OptionalInt.of(3),
            Bytes.of(new byte[] {1, 2}).paddedTo(48));
    request.encode(in, 0);
    plain = read(in);
  }

  @Setup
  public void check() {
    encodeByHand();
    if (out.mismatch(in) != -1 || !decode().equals(request) || negotiate().mtuBytes() != 1024) {
      throw new IllegalStateException("the codecs disagree");
    }
  }

  @TearDown
  public void close() throws IOException {
    server.close();
  }

  @Benchmark
  @Versus(peers = "decodeByHand", target = 0.8)
  public ScmMessage decode() {
    return ScmMessage.decode(in, 0, LENGTH).orElseThrow();
  }

  @Benchmark
  public PlainRequest decodeByHand() {
    return read(in);
  }

  private static PlainRequest read(MemorySegment in) {
    int start = in.get(INT, 0);
    int version = start >>> 16;
    byte[] data = new byte[in.get(INT, 16) >>> 16];
    MemorySegment.copy(in, ValueLayout.JAVA_BYTE, version < 8 ? 150 : 148, data, 0, data.length);
    return new PlainRequest(
        version,
        start & 0xFFFF,
        version >= 7 ? in.get(INT, 28) >>> 24 : -1,
        version >= 9 ? in.get(INT, 32) >>> 24 : -1,
        in.get(INT, 36) & 0xFFFF,
        in.get(INT, 40),
        in.get(LONG, 44),
        in.get(LONG, 52),
        in.get(INT, 60) & 0xFF,
        in.get(INT, 64) & 0xFFFF,
        in.get(INT, 68),
        data);
  }

  @Benchmark
  @Versus(peers = "encodeByHand", target = 0.8)
  public int encode() {
    return request.encode(out, 0);
  }

  @Benchmark
  public void encodeByHand() {
    PlainRequest p = plain;
    out.set(LONG, 0, (long) ((p.version << 16) | p.op) << 32);
    out.set(LONG, 8, 0);
    out.set(LONG, 16, (long) p.privateData.length << 48);
    out.set(LONG, 24, (long) p.readsIn << 24);
    out.set(LONG, 32, ((long) p.mtuCode << 56) | p.lid);
    out.set(INT, 40, p.qp);
    out.set(LONG, 44, p.gidHigh);
    out.set(LONG, 52, p.gidLow);
    out.set(INT, 60, p.qpType);
    out.set(INT, 64, 0x0200_0000 | p.port);
    out.set(INT, 68, p.ipv4);
    out.set(INT, 72, 0);
    for (int at = 76; at < 148; at += 8) {
      out.set(LONG, at, 0);
    }
    MemorySegment.copy(p.privateData, 0, out, ValueLayout.JAVA_BYTE, 148, p.privateData.length);
  }

  @Benchmark
  public DaplAgreement negotiate() {
    return SETTINGS.negotiate(request).orElseThrow();
  }

  @Benchmark
  @Versus(peers = "listenByHand")
  public DaplAgreement listen() throws IOException {
    try (SocketChannel peer = dial();
        var scm = ScmConnection.over(server.accept(), SETTINGS, Duration.ofSeconds(10))) {
      scm.awaitRequest().orElseThrow();
      peer.write(scratch.clear().putInt(0x00090005).flip());
      DaplAgreement agreed = scm.accept(request.source(), request.privateData()).orElseThrow();
      receive(peer, LENGTH);
      return agreed;
    }
  }

  /** The same bytes over the same sockets, with no parsing and no timeout. */
  @Benchmark
  public void listenByHand() throws IOException {
    try (SocketChannel peer = dial();
        SocketChannel listener = server.accept()) {
      listener.setOption(StandardSocketOptions.TCP_NODELAY, true);
      receive(listener, LENGTH);
      peer.write(scratch.clear().putInt(0x00090005).flip());
      listener.write(in.asByteBuffer());
      receive(listener, 4);
      receive(peer, LENGTH);
      listener.write(scratch.clear().putInt(0xDEAD).flip());
    }
  }

  /** Sends a request from a socket that closes with a reset, so that no port stays in use. */
  private SocketChannel dial() throws IOException {
    SocketChannel peer = SocketChannel.open(server.getLocalAddress());
    peer.setOption(StandardSocketOptions.SO_LINGER, 0)
        .setOption(StandardSocketOptions.TCP_NODELAY, true)
        .write(in.asByteBuffer());
    return peer;
  }

  private void receive(SocketChannel channel, int length) throws IOException {
    if (channel.read(scratch.clear()) != length) {
      throw new IllegalStateException("a short read: " + scratch);
    }
  }
}
