package io.restitch.rdma.dapl;

import io.restitch.sequencing.Deadlines;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A TCP channel whose reads share one deadline, and on which a reset is an end, not an error. */
final class TimedSocket implements ScmReader.Source {
  private final SocketChannel channel;
  private long deadlineNs;

  TimedSocket(SocketChannel channel) throws IOException {
    this.channel = channel;
    channel.configureBlocking(true);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  static TimedSocket connect(InetSocketAddress listener, Duration timeout) throws IOException {
    SocketChannel channel = SocketChannel.open();
    try {
      channel.socket().connect(listener, millis(TimeUnit.NANOSECONDS.convert(timeout)));
      return new TimedSocket(channel);
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  /** Gives the reads that follow {@code timeout} between them. */
  void allow(Duration timeout) {
    long timeoutNs = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    deadlineNs = Deadlines.after(System.nanoTime(), timeoutNs);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    try {
      channel.socket().setSoTimeout(millis(deadlineNs - System.nanoTime()));
      return channel.socket().getInputStream().read(into, offset, length);
    } catch (SocketTimeoutException _) {
      return 0;
    } catch (IOException e) {
      rethrowIfClosedHere(e);
      return -1;
    }
  }

  @Override
  public int available() throws IOException {
    return channel.socket().getInputStream().available();
  }

  /** Sends a message in one piece, as DAPL needs. Returns false if the peer has gone. */
  boolean write(byte[] bytes, int length) throws IOException {
    try {
      channel.write(ByteBuffer.wrap(bytes, 0, length));
      return true;
    } catch (IOException e) {
      rethrowIfClosedHere(e);
      return false;
    }
  }

  ScmSocket localEnd() throws IOException {
    return ScmSocket.of((InetSocketAddress) channel.getLocalAddress());
  }

  boolean isOpen() {
    return channel.isOpen();
  }

  void close() throws IOException {
    channel.close();
  }

  /** An interrupt, or a close by the caller, is not the peer's doing. */
  private void rethrowIfClosedHere(IOException e) throws IOException {
    if (!channel.isOpen()) {
      throw e;
    }
  }

  /** Rounds up to at least 1, since a socket takes 0 to mean for ever. */
  private static int millis(long ns) {
    return Math.clamp(Math.ceilDiv(ns, 1_000_000), 1, Integer.MAX_VALUE);
  }
}
