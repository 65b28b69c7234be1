package io.restitch.rdma.verbs;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.link.Address;
import java.lang.foreign.MemorySegment;

/**
 * The 40 bytes before a received datagram: a GRH or an IPv6 header, which agree on where the
 * addresses are, or 20 undefined bytes and an IPv4 header.
 */
final class GrhRoom {
  static final int BYTES = 40;
  private static final int IPV4_AT = 20;
  private static final long IPV4_PREFIX = 0xFFFFL << 32;

  private GrhRoom() {}

  /** Sets the GID of {@code from} to the packet's source, and its index to the destination's. */
  static void read(MemorySegment buffer, long offset, Port port, GidEntry own, Address from) {
    if (isIpv4(buffer, offset)) {
      long source = IPV4_PREFIX | BigEndian.u32(buffer, offset + IPV4_AT + 12);
      long destination = IPV4_PREFIX | BigEndian.u32(buffer, offset + IPV4_AT + 16);
      from.gid(0, source).gidIndex(port.indexOf(0, destination, own));
    } else {
      long high = BigEndian.i64(buffer, offset + 24);
      long low = BigEndian.i64(buffer, offset + 32);
      from.gid(BigEndian.i64(buffer, offset + 8), BigEndian.i64(buffer, offset + 16))
          .gidIndex(port.indexOf(high, low, own));
    }
  }

  private static boolean isIpv4(MemorySegment buffer, long offset) {
    if (BigEndian.u8(buffer, offset) >> 4 != 6) {
      return true;
    }
    // The undefined bytes may look like IPv6, so the IPv4 header's own checksum decides.
    if (BigEndian.u8(buffer, offset + IPV4_AT) != 0x45) {
      return false;
    }
    int sum = 0;
    for (int at = IPV4_AT; at < BYTES; at += 2) {
      sum += BigEndian.u16(buffer, offset + at);
    }
    return sum % 0xFFFF == 0;
  }
}
