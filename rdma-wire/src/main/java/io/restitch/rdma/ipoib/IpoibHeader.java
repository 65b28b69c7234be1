package io.restitch.rdma.ipoib;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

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

  private int word;

  /** Creates a view whose fields are zero. */
  public IpoibHeader() {}

  /** Reads a header, or returns false if {@code length} is too short for one. */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    word = BigEndian.i32(buffer, offset);
    return true;
  }

  /** Returns the type of the packet that follows. */
  public int etherType() {
    return word >>> 16;
  }

  /** Returns the reserved field, which senders zero and receivers ignore. */
  public int reserved() {
    return word & 0xFFFF;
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
      default -> Hex.append(out.append("type="), etherType & 0xFFFF, 4);
    };
  }

  /** Encodes the header. The type keeps its value from one write to the next. */
  public static final class Writer {
    private int etherType;

    /** Creates a writer whose type is zero. */
    public Writer() {}

    /** Sets the type of the packet that follows. */
    public Writer etherType(int etherType) {
      this.etherType = Arguments.within("etherType", etherType, 0, 0xFFFF);
      return this;
    }

    /** Writes the header with its reserved field zero, and returns the offset after it. */
    public long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put32(buffer, offset, etherType << 16);
      return offset + LENGTH;
    }
  }
}
