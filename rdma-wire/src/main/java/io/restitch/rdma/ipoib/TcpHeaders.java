package io.restitch.rdma.ipoib;

import static io.restitch.rdma.ipoib.Scratch.i32;
import static io.restitch.rdma.ipoib.Scratch.put16;
import static io.restitch.rdma.ipoib.Scratch.u16;
import static io.restitch.rdma.ipoib.Scratch.u8;

/**
 * Finds and checks the link, IP and TCP headers of a frame. Places count from the frame's start.
 */
final class TcpHeaders {
  static final int MAX_LINK_BYTES = 14 + 2 * 4;
  static final int MAX_IP_LENGTH = 0xFFFF;
  static final int IPV4_BYTES = 20;
  static final int IPV6_BYTES = 40;
  static final int TCP_BYTES = 20;

  static final int IPV4_ID = 4;
  static final int IPV4_FLAGS = 6;
  static final int IPV4_CHECKSUM = 10;
  static final int DONT_FRAGMENT = 0x4000;

  static final int SEQUENCE = 4;
  static final int FLAGS = 12;
  static final int TCP_CHECKSUM = 16;
  static final int FIN = 0x01;
  static final int SYN = 0x02;
  static final int RST = 0x04;
  static final int PSH = 0x08;
  static final int URG = 0x20;
  static final int CWR = 0x80;

  private static final int TCP = 6;
  private static final int HOP_BY_HOP = 0;
  private static final int ROUTING = 43;
  private static final int FRAGMENT = 44;
  private static final int DESTINATION_OPTIONS = 60;
  private static final int JUMBO_PAYLOAD = 0xC2;
  private static final int HOME_ADDRESS = 0xC9;
  private static final int LOOSE_SOURCE_ROUTE = 131;
  private static final int STRICT_SOURCE_ROUTE = 137;

  int ipAt;
  int tcpAt;
  int payloadAt;

  /** Where the IP packet ends, before any link trailer. */
  int end;

  boolean ipv6;

  /**
   * False for an IP length of 0, as LSOv2 and Linux's BIG TCP leave it: the frame's then counts.
   */
  boolean statesLength;

  /** Where the address of the pseudo-header is: with a source route, the last stop. */
  private int destinationAt;

  /** The start of the frame, which the owner copies here before {@link #parse}. */
  final byte[] bytes;

  private final Framing framing;
  private int present;

  TcpHeaders(Framing framing, int capacity) {
    this.framing = framing;
    this.bytes = Scratch.allocate(capacity);
  }

  /** Reads a frame of {@code length} bytes, of which the first {@code present} are at hand. */
  Verdict parse(int present, int length) {
    this.present = present;
    this.end = length;
    ipAt = framing == Framing.IPOIB ? IpoibHeader.LENGTH : 14;
    if (ipAt > present) {
      return Verdict.TRUNCATED;
    }
    int type = u16(bytes, framing == Framing.IPOIB ? 0 : 12);
    while (framing == Framing.ETHERNET && isTag(type) && ipAt < MAX_LINK_BYTES) {
      ipAt += 4;
      if (ipAt > present) {
        return Verdict.TRUNCATED;
      }
      type = u16(bytes, ipAt - 2);
    }
    ipv6 = type == IpoibHeader.IPV6;
    Verdict verdict = ipv6 ? ipv6() : type == IpoibHeader.IPV4 ? ipv4() : Verdict.NOT_IP;
    return verdict == Verdict.OK ? tcp() : verdict;
  }

  int etherType() {
    return ipv6 ? IpoibHeader.IPV6 : IpoibHeader.IPV4;
  }

  int payloadLength() {
    return end - payloadAt;
  }

  /** Returns the 16 bits that hold the data offset and the flags. */
  int flags() {
    return u16(bytes, tcpAt + FLAGS);
  }

  boolean dontFragment() {
    return ipv6 || (u16(bytes, ipAt + IPV4_FLAGS) & DONT_FRAGMENT) != 0;
  }

  /** Returns what the IP length field holds for a payload of no bytes. */
  int emptyIpLength() {
    return payloadAt - ipAt - (ipv6 ? IPV6_BYTES : 0);
  }

  /** Returns the sum of the pseudo-header but for its length. */
  long pseudoSum() {
    if (!ipv6) {
      long source = Integer.toUnsignedLong(i32(bytes, ipAt + 12));
      return TCP + source + Integer.toUnsignedLong(i32(bytes, destinationAt));
    }
    long source = Checksum.sumHeader(bytes, ipAt + 8, ipAt + 24);
    return TCP + source + Checksum.sumHeader(bytes, destinationAt, destinationAt + 16);
  }

  /** Writes the length field of the IP header at {@code ipAt}. */
  static void putIpLength(byte[] bytes, int ipAt, boolean ipv6, int ipLength) {
    put16(bytes, ipAt + (ipv6 ? 4 : 2), ipLength);
  }

  private static boolean isTag(int etherType) {
    return etherType == 0x8100 || etherType == 0x88A8;
  }

