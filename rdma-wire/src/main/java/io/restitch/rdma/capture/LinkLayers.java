package io.restitch.rdma.capture;

import static io.restitch.rdma.bytes.BigEndian.u16;

/**
 * Walks a frame from its first link header to its network-layer packet. Each step takes one header
 * off the front, so the walk ends within the frame's length however its layers nest.
 */
final class LinkLayers {
  private static final int VLAN = 0x8100;
  private static final int QINQ = 0x88A8;
  private static final int OLD_QINQ = 0x9100;
  private static final int ERSPAN_I_OR_II = 0x88BE;
  private static final int ERSPAN_III = 0x22EB;
  private static final int BRIDGED_ETHERNET = 0x6558;
  private static final int MIN_ETHER_TYPE = 0x0600;
  private static final int ARPHRD_INFINIBAND = 32;
  private static final int PROTOCOL_GRE = 47;
  private static final int GRE_CHECKSUM = 0x8000;
  private static final int GRE_KEY = 0x2000;
  private static final int GRE_SEQUENCE = 0x1000;
  private static final int GRE_ROUTING_OR_VERSION = 0x4007;

  private int etherType;
  private int offset;
  private int capturedLength;
  private int wireLength;
  private boolean ipoib;

  void strip(LinkType link, byte[] bytes, int offset, int capturedLength, int wireLength) {
    this.offset = offset;
    this.capturedLength = capturedLength;
    this.wireLength = wireLength;
    this.ipoib = false;
    int type = link == LinkType.ETHERNET ? ethernet(bytes) : otherLink(link, bytes);
    type = tags(bytes, type);
    if (greStart(bytes, type) > 0) {
      type = mirrored(bytes, type);
    }
    if (type < MIN_ETHER_TYPE) { // An 802.3 length, or one of Linux's own protocol numbers.
      type = type == Frame.TRUNCATED ? type : Frame.UNKNOWN;
      this.capturedLength = 0;
      this.wireLength = 0;
    }
    etherType = type;
  }

  int etherType() {
    return etherType;
  }

  int offset() {
    return offset;
  }

  int capturedLength() {
    return capturedLength;
  }

  int wireLength() {
    return wireLength;
  }

  boolean isIpoib() {
    return ipoib;
  }

  private int otherLink(LinkType link, byte[] bytes) {
    return switch (link) {
      case SLL -> cooked(bytes, 16, 14, 2);
      case SLL2 -> cooked(bytes, 20, 0, 8);
      case RAW_IP -> rawIp(bytes);
      case ERF -> erf(bytes);
      case INFINIBAND -> Frame.INFINIBAND;
      case IPOIB -> {
        ipoib = true;
        yield header(bytes, 44, 40);
      }
      case ETHERNET, OTHER -> Frame.UNKNOWN;
    };
  }

  private int ethernet(byte[] bytes) {
    return header(bytes, 14, 12);
  }

  private int cooked(byte[] bytes, int length, int typeAt, int hardwareAt) {
    ipoib = capturedLength >= length && u16(bytes, offset + hardwareAt) == ARPHRD_INFINIBAND;
    return header(bytes, length, typeAt);
  }

  private int rawIp(byte[] bytes) {
    if (capturedLength == 0) {
      return Frame.TRUNCATED;
    }
    int version = u8(bytes, offset) >> 4;
    return version == 4 ? Frame.IPV4 : version == 6 ? Frame.IPV6 : Frame.UNKNOWN;
  }

  private int erf(byte[] bytes) {
    if (!skip(16)) {
      return Frame.TRUNCATED;
    }
    int recordType = u8(bytes, offset - 8);
    int packetLength = u16(bytes, offset - 2);
    for (int chain = recordType; (chain & 0x80) != 0; chain = u8(bytes, offset - 8)) {
      if (!skip(8)) {
        return Frame.TRUNCATED;
      }
    }
    return switch (recordType & 0x7F) {
      case 21 -> { // InfiniBand
        resize(packetLength);
        yield Frame.INFINIBAND;
      }
      case 22, 23 -> { // IPv4, IPv6
        resize(packetLength);
        yield rawIp(bytes);
      }
      case 2, 11, 16, 20 -> { // Ethernet, plain or coloured, after two bytes of pad
        if (!skip(2)) {
          yield Frame.TRUNCATED;
        }
        resize(packetLength);
        yield ethernet(bytes);
      }
      default -> Frame.UNKNOWN;
    };
  }

