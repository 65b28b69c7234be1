package io.restitch.benchmarks;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.MemoryNetwork;
import io.restitch.rdma.link.UdpLink;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A datagram sent and received on each link, in bursts, beside what lies beneath that link. */
@State(Scope.Thread)
@OperationsPerInvocation(LinkBenchmark.BURST)
@SuppressWarnings("NullAway.Init") // JMH calls setUp before any benchmark
public class LinkBenchmark {
  static final int BURST = 16;

  /** The length of a datagram. */
  @Param({"256", "4096"})
  public int bytes;

  private final ByteBuffer outgoing = ByteBuffer.allocateDirect(4096);
  private final ByteBuffer incoming = ByteBuffer.allocateDirect(4096);
  private final MemorySegment payload = MemorySegment.ofBuffer(outgoing).fill((byte) 1);
  private final MemorySegment slots = MemorySegment.ofArray(new byte[BURST * 4096]);
  private final MemoryNetwork network = MemoryNetwork.builder().build();
  private final Link memorySender = network.attach();
  private final Link memoryReceiver = network.attach();
  private final Link.Receiver reader = this::read;
  private Link udpSender;
  private Link udpReceiver;
  private DatagramChannel channelSender;
  private DatagramChannel channelReceiver;
  private SocketAddress channelTarget;
  private long sent;
  private long received;

  /** Opens the sockets, on the loopback address. */
  @Setup
  public void setUp() throws IOException {
    var local = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
    udpSender = UdpLink.bind(local);
    udpReceiver = UdpLink.bind(local);
    channelSender = DatagramChannel.open(StandardProtocolFamily.INET).bind(local);
    channelReceiver = DatagramChannel.open(StandardProtocolFamily.INET).bind(local);
    channelSender.configureBlocking(false);
    channelReceiver.configureBlocking(false);
    channelTarget = channelReceiver.getLocalAddress();
  }

  /** Checks that the last byte of every datagram arrived. */
  @TearDown
  public void tearDown() throws IOException {
    udpSender.close();
    udpReceiver.close();
    channelSender.close();
    channelReceiver.close();
    if (received != sent) {
      throw new IllegalStateException(received + " of " + sent + " datagrams arrived");
    }
  }

  /** Uses the in-memory link, with no faults. */
  @Benchmark
  @Versus(peers = "copy")
  public void memory() {
    burst(memorySender, memoryReceiver);
  }

  /** Copies each datagram into a slot. */
  @Benchmark
  public void copy() {
    for (long i = 0; i < BURST; i++, sent++) {
      MemorySegment.copy(payload, 0, slots, i * 4096, bytes);
    }
    for (long i = 0; i < BURST; i++) {
      received += slots.get(ValueLayout.JAVA_BYTE, i * 4096 + bytes - 1);
    }
  }

  /** Uses the UDP link. */
  @Benchmark
  @Versus(peers = "channel")
  public void udp() {
    burst(udpSender, udpReceiver);
  }

  /** Uses two bare channels with direct buffers. */
  @Benchmark
  public void channel() throws IOException {
    for (int i = 0; i < BURST; i++, sent++) {
      channelSender.send(outgoing.clear().limit(bytes), channelTarget);
    }
    for (int i = 0; i < BURST && channelReceiver.receive(incoming.clear()) != null; i++) {
      received += incoming.get(incoming.position() - 1);
    }
  }

  private void burst(Link sender, Link receiver) {
    for (int i = 0; i < BURST; i++, sent++) {
      sender.send(receiver.address(), payload, 0, bytes);
    }
    receiver.poll(reader, BURST);
  }

  private void read(Address from, MemorySegment buffer, long offset, int length) {
    received += buffer.get(ValueLayout.JAVA_BYTE, offset + length - 1);
  }
}
