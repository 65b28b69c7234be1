package io.restitch.rdma.ipoib;

import static io.restitch.rdma.bytes.BigEndian.u16;

import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.Objects;

/** A reusable view of the 4 bytes before every IPoIB packet (RFC 4391, section 6). */
public final class IpoibHeader {
  /** The encoded length. */
  public static final int LENGTH = 4;

  /** The EtherType of IPv4. */
  public static final int IPV4 = 0x0800;

  /** The EtherType of IPv6. */
  public static final int IPV6 = 0x86DD;

  /** The EtherType of ARP. */
  public static final int ARP = 0x0806;

  /** The EtherType of RARP. */
  public static final int RARP = 0x8035;

  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;

  /** Creates a view of nothing. */
  public IpoibHeader() {}

  /** Aims the view at a header, or returns false if {@code length} is too short for one. */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    if (length < LENGTH) {
      return false;
    }
    this.buffer = buffer;
    this.offset = offset;
    return true;
  }

  /** Returns the type of the packet that follows. */
  public int etherType() {
    return u16(buffer, offset);
  }

  /** Returns the reserved field, which senders zero and receivers ignore. */
  public int reserved() {
    return u16(buffer, offset + 2);
  }

  /** Appends the header, as in {@code IPoIB IPv4}. */
  public StringBuilder appendTo(StringBuilder out) {
    return append(out, etherType());
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  static StringBuilder append(StringBuilder out, int etherType) {
    out.append("IPoIB ");
    return switch (etherType) {
      case IPV4 -> out.append("IPv4");
      case IPV6 -> out.append("IPv6");
      case ARP -> out.append("ARP");
      case RARP -> out.append("RARP");
      default -> out.append("type=0x").append(HexFormat.of().toHexDigits((short) etherType));
    };
  }
}
