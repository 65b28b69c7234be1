package io.restitch.rdma.cm;

import static io.restitch.rdma.cm.Bits.bits;
import static io.restitch.rdma.cm.Bits.fits;

import io.restitch.rdma.value.Hex;

/** The 64 bits that name what a request is for. Those of the RDMA IP CM hold a port. */
public record ServiceId(long value) {
  /** The port space of RC connections. */
  public static final int TCP = 0x06;

  /** The port space of UD services. */
  public static final int UDP = 0x11;

  /** The port space of any InfiniBand transport. */
  public static final int IB = 0x3F;

  private static final int IP_PREFIX = 1;

  /** Returns the RDMA IP CM's id for a port. */
  public static ServiceId ip(int portSpace, int port) {
    fits("portSpace", portSpace, 8);
    fits("port", port, 16);
    return new ServiceId((IP_PREFIX << 24) | (portSpace << 16) | port);
  }

  /** Tells whether the id is one of the RDMA IP CM's. */
  public boolean isIp() {
    return value >>> 24 == IP_PREFIX;
  }

  /** Returns the port space, such as {@link #TCP}, or -1 unless {@link #isIp}. */
  public int portSpace() {
    return isIp() ? bits((int) value, 16, 8) : -1;
  }

  /** Returns the listener's port, or -1 unless {@link #isIp}. */
  public int port() {
    return isIp() ? bits((int) value, 0, 16) : -1;
  }

  /** Prints the id, as in {@code tcp:20049} or {@code 0x1000000000000404}. */
  public StringBuilder appendTo(StringBuilder text) {
    return switch (portSpace()) {
      case TCP -> text.append("tcp:").append(port());
      case UDP -> text.append("udp:").append(port());
      case IB -> text.append("ib:").append(port());
      default -> Hex.append(text, value);
    };
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }
}
