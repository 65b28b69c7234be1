package io.restitch.rdma.value;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.UnknownHostException;

/**
 * A port's 128-bit global identifier. On RoCEv2 it is an IP address, with IPv4 in the {@code
 * ::ffff:} form.
 *
 * @param high the first eight bytes
 * @param low the last eight bytes
 */
public record Gid(long high, long low) {
  /** The length on the wire. */
  public static final int LENGTH = 16;

  /** All zeros, which stands for no GID. */
  public static final Gid ZERO = new Gid(0, 0);

  private static final long IPV4_PREFIX = 0xFFFF;
  private static final int GROUPS = 8;

  /** Reads a GID. */
  public static Gid read(MemorySegment buffer, long offset) {
    return new Gid(BigEndian.i64(buffer, offset), BigEndian.i64(buffer, offset + 8));
  }

  /** Returns the GID of an IP address. */
  public static Gid of(InetAddress address) {
    var bytes = MemorySegment.ofArray(address.getAddress());
    return bytes.byteSize() == LENGTH ? read(bytes, 0) : ofIpv4(BigEndian.i32(bytes, 0));
  }

  /** Returns the GID of an IPv4 address. */
  public static Gid ofIpv4(int address) {
    return new Gid(0, ipv4Low(address));
  }

  /** Returns the {@link #low()} of an IPv4 address's GID, whose {@link #high()} is 0. */
  public static long ipv4Low(int address) {
    return (IPV4_PREFIX << 32) | (address & 0xFFFF_FFFFL);
  }

  /** Tells whether this is an IPv4 address, which then is {@code (int) low()}. */
  public boolean isIpv4() {
    return isIpv4(high, low);
  }

  /** Writes the GID. */
  public void write(MemorySegment buffer, long offset) {
    BigEndian.put64(buffer, offset, high);
    BigEndian.put64(buffer, offset + 8, low);
  }

  /** Returns the GID as an IPv4 or IPv6 address. No name is looked up. */
  public InetAddress toInetAddress() {
    byte[] bytes = new byte[LENGTH];
    write(MemorySegment.ofArray(bytes), 0);
    try {
      return InetAddress.getByAddress(bytes);
    } catch (UnknownHostException e) {
      throw new AssertionError("16 bytes are always an address", e);
    }
  }

  /** Prints an IPv4 address with dots, and any other GID in the short form of RFC 5952. */
  public StringBuilder appendTo(StringBuilder out) {
    return append(out, high, low);
  }

  /** Prints as {@link #appendTo} does, for a caller that has the halves and makes no garbage. */
  public static StringBuilder append(StringBuilder out, long high, long low) {
    if (isIpv4(high, low)) {
      for (int shift = 24; shift > 0; shift -= 8) {
        out.append((low >>> shift) & 0xFF).append('.');
      }
      return out.append(low & 0xFF);
    }
    int zerosEnd = 0;
    int zeros = 0;
    for (int i = 0, run = 0; i < GROUPS; i++) {
      run = group(high, low, i) == 0 ? run + 1 : 0;
      if (run > Math.max(zeros, 1)) {
        zeros = run;
        zerosEnd = i + 1;
      }
    }
    appendGroups(out, high, low, 0, zerosEnd - zeros);
    return appendGroups(out.append(zeros > 0 ? "::" : ""), high, low, zerosEnd, GROUPS);
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  private static boolean isIpv4(long high, long low) {
    return high == 0 && low >>> 32 == IPV4_PREFIX;
  }

  private static StringBuilder appendGroups(
      StringBuilder out, long high, long low, int from, int to) {
    for (int i = from; i < to; i++) {
      Hex.appendDigits(out.append(i > from ? ":" : ""), group(high, low, i));
    }
    return out;
  }

  private static int group(long high, long low, int index) {
    return (int) ((index < 4 ? high : low) >>> (48 - 16 * (index % 4))) & 0xFFFF;
  }
}
