package io.restitch.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.rdma.ud.UdEndpoint;
import io.restitch.rdma.ud.UdInterface;
import io.restitch.rdma.ud.UdInterfaceBuilder;
import io.restitch.sequencing.Deadlines;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * The goodput of one UD connection over a link that reorders, on a simulated clock.
 *
 * <p>The link carries 25 Gb/s each way with 5 us of latency and loses nothing. It delays 5% of
 * packets, acks included, by one to eight times what a data packet takes to send. The two runs
 * differ only in whether the receiver holds early packets or drops them as UCX does; the sender
 * follows UCX's rules in both. A NACK starts no resend, so dropping pays three ticks for each
 * reordering: 30 ms at UCX's default. The ratio at the tuned tick is the fair one to quote.
 */
public final class UdGoodput {
  /** UCX's default tick. */
  public static final long UCX_TICK_NS = TimeUnit.MILLISECONDS.toNanos(10);

  /** The tick at which dropping does best on this link: three just outlast a round trip. */
  public static final long TUNED_TICK_NS = TimeUnit.MICROSECONDS.toNanos(4);

  private static final int MESSAGES = 200_000;
  private static final int MESSAGE_BYTES = 1024;
  private static final int AM_ID = 3;
  private static final int GIGABITS_PER_SECOND = 25;
  private static final long LATENCY_NS = 5_000;
  private static final double REORDERING = 0.05;
  private static final int MAX_OVERTAKERS = 8;

  /** What RoCEv2 on IPv4 adds to a UD payload, from the preamble to the gap between frames. */
  private static final int FRAMING_BYTES = 90;

  private record Datagram(long arrivalNs, long order, MemorySegment bytes) {}

  private final SplittableRandom random = new SplittableRandom(1);
  private long nowNs;
  private int received;

  private UdGoodput() {}

  /** Prints both modes over a range of ticks, which shows the best one for dropping. */
  public static void main(String[] args) {
    for (long tickUs : new long[] {2, 3, 4, 5, 7, 10, 20, 100, 10_000}) {
      double holding = nsPerMessage(true, tickUs * 1000);
      double dropping = nsPerMessage(false, tickUs * 1000);
      System.out.printf(
          "tick %d us: holding %.0f ns a message, dropping %.0f, ratio %.1f%n",
          tickUs, holding, dropping, dropping / holding);
    }
  }

  /** Returns the simulated nanoseconds a message takes, and throws if any comes out wrong. */
  public static double nsPerMessage(boolean holding, long tickNs) {
    return new UdGoodput().run(holding, tickNs);
  }

  private double run(boolean holding, long tickNs) {
    var near = new Port(1);
    var far = new Port(2);
    near.peer = far;
    far.peer = near;
    UdInterface sender = settings(near, holding, tickNs).build();
    UdInterface receiver = settings(far, holding, tickNs).onMessage(AM_ID, this::check).build();
    UdEndpoint endpoint = sender.connect(far.address());
    var message = MemorySegment.ofArray(new byte[MESSAGE_BYTES]);

    for (int sent = 0; ; nowNs = Math.max(nowNs, next(sender, near, receiver, far))) {
      receiver.poll(nowNs);
      sender.poll(nowNs);
      if (received == MESSAGES) {
        return (double) nowNs / MESSAGES;
      }
      if (endpoint.state() == UdEndpoint.State.CLOSED) {
        throw new IllegalStateException("the connection ended after " + received + " messages");
      }
      while (sent < MESSAGES && send(endpoint, message, sent)) {
        sent++;
      }
      sender.poll(nowNs);
    }
  }

  private static UdInterfaceBuilder settings(Link link, boolean holding, long tickNs) {
    UdInterfaceBuilder settings = UdInterface.builder(link).tickNs(tickNs);
    return holding ? settings : settings.holdWindow(0);
  }

  private static boolean send(UdEndpoint endpoint, MemorySegment message, int number) {
    message.set(JAVA_INT_UNALIGNED, 0, number);
    message.set(JAVA_INT_UNALIGNED, MESSAGE_BYTES - Integer.BYTES, ~number);
    return endpoint.send(AM_ID, message, 0, MESSAGE_BYTES) == UdEndpoint.Result.OK;
  }

  private void check(UdEndpoint from, MemorySegment buffer, long offset, int length) {
    if (length != MESSAGE_BYTES
        || buffer.get(JAVA_INT_UNALIGNED, offset) != received
        || buffer.get(JAVA_INT_UNALIGNED, offset + length - Integer.BYTES) != ~received) {
      throw new IllegalStateException("message " + received + " is wrong on " + from);
    }
    received++;
  }

  private static long next(UdInterface sender, Port near, UdInterface receiver, Port far) {
    long timerNs = Math.min(sender.deadlineNs(), receiver.deadlineNs());
    return Math.min(timerNs, Math.min(near.nextArrivalNs(), far.nextArrivalNs()));
  }

  private static long sendingNs(int length) {
    return Math.ceilDiv((length + FRAMING_BYTES) * 8L, GIGABITS_PER_SECOND);
  }

  /** One end of the simulated cable. Packets queue for the wire, then travel. */
  private final class Port implements Link {
    private final Address address;
    private final PriorityQueue<Datagram> arriving =
        new PriorityQueue<>(
            Comparator.comparingLong(Datagram::arrivalNs).thenComparingLong(Datagram::order));
    private Port peer = this;
    private long wireFreeNs;
    private long sent;

    Port(int lid) {
      address = new Address().lid(lid).qp(1);
    }

    long nextArrivalNs() {
      return arriving.isEmpty() ? Deadlines.NEVER : arriving.element().arrivalNs;
    }

    @Override
    public int mtu() {
      return 4096;
    }

    @Override
    public Address address() {
      return address;
    }

    @Override
    public boolean send(Address to, MemorySegment buffer, long offset, int length) {
      wireFreeNs = Math.max(wireFreeNs, nowNs) + sendingNs(length);
      long dataNs = sendingNs(MESSAGE_BYTES);
      boolean late = random.nextDouble() < REORDERING;
      long delayNs = late ? random.nextLong(dataNs, MAX_OVERTAKERS * dataNs) : 0;
      var bytes = MemorySegment.ofArray(buffer.asSlice(offset, length).toArray(JAVA_BYTE));
      return peer.arriving.add(new Datagram(wireFreeNs + LATENCY_NS + delayNs, sent++, bytes));
    }

    @Override
    public int poll(Receiver receiver, int limit) {
      int count = 0;
      for (; count < limit && nextArrivalNs() <= nowNs; count++) {
        MemorySegment bytes = arriving.remove().bytes;
        receiver.onDatagram(peer.address, bytes, 0, (int) bytes.byteSize());
      }
      return count;
    }

    @Override
    public void close() {}
  }
}