  private int tags(byte[] bytes, int outerType) {
    int type = outerType;
    while (type == VLAN || type == QINQ || type == OLD_QINQ) {
      type = header(bytes, 4, 2);
    }
    return type;
  }

  /** Returns the length of an IP header that a GRE header follows, or else 0. */
  private int greStart(byte[] bytes, int type) {
    if (type == Frame.IPV4 && capturedLength >= 20 && u8(bytes, offset + 9) == PROTOCOL_GRE) {
      int length = (u8(bytes, offset) & 0x0F) * 4;
      boolean laterFragment = (u16(bytes, offset + 6) & 0x1FFF) != 0;
      return length < 20 || laterFragment ? 0 : length;
    }
    boolean overIpv6 =
        type == Frame.IPV6 && capturedLength >= 40 && u8(bytes, offset + 6) == PROTOCOL_GRE;
    return overIpv6 ? 40 : 0;
  }

  /** Takes off the IP, GRE and ERSPAN headers of port mirrors. Other GRE packets stay whole. */
  private int mirrored(byte[] bytes, int outerType) {
    int type = outerType;
    for (int gre = greStart(bytes, type); gre > 0; gre = greStart(bytes, type)) {
      if (capturedLength < gre + 4) {
        return Frame.TRUNCATED;
      }
      int flags = u16(bytes, offset + gre);
      int protocol = u16(bytes, offset + gre + 2);
      if ((flags & GRE_ROUTING_OR_VERSION) != 0
          || (protocol != ERSPAN_I_OR_II
              && protocol != ERSPAN_III
              && protocol != BRIDGED_ETHERNET)) {
        break;
      }
      int outerLength = statedLength(bytes, type);
      if (outerLength > gre) { // Zero under offload.
        resize(outerLength);
      }
      int options = Integer.bitCount(flags & (GRE_CHECKSUM | GRE_KEY | GRE_SEQUENCE));
      if (!skip(gre + 4 + 4 * options)) {
        return Frame.TRUNCATED;
      }
      type = tags(bytes, erspan(bytes, protocol, (flags & GRE_SEQUENCE) != 0));
      // A switch may cut what it mirrors, and only the inner header still knows the length.
      wireLength = Math.max(wireLength, statedLength(bytes, type));
    }
    return type;
  }

  private int erspan(byte[] bytes, int protocol, boolean sequenced) {
    if (protocol != ERSPAN_III) {
      boolean typeII = protocol == ERSPAN_I_OR_II && sequenced;
      return skip(typeII ? 8 : 0) ? ethernet(bytes) : Frame.TRUNCATED;
    }
    if (!skip(12)) {
      return Frame.TRUNCATED;
    }
    int last = u16(bytes, offset - 2);
    boolean platformHeader = (last & 1) != 0;
    if (platformHeader && !skip(8)) {
      return Frame.TRUNCATED;
    }
    int frameType = last >> 10 & 0x1F;
    return frameType == 0 ? ethernet(bytes) : frameType == 2 ? rawIp(bytes) : Frame.UNKNOWN;
  }

  /** Returns the length that an IP header or GRH gives its packet, or else 0. */
  private int statedLength(byte[] bytes, int type) {
    if (capturedLength < 6) {
      return 0;
    }
    return switch (type) {
      case Frame.IPV4 -> u16(bytes, offset + 2);
      case Frame.IPV6, Frame.ROCE_V1 -> 40 + u16(bytes, offset + 4);
      default -> 0;
    };
  }

  /** Takes off a header of fixed length and returns the EtherType in it. */
  private int header(byte[] bytes, int length, int typeAt) {
    return skip(length) ? u16(bytes, offset - length + typeAt) : Frame.TRUNCATED;
  }

  private boolean skip(int length) {
    if (capturedLength < length) {
      return false;
    }
    offset += length;
    capturedLength -= length;
    wireLength -= length;
    return true;
  }

  /** Adopts the length that an enclosing header states, dropping any padding after it. */
  private void resize(int length) {
    capturedLength = Math.min(capturedLength, length);
    wireLength = length;
  }

  private static int u8(byte[] bytes, int at) {
    return bytes[at] & 0xFF;
  }
}
