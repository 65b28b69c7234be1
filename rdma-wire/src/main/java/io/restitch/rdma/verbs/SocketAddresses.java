package io.restitch.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.restitch.rdma.verbs.LibcAbi.SockaddrIn;
import io.restitch.rdma.verbs.LibcAbi.SockaddrIn6;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Converts between {@link InetSocketAddress} and {@code struct sockaddr}. */
final class SocketAddresses {
  private SocketAddresses() {}

  static long write(Arena arena, InetSocketAddress address) {
    if (address.isUnresolved()) {
      throw new IllegalArgumentException("unresolved address: " + address);
    }
    long struct = Libc.struct(arena, SockaddrIn6.SIZEOF);
    Field.Bytes host = SockaddrIn.SIN_ADDR;
    if (address.getAddress() instanceof Inet6Address ipv6) {
      SockaddrIn6.SIN6_FAMILY.set(struct, LibcAbi.AF_INET6);
      SockaddrIn6.SIN6_PORT.set(struct, address.getPort());
      SockaddrIn6.SIN6_SCOPE_ID.set(struct, ipv6.getScopeId());
      host = SockaddrIn6.SIN6_ADDR;
    } else {
      SockaddrIn.SIN_FAMILY.set(struct, LibcAbi.AF_INET);
      SockaddrIn.SIN_PORT.set(struct, address.getPort());
    }
    byte[] bytes = address.getAddress().getAddress();
    MemorySegment.copy(bytes, 0, Field.MEMORY, JAVA_BYTE, host.at(struct), host.size());
    return struct;
  }

  static InetSocketAddress read(long struct) {
    boolean ipv6 = SockaddrIn.SIN_FAMILY.get(struct) == LibcAbi.AF_INET6;
    Field.Bytes host = ipv6 ? SockaddrIn6.SIN6_ADDR : SockaddrIn.SIN_ADDR;
    byte[] bytes = Field.MEMORY.asSlice(host.at(struct), host.size()).toArray(JAVA_BYTE);
    int scope = ipv6 ? SockaddrIn6.SIN6_SCOPE_ID.get(struct) : 0;
    try {
      return new InetSocketAddress(
          scope > 0
              ? Inet6Address.getByAddress(null, bytes, scope)
              : InetAddress.getByAddress(bytes),
          SockaddrIn.SIN_PORT.get(struct));
    } catch (UnknownHostException e) {
      throw new AssertionError("4 or 16 bytes are an address", e);
    }
  }
}
