package io.restitch.rdma.dapl;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Gid;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.net.Inet4Address;
import java.net.InetSocketAddress;

/**
 * One end of the TCP connection of an scm handshake.
 *
 * @param ipv4 the address, such as {@code 0xC0000201} for 192.0.2.1
 * @param port the TCP port
 */
public record ScmSocket(int ipv4, int port) {
  /** Stands for an end that is not stated, or not IPv4. */
  public static final ScmSocket NONE = new ScmSocket(0, 0);

  /** AF_INET is in the sender's byte order. It is written as a little-endian host would. */
  private static final int AF_INET_LITTLE = 0x0200;

  private static final int AF_INET_BIG = 0x0002;

  /** Checks the port. */
  public ScmSocket {
    Arguments.within("port", port, 0, 0xFFFF);
  }

  /** Returns an IPv4 socket address in this form, and {@link #NONE} for any other. */
  public static ScmSocket of(InetSocketAddress address) {
    return address.getAddress() instanceof Inet4Address ipv4
        ? new ScmSocket((int) Gid.of(ipv4).low(), address.getPort())
        : NONE;
  }

  /** Returns the end as a socket address. No name is looked up. */
  public InetSocketAddress toInetSocketAddress() {
    return new InetSocketAddress(Gid.ofIpv4(ipv4).toInetAddress(), port);
  }

  static ScmSocket read(MemorySegment buffer, long offset) {
    long word = BigEndian.i64(buffer, offset);
    long family = word >>> 48;
    return family == AF_INET_LITTLE || family == AF_INET_BIG
        ? new ScmSocket((int) word, (int) (word >>> 32) & 0xFFFF)
        : NONE;
  }

  /** Writes all 28 bytes of an address. */
  void write(MemorySegment buffer, long offset) {
    int family = (ipv4 | port) == 0 ? 0 : AF_INET_LITTLE;
    BigEndian.put32(buffer, offset, (family << 16) | port);
    BigEndian.put64(buffer, offset + 4, (long) ipv4 << 32);
    BigEndian.put64(buffer, offset + 12, 0);
    BigEndian.put64(buffer, offset + 20, 0);
  }
}
