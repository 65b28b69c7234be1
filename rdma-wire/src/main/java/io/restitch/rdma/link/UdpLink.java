package io.restitch.rdma.link;

import io.restitch.rdma.value.Gid;
import io.restitch.sequencing.Arguments;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import org.agrona.CloseHelper;
import org.agrona.collections.Hashing;
import org.jspecify.annotations.Nullable;

/**
 * A link on a UDP socket, for running between processes or hosts with no RDMA device.
 *
 * <p>A datagram is the UDP payload, with no header of ours. As on RoCEv2 a GID is an IP address
 * (IPv4 in its mapped form); the QP is the UDP port, and the other address fields are not used.
 *
 * <p>The link allocates nothing per datagram. The JDK's channel makes one socket address whenever
 * the sender differs from that of the datagram before.
 *
 * {@snippet :
 * try (var link = UdpLink.bind(new InetSocketAddress("127.0.0.1", 0))) {
 *   link.send(UdpLink.addressOf(new InetSocketAddress("127.0.0.1", 7000)), buffer, 0, length);
 * }
 * }
 */
public final class UdpLink implements Link {
  /** The MTU of {@link #bind(InetSocketAddress)}, which is InfiniBand's largest. */
  public static final int DEFAULT_MTU = 4096;

  private static final int MAX_MTU = 65_507;
  private static final int SOCKET_BUFFER_BYTES = 4 << 20;
  private static final int TARGETS = 1024;

  private record Target(long gidHigh, long gidLow, InetSocketAddress socket) {}

  private final DatagramChannel channel;
  private final int mtu;
  private final int scopeId;
  private final Address address;
  private final ByteBuffer sendBuffer;
  private final MemorySegment sendBytes;
  private final ByteBuffer receiveBuffer;
  private final MemorySegment receiveBytes;
  private final @Nullable Target[] targets = new Target[TARGETS];
  private final Address lastSender = new Address();
  private final Address from = new Address();
  private @Nullable SocketAddress lastSocket;
  private long oversized;
  private long undeliverable;

  private UdpLink(DatagramChannel channel, int mtu) throws IOException {
    this.channel = channel;
    this.mtu = mtu;
    var local = (InetSocketAddress) channel.getLocalAddress();
    address = addressOf(local);
    scopeId = local.getAddress() instanceof Inet6Address ip ? ip.getScopeId() : 0;
    sendBuffer = ByteBuffer.allocateDirect(mtu);
    sendBytes = MemorySegment.ofBuffer(sendBuffer);
    receiveBuffer = ByteBuffer.allocateDirect(mtu + 1); // one more, to tell a datagram that was cut
    receiveBytes = MemorySegment.ofBuffer(receiveBuffer);
  }

  /** Opens a link at {@code local} with the default MTU. Port 0 takes any free port. */
  public static UdpLink bind(InetSocketAddress local) throws IOException {
    return bind(local, DEFAULT_MTU);
  }

  /** Opens a link at {@code local} for datagrams of up to {@code mtu} bytes: at most 65,507. */
  public static UdpLink bind(InetSocketAddress local, int mtu) throws IOException {
    Arguments.within("mtu", mtu, 1, MAX_MTU);
    boolean ipv4 = resolved(local) instanceof Inet4Address;
    var channel =
        DatagramChannel.open(ipv4 ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6);
    try {
      channel.setOption(StandardSocketOptions.SO_RCVBUF, SOCKET_BUFFER_BYTES);
      channel.bind(local).configureBlocking(false);
      return new UdpLink(channel, mtu);
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  /** Returns the address of the link that is bound at {@code socket}. */
  public static Address addressOf(InetSocketAddress socket) {
    return describe(socket, new Address());
  }

  @Override
  public int mtu() {
    return mtu;
  }

  @Override
  public Address address() {
    return address;
  }

  /** Returns how many arriving datagrams were dropped for being longer than the MTU. */
  public long oversized() {
    return oversized;
  }

  /** Returns how many datagrams were dropped because the host cannot send to their address. */
  public long undeliverable() {
    return undeliverable;
  }

  @Override
  public boolean send(Address to, MemorySegment buffer, long offset, int length) {
    checkOpen();
    MemorySegment.copy(buffer, offset, sendBytes, 0, Arguments.within("length", length, 0, mtu));
    if (!to.hasGid() || to.qp() == 0 || to.qp() > 0xFFFF) {
      undeliverable++;
      return true;
    }
    try {
      return channel.send(sendBuffer.clear().limit(length), socketOf(to)) == length;
    } catch (SocketException | UnsupportedAddressTypeException e) {
      // A peer chooses the address of a reply, so one with no route is a loss and not a failure.
      undeliverable++;
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // the channel returns one object while the sender stays
  public int poll(Receiver receiver, int limit) {
    checkOpen();
    int count = 0;
    for (int turn = 0; turn < limit && channel.isOpen(); turn++) {
      SocketAddress socket = receive();
      if (socket == null) {
        break;
      }
      if (receiveBuffer.position() > mtu) {
        oversized++;
        continue;
      }
      if (socket != lastSocket) {
        lastSocket = socket;
        describe((InetSocketAddress) socket, lastSender);
      }
      count++;
      receiver.onDatagram(from.set(lastSender), receiveBytes, 0, receiveBuffer.position());
    }
    return count;
  }

  @Override
  public void close() {
    CloseHelper.close(channel);
  }

  private void checkOpen() {
    if (!channel.isOpen()) {
      throw new IllegalStateException("the link is closed");
    }
  }

  private @Nullable SocketAddress receive() {
    try {
      return channel.receive(receiveBuffer.clear());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private InetSocketAddress socketOf(Address to) throws UnknownHostException {
    int slot = (Hashing.hash(to.gidHigh() ^ to.gidLow()) + to.qp()) & (TARGETS - 1);
    Target target = targets[slot];
    if (target == null
        || target.gidHigh != to.gidHigh()
        || target.gidLow != to.gidLow()
        || target.socket.getPort() != to.qp()) {
      InetAddress ip = new Gid(to.gidHigh(), to.gidLow()).toInetAddress();
      if (ip instanceof Inet6Address && ip.isLinkLocalAddress()) {
        ip = Inet6Address.getByAddress(null, ip.getAddress(), scopeId);
      }
      target = new Target(to.gidHigh(), to.gidLow(), new InetSocketAddress(ip, to.qp()));
      targets[slot] = target;
    }
    return target.socket;
  }

  private static Address describe(InetSocketAddress socket, Address into) {
    Gid gid = Gid.of(resolved(socket));
    return into.gid(gid.high(), gid.low()).qp(socket.getPort());
  }

  private static InetAddress resolved(InetSocketAddress socket) {
    if (socket.isUnresolved()) {
      throw new IllegalArgumentException("unresolved address: " + socket);
    }
    return socket.getAddress();
  }
}
