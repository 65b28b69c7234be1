package io.restitch.rdma.ud;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.link.Address;
import io.restitch.rdma.value.Gid;
import io.restitch.rdma.value.Hex;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * UCX's packed address of a port: the tail of a CREQ, and what {@code uct_iface_get_device_address}
 * gives. The flags say which of the other fields are on the wire.
 *
 * @param flags the first byte
 * @param lid the LID, or 0 on RoCE
 * @param gidHigh the first eight bytes of the GID; on InfiniBand, the subnet prefix
 * @param gidLow the last eight bytes of the GID, or 0 if they are absent
 * @param mtuCode the path MTU as verbs codes it, from 1 for 256 bytes to 5 for 4096
 * @param gidIndex the GID index, or 0 if it is absent
 * @param pkey the partition key
 */
public record DeviceAddress(
    int flags, int lid, long gidHigh, long gidLow, int mtuCode, int gidIndex, int pkey) {
  private static final int GID_INDEX = 0x01;
  private static final int PATH_MTU = 0x02;
  private static final int PKEY = 0x04;
  private static final int ROCE = 0x08;
  private static final int SUBNET_16 = 0x10;
  private static final int SUBNET_64 = 0x20;
  private static final int INTERFACE_ID = 0x40;
  private static final int ROCE_IPV6 = 0x10;
  private static final int ROCE_V2 = 2 << 5;

  private static final long LINK_LOCAL = 0xFE80L << 48;
  private static final long SITE_LOCAL = 0xFEC0L << 48;
  private static final int MTU_4096 = 5;
  private static final int DEFAULT_PKEY = 0xFFFF;

  /** Checks that each field fits its width. */
  public DeviceAddress {
    Arguments.within("flags", flags, 0, 0xFF);
    Arguments.within("lid", lid, 0, 0xFFFF);
    Arguments.within("mtuCode", mtuCode, 0, 0xFF);
    Arguments.within("gidIndex", gidIndex, 0, 0xFF);
    Arguments.within("pkey", pkey, 0, 0xFFFF);
  }

  /** Describes a port in the default partition: InfiniBand if it has a LID, or else RoCEv2. */
  public static DeviceAddress of(Address port, int mtu) {
    int code = Math.clamp(Integer.SIZE - Integer.numberOfLeadingZeros(mtu >> 8), 1, MTU_4096);
    int flags = code == MTU_4096 ? 0 : PATH_MTU;
    long high = port.gidHigh();
    if (port.lid() == 0) {
      boolean ipv4 = new Gid(high, port.gidLow()).isIpv4();
      flags |= ROCE | ROCE_V2 | (ipv4 ? 0 : ROCE_IPV6);
    } else if (port.hasGid()) {
      flags |= INTERFACE_ID;
      flags |= high == LINK_LOCAL ? 0 : (high & ~0xFFFFL) == SITE_LOCAL ? SUBNET_16 : SUBNET_64;
    } else {
      high = LINK_LOCAL;
    }
    return new DeviceAddress(flags, port.lid(), high, port.gidLow(), code, 0, DEFAULT_PKEY);
  }

  /** Reads an address, or returns null if {@code length} is less than its flags call for. */
  public static @Nullable DeviceAddress read(MemorySegment buffer, long offset, int length) {
    return length < 1 || length < length(BigEndian.u8(buffer, offset))
        ? null
        : readChecked(buffer, offset);
  }

  /** Returns the encoded length. */
  public int length() {
    return length(flags);
  }

  /** Tells whether the port is on Ethernet. */
  public boolean isRoce() {
    return has(flags, ROCE);
  }

  /** Returns the link address of UCX's queue pair {@code qp} on this port. */
  public Address toAddress(int qp) {
    var address = new Address().lid(lid).qp(qp).qkey(Neth.QKEY);
    return isRoce() || has(flags, INTERFACE_ID) ? address.gid(gidHigh, gidLow) : address;
  }

  /** Writes the address, and returns its length. */
  public int write(MemorySegment buffer, long offset) {
    BigEndian.put8(buffer, offset, flags);
    long at = offset + 1;
    if (isRoce()) {
      BigEndian.put64(buffer, at, gidHigh);
      BigEndian.put64(buffer, at + 8, gidLow);
      at += 16;
    } else {
      buffer.set(LittleEndian.SHORT, at, (short) lid);
      at += 2;
      if (has(flags, INTERFACE_ID)) {
        BigEndian.put64(buffer, at, gidLow);
        at += 8;
      }
      if (has(flags, SUBNET_16)) {
        BigEndian.put16(buffer, at, (int) gidHigh);
        at += 2;
      }
      if (has(flags, SUBNET_64)) {
        BigEndian.put64(buffer, at, gidHigh);
        at += 8;
      }
    }
    if (has(flags, PATH_MTU)) {
      BigEndian.put8(buffer, at++, mtuCode);
    }
    if (has(flags, GID_INDEX)) {
      BigEndian.put8(buffer, at++, gidIndex);
    }
    if (has(flags, PKEY)) {
      buffer.set(LittleEndian.SHORT, at, (short) pkey);
    }
    return length();
  }

  /** Prints the fields that are on the wire, as in {@code lid 7 mtu 2048}. */
  public StringBuilder appendTo(StringBuilder out) {
    if (!isRoce()) {
      out.append("lid ").append(lid);
    }
    if (has(flags, ROCE | INTERFACE_ID | SUBNET_16 | SUBNET_64)) {
      new Gid(gidHigh, gidLow).appendTo(out.append(isRoce() ? "gid " : " gid "));
    }
    if (has(flags, PATH_MTU)) {
      boolean known = mtuCode >= 1 && mtuCode <= MTU_4096;
      out.append(known ? " mtu " : " mtu code ").append(known ? 128 << mtuCode : mtuCode);
    }
    if (has(flags, GID_INDEX)) {
      out.append(" gid index ").append(gidIndex);
    }
    if (has(flags, PKEY)) {
      Hex.append(out.append(" pkey "), pkey);
    }
    return out;
  }

  static int length(int flags) {
    int subnet = size(flags, SUBNET_16, 2) + size(flags, SUBNET_64, 8);
    int port = has(flags, ROCE) ? 16 : 2 + size(flags, INTERFACE_ID, 8) + subnet;
    return 1 + port + size(flags, PATH_MTU, 1) + size(flags, GID_INDEX, 1) + size(flags, PKEY, 2);
  }

  /** Reads an address whose length has been checked. */
  static DeviceAddress readChecked(MemorySegment buffer, long offset) {
    int flags = BigEndian.u8(buffer, offset);
    long at = offset + 1;
    int lid = 0;
    long high = LINK_LOCAL;
    long low = 0;
    if (has(flags, ROCE)) {
      high = BigEndian.i64(buffer, at);
      low = BigEndian.i64(buffer, at + 8);
      at += 16;
    } else {
      lid = LittleEndian.u16(buffer, at);
      at += 2;
      if (has(flags, INTERFACE_ID)) {
        low = BigEndian.i64(buffer, at);
        at += 8;
      }
      if (has(flags, SUBNET_16)) {
        high = SITE_LOCAL | BigEndian.u16(buffer, at);
        at += 2;
      }
      if (has(flags, SUBNET_64)) {
        high = BigEndian.i64(buffer, at);
        at += 8;
      }
    }
    int mtuCode = has(flags, PATH_MTU) ? BigEndian.u8(buffer, at++) : MTU_4096;
    int gidIndex = has(flags, GID_INDEX) ? BigEndian.u8(buffer, at++) : 0;
    int pkey = has(flags, PKEY) ? LittleEndian.u16(buffer, at) : DEFAULT_PKEY;
    return new DeviceAddress(flags, lid, high, low, mtuCode, gidIndex, pkey);
  }

  private static int size(int flags, int flag, int bytes) {
    return has(flags, flag) ? bytes : 0;
  }

  private static boolean has(int flags, int anyOf) {
    return (flags & anyOf) != 0;
  }
}