  private Verdict ipv4() {
    if (ipAt + IPV4_BYTES > present) {
      return missing(ipAt + IPV4_BYTES);
    }
    int first = u8(bytes, ipAt);
    tcpAt = ipAt + 4 * (first & 0x0F);
    destinationAt = ipAt + 16;
    if (first >> 4 != 4 || tcpAt < ipAt + IPV4_BYTES) {
      return Verdict.MALFORMED;
    }
    if (u8(bytes, ipAt + 9) != TCP) {
      return Verdict.NOT_TCP;
    }
    if ((u16(bytes, ipAt + IPV4_FLAGS) & 0x3FFF) != 0) {
      return Verdict.IP_FRAGMENT;
    }
    return tcpAt == ipAt + IPV4_BYTES ? Verdict.OK : ipv4Options();
  }

  private Verdict ipv4Options() {
    if (tcpAt > present) {
      return missing(tcpAt);
    }
    int at = ipAt + IPV4_BYTES;
    while (at < tcpAt && u8(bytes, at) != 0) {
      int type = u8(bytes, at);
      int length = type == 1 ? 1 : at + 1 < tcpAt ? u8(bytes, at + 1) : 0;
      if ((type != 1 && length < 2) || at + length > tcpAt) {
        return Verdict.MALFORMED;
      }
      boolean route = type == LOOSE_SOURCE_ROUTE || type == STRICT_SOURCE_ROUTE;
      if (route && length >= 7 && u8(bytes, at + 2) <= length) {
        destinationAt = at + length - 4;
      }
      at += length;
    }
    return Verdict.OK;
  }

  private Verdict ipv6() {
    tcpAt = ipAt + IPV6_BYTES;
    destinationAt = ipAt + 24;
    if (tcpAt > present) {
      return missing(tcpAt);
    }
    if (u8(bytes, ipAt) >> 4 != 6) {
      return Verdict.MALFORMED;
    }
    int next = u8(bytes, ipAt + 6);
    while (next == HOP_BY_HOP || next == ROUTING || next == DESTINATION_OPTIONS) {
      int at = tcpAt;
      tcpAt += at + 2 > present ? 8 : 8 + 8 * u8(bytes, at + 1);
      if (tcpAt > present) {
        return missing(tcpAt);
      }
      Verdict verdict = next == ROUTING ? routing(at) : ipv6Options(at + 2);
      if (verdict != Verdict.OK) {
        return verdict;
      }
      next = u8(bytes, at);
    }
    return next == TCP ? Verdict.OK : next == FRAGMENT ? Verdict.IP_FRAGMENT : Verdict.NOT_TCP;
  }

  /** The checksum covers the final destination (RFC 8200, section 8.1). */
  private Verdict routing(int at) {
    int type = u8(bytes, at + 2);
    if (u8(bytes, at + 3) == 0) { // No stops are left.
      return Verdict.OK;
    }
    if (type != 0 && type != 2 && type != 4) {
      return Verdict.UNSUPPORTED_OPTION;
    }
    destinationAt = type == 4 ? at + 8 : tcpAt - 16; // Segment routing lists its stops last first.
    return tcpAt - at < 24 ? Verdict.MALFORMED : Verdict.OK;
  }

  /** A jumbo length is wrong in every segment, and a home address changes the pseudo-header. */
  private Verdict ipv6Options(int from) {
    int at = from;
    while (at < tcpAt) {
      int type = u8(bytes, at);
      if (type == JUMBO_PAYLOAD || type == HOME_ADDRESS) {
        return Verdict.UNSUPPORTED_OPTION;
      }
      at += type == 0 ? 1 : at + 1 < tcpAt ? 2 + u8(bytes, at + 1) : 2;
    }
    return at == tcpAt ? Verdict.OK : Verdict.MALFORMED;
  }

  private Verdict tcp() {
    if (tcpAt + TCP_BYTES > present) {
      return missing(tcpAt + TCP_BYTES);
    }
    payloadAt = tcpAt + 4 * (flags() >> 12);
    if (payloadAt < tcpAt + TCP_BYTES) {
      return Verdict.MALFORMED;
    }
    if (payloadAt > present) {
      return missing(payloadAt);
    }
    int stated = u16(bytes, ipAt + (ipv6 ? 4 : 2));
    statesLength = stated != 0;
    if (!statesLength) {
      return Verdict.OK;
    }
    int countedFrom = ipAt + (ipv6 ? IPV6_BYTES : 0);
    // What lies 65536 bytes or more past the stated end is no trailer: the field has wrapped.
    if (countedFrom + stated < payloadAt || end - countedFrom - stated > MAX_IP_LENGTH) {
      return Verdict.MALFORMED;
    }
    if (countedFrom + stated > end) {
      return Verdict.TRUNCATED;
    }
    end = countedFrom + stated;
    return Verdict.OK;
  }

  private Verdict missing(int needed) {
    return needed > end ? Verdict.TRUNCATED : Verdict.HEADER_TOO_LONG;
  }
}
