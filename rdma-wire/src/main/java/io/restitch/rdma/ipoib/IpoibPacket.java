package io.restitch.rdma.ipoib;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.u16;
import static io.restitch.rdma.bytes.BigEndian.u8;

import io.restitch.rdma.capture.Frame;
import io.restitch.rdma.capture.LinkType;
import io.restitch.rdma.value.Gid;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view that recognises an IPoIB packet and finds the link addresses in it: those of ARP
 * and RARP, and of IPv6 neighbour discovery (RFC 4391, section 9).
 */
public final class IpoibPacket {
  private static final int HARDWARE_INFINIBAND = 32;
  private static final int ARP_BYTES = 8 + 2 * (LinkAddress.LENGTH + 4);
  private static final int ICMPV6 = 58;
  private static final int ROUTER_SOLICITATION = 133;

  /** Where the options start in each discovery message, from the router solicitation on. */
  private static final int[] OPTIONS_AT = {8, 16, 24, 24, 40};

  private static final int ADDRESS_OPTION_BYTES = 24;

  private final IpoibHeader header = new IpoibHeader();
  private final LinkAddress sender = new LinkAddress();
  private final LinkAddress target = new LinkAddress();
  private final LinkAddress destination = new LinkAddress();
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private int length;
  private int etherType;
  private boolean hasSender;
  private boolean hasTarget;
  private boolean hasDestination;

  /** Creates a view of nothing. */
  public IpoibPacket() {}

  /**
   * Aims the view at the payload of a SEND, and tells whether that is IPoIB. Nothing in a SEND says
   * so, and ordinary data must not pass: it takes a clean IPoIB header and then a plausible IPv4,
   * IPv6, ARP or RARP header. The payload may be only the start of the packet.
   */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    if (!header.wrap(buffer, offset, length) || header.reserved() != 0) {
      return false;
    }
    aim(header.etherType(), buffer, offset + IpoibHeader.LENGTH, length - IpoibHeader.LENGTH);
    return isArp() || isIpv6() || (isIpv4() && ipv4AddsUp());
  }

  /** Aims the view at a captured frame, or returns false if it is not from an IPoIB interface. */
  public boolean wrap(Frame frame) {
    if (!frame.isIpoib() || frame.etherType() < 0) {
      return false;
    }
    aim(frame.etherType(), frame.buffer(), frame.networkOffset(), frame.networkCapturedLength());
    // The pseudo-header is a GRH, whose version is 6, or else ends in the destination's address.
    hasDestination =
        frame.linkType() == LinkType.IPOIB
            && u8(buffer, frame.offset()) >> 4 != 6
            && destination.wrap(buffer, frame.offset() + 20, LinkAddress.LENGTH);
    return true;
  }

  /** Returns the type of the packet. */
  public int etherType() {
    return etherType;
  }

  /** Returns where in the buffer the IP or ARP packet starts. */
  public long networkOffset() {
    return offset;
  }

  /** Returns the bytes present from {@link #networkOffset()}. */
  public int networkLength() {
    return length;
  }

  /** Returns ARP's sender address or discovery's source address option, if there is one. */
  public @Nullable LinkAddress sender() {
    return hasSender ? sender : null;
  }

  /** Returns ARP's target address or discovery's target address option, if there is one. */
  public @Nullable LinkAddress target() {
    return hasTarget ? target : null;
  }

  /** Returns the address that a captured frame's pseudo-header gives, if it gives one. */
  public @Nullable LinkAddress destination() {
    return hasDestination ? destination : null;
  }

  /** Appends the type, the IP addresses and the link addresses, on one line. */
  public StringBuilder appendTo(StringBuilder out) {
    IpoibHeader.append(out, etherType);
    if (isIpv4()) {
      appendIpv4(out.append(' '), 12);
      appendIpv4(out.append(" > "), 16);
      out.append(" protocol=").append(u8(buffer, offset + 9));
    } else if (isIpv6()) {
      appendIpv6(out.append(' '), 8);
      appendIpv6(out.append(" > "), 24);
      out.append(" protocol=").append(u8(buffer, offset + 6));
    } else if (isArp()) {
      // Requests are odd and replies even, in ARP and RARP alike.
      out.append((u16(buffer, offset + 6) & 1) != 0 ? " request " : " reply ");
      appendIpv4(out, 8 + LinkAddress.LENGTH);
      appendIpv4(out.append(" > "), ARP_BYTES - 4);
    }
    if (hasSender) {
      sender.appendTo(out.append(" sender="));
    }
    if (hasTarget) {
      target.appendTo(out.append(" target="));
    }
    return hasDestination ? destination.appendTo(out.append(" to=")) : out;
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  private void aim(int etherType, MemorySegment buffer, long offset, int length) {
    this.etherType = etherType;
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    hasDestination = false;
    hasSender = isArp() && sender.wrap(buffer, offset + 8, LinkAddress.LENGTH);
    hasTarget = hasSender && target.wrap(buffer, offset + 32, LinkAddress.LENGTH);
    if (isIpv6() && length > 40 && u8(buffer, offset + 6) == ICMPV6) {
      findDiscoveryOptions();
    }
  }

  private void findDiscoveryOptions() {
    int kind = u8(buffer, offset + 40) - ROUTER_SOLICITATION;
    if (kind < 0 || kind >= OPTIONS_AT.length) {
      return;
    }
    int end = Math.min(length, 40 + u16(buffer, offset + 4));
    int at = 40 + OPTIONS_AT[kind];
    while (at + ADDRESS_OPTION_BYTES <= end && u8(buffer, offset + at + 1) != 0) {
      int type = u8(buffer, offset + at);
      int optionBytes = 8 * u8(buffer, offset + at + 1);
      if (optionBytes == ADDRESS_OPTION_BYTES && type == 1) {
        hasSender = sender.wrap(buffer, offset + at + 4, LinkAddress.LENGTH);
      } else if (optionBytes == ADDRESS_OPTION_BYTES && type == 2) {
        hasTarget = target.wrap(buffer, offset + at + 4, LinkAddress.LENGTH);
      }
      at += optionBytes;
    }
  }

  private boolean isArp() {
    return (etherType == IpoibHeader.ARP || etherType == IpoibHeader.RARP)
        && length >= ARP_BYTES
        && u16(buffer, offset) == HARDWARE_INFINIBAND
        && u16(buffer, offset + 4) == (LinkAddress.LENGTH << 8 | 4);
  }

  private boolean isIpv4() {
    return etherType == IpoibHeader.IPV4
        && length >= 20
        && u8(buffer, offset) >> 4 == 4
        && ipv4Bytes() >= 20
        && ipv4Bytes() <= length;
  }

  private boolean ipv4AddsUp() {
    long sum = 0;
    for (int at = 0; at < ipv4Bytes(); at += 2) {
      sum += u16(buffer, offset + at);
    }
    return Checksum.finish(sum) == 0;
  }

  private boolean isIpv6() {
    return etherType == IpoibHeader.IPV6 && length >= 40 && u8(buffer, offset) >> 4 == 6;
  }

  private int ipv4Bytes() {
    return 4 * (u8(buffer, offset) & 0x0F);
  }

  private void appendIpv4(StringBuilder out, int at) {
    Gid.ofIpv4(i32(buffer, offset + at)).appendTo(out);
  }

  private void appendIpv6(StringBuilder out, int at) {
    Gid.read(buffer, offset + at).appendTo(out);
  }
}
