package io.restitch.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.UdpLink;
import io.restitch.rdma.ud.UdEndpoint;
import io.restitch.rdma.ud.UdInterface;
import io.restitch.rdma.ud.UdInterfaceBuilder;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * Sends numbered messages to a second process over loopback UDP, with a tenth of the packets lost,
 * a tenth reordered and a tenth repeated each way. Each must arrive once and in order.
 *
 * <p>{@code UdOverUdp [COUNT]} receives a million by default. It starts the sender itself, as
 * {@code UdOverUdp COUNT PORT}.
 */
public final class UdOverUdp {
  private static final int NUMBERED = 3;
  private static final int MESSAGE_BYTES = 200;

  private long received;

  private UdOverUdp() {}

  /** Runs one of the two processes. */
  public static void main(String[] args) throws IOException {
    if (!String.join(" ", args).matches("(\\d{1,18}( \\d{1,5})?)?")) {
      System.err.println("usage: UdOverUdp [COUNT]");
      System.exit(2);
    }
    long count = args.length > 0 ? Long.parseLong(args[0]) : 1_000_000;
    if (args.length > 1) {
      send(count, Integer.parseInt(args[1]));
    } else {
      System.out.println(receive(count));
    }
  }

  static String receive(long count) throws IOException {
    var checker = new UdOverUdp();
    try (Link link = new FaultyLink(UdpLink.bind(loopback(0)), 1);
        var ud = settings(link).onMessage(NUMBERED, checker::check).build()) {
      Process sender = startSender(count, link.address().qp());
      try {
        // The last ack may be lost too, so the receiver stays until the sender is satisfied.
        while (sender.isAlive()) {
          poll(ud);
        }
      } finally {
        sender.destroy();
      }
      if (sender.exitValue() != 0 || checker.received != count) {
        throw new IllegalStateException(checker.received + " of " + count + " messages arrived");
      }
      return count + " messages arrived once each and in order; " + ud;
    }
  }

  private static void send(long count, int port) throws IOException {
    try (Link link = new FaultyLink(UdpLink.bind(loopback(0)), 2);
        var ud = settings(link).build()) {
      UdEndpoint endpoint = ud.connect(UdpLink.addressOf(loopback(port)));
      var message = MemorySegment.ofArray(new byte[MESSAGE_BYTES]);
      for (long number = 0; number < count; number++) {
        message.set(JAVA_LONG_UNALIGNED, 0, number);
        while (mustWait(endpoint.send(NUMBERED, message, 0, MESSAGE_BYTES))) {
          poll(ud);
        }
      }
      while (mustWait(endpoint.flush())) {
        poll(ud);
      }
    }
  }

  private void check(UdEndpoint from, MemorySegment buffer, long offset, int length) {
    long number = buffer.get(JAVA_LONG_UNALIGNED, offset);
    if (number != received++ || length != MESSAGE_BYTES) {
      throw new IllegalStateException("message " + number + " is out of place on " + from);
    }
  }

  private static UdInterfaceBuilder settings(Link link) {
    // Each loss costs three ticks, and UCX's 10 ms suits a fabric that hardly ever loses.
    return UdInterface.builder(link).tickNs(TimeUnit.MICROSECONDS.toNanos(20));
  }

  // A sleep outlasts the tick, and a spin starves the peer.
  @SuppressWarnings("ThreadPriorityCheck")
  private static void poll(UdInterface ud) {
    if (ud.poll(System.nanoTime()) == 0) {
      Thread.yield();
    }
  }

  private static boolean mustWait(UdEndpoint.Result result) {
    if (result == UdEndpoint.Result.CLOSED) {
      throw new IllegalStateException("the receiver has gone");
    }
    return result == UdEndpoint.Result.BACK_PRESSURED;
  }

  private static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  private static Process startSender(long count, int port) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    return new ProcessBuilder(
            java, "-cp", classPath, UdOverUdp.class.getName(), "" + count, "" + port)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }
}
