package io.restitch.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.MemoryNetwork;
import io.restitch.rdma.ud.UdEndpoint;
import io.restitch.rdma.ud.UdInterface;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * What one active message costs both of its ends, acks included, beside the in-memory link alone.
 * Payloads start in native memory and are kept on the heap, so both kinds of segment are in use.
 */
@State(Scope.Thread)
@OperationsPerInvocation(UdEndpointBenchmark.BURST)
public class UdEndpointBenchmark {
  static final int BURST = 32;

  /** The length of a message. */
  @Param({"64", "4088"})
  public int bytes;

  private final MemoryNetwork network = MemoryNetwork.builder().build();
  private final Link near = network.attach();
  private final Link far = network.attach();
  private final UdInterface sender = UdInterface.builder(near).build();
  private final UdInterface receiver =
      UdInterface.builder(far).onMessage(3, (_, buffer, at, _) -> check(buffer, at)).build();
  private final UdEndpoint endpoint = sender.connect(far.address());
  private final Link.Receiver bareReceiver = (_, buffer, at, _) -> check(buffer, at);
  private final MemorySegment payload = Arena.ofAuto().allocate(near.mtu());
  private long sent;
  private long received;
  private long nowNs;

  /** Connects, and lets the window grow. */
  @Setup
  public void setUp() {
    for (int i = 0; i < 4096; i++) {
      reliable();
    }
    while (endpoint.flush() != UdEndpoint.Result.OK) {
      poll();
    }
  }

  /** Checks that everything arrived, with no resend. */
  @TearDown
  public void tearDown() {
    if (received != sent || endpoint.resent() > 0) {
      throw new IllegalStateException(received + " of " + sent + " on " + endpoint);
    }
  }

  /** Sends, delivers and acknowledges a burst. */
  @Benchmark
  @Versus(peers = "bareLink")
  public void reliable() {
    for (int i = 0; i < BURST; i++) {
      payload.set(JAVA_LONG_UNALIGNED, 0, sent++);
      while (endpoint.send(3, payload, 0, bytes) != UdEndpoint.Result.OK) {
        poll();
      }
    }
    poll();
  }

  /** Sends and delivers a burst with no protocol, and keeps no copy for a resend. */
  @Benchmark
  public void bareLink() {
    for (int i = 0; i < BURST; i++) {
      payload.set(JAVA_LONG_UNALIGNED, 0, sent++);
      near.send(far.address(), payload, 0, bytes);
    }
    far.poll(bareReceiver, BURST);
  }

  private void poll() {
    nowNs += 1000;
    receiver.poll(nowNs);
    sender.poll(nowNs);
  }

  private void check(MemorySegment buffer, long offset) {
    if (buffer.get(JAVA_LONG_UNALIGNED, offset) != received++) {
      throw new IllegalStateException("out of order at " + received);
    }
  }
}
