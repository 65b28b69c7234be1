package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Gid;
import io.restitch.rdma.value.Hex;

/** A reusable view of the SA record that says how to reach one port from another. */
public final class PathRecord extends MadView {
  /** The encoded length. */
  public static final int LENGTH = 64;

  /** The attribute id. */
  public static final int ATTRIBUTE_ID = 0x0035;

  static final int SERVICE_ID = 0;
  static final int DGID = 8;
  static final int SGID = 24;
  static final int DLID = 40;
  static final int SLID = 42;
  static final int FLOW = 44;
  static final int HOP_LIMIT = 47;
  static final int TRAFFIC_CLASS = 48;
  static final int PATHS = 49;
  static final int PKEY = 50;
  static final int QOS = 52;
  static final int MTU = 54;
  static final int RATE = 55;
  static final int LIFETIME = 56;
  static final int PREFERENCE = 57;

  /** Creates a view of nothing. */
  public PathRecord() {
    super(LENGTH);
  }

  /** Returns the service that the path is for. */
  public long serviceId() {
    return BigEndian.i64(buffer, offset + SERVICE_ID);
  }

  /** Returns the destination GID. */
  public Gid dgid() {
    return Gid.read(buffer, offset + DGID);
  }

  /** Returns the source GID. */
  public Gid sgid() {
    return Gid.read(buffer, offset + SGID);
  }

  /** Returns the destination LID. */
  public int dlid() {
    return BigEndian.u16(buffer, offset + DLID);
  }

  /** Returns the source LID. */
  public int slid() {
    return BigEndian.u16(buffer, offset + SLID);
  }

  /** Tells whether the path is for raw packets. */
  public boolean isRawTraffic() {
    return (BigEndian.u8(buffer, offset + FLOW) & 0x80) != 0;
  }

  /** Returns the GRH's flow label. */
  public int flowLabel() {
    return BigEndian.u24(buffer, offset + FLOW) & 0xFFFFF;
  }

  /** Returns the GRH's hop limit. */
  public int hopLimit() {
    return BigEndian.u8(buffer, offset + HOP_LIMIT);
  }

  /** Returns the GRH's traffic class. */
  public int trafficClass() {
    return BigEndian.u8(buffer, offset + TRAFFIC_CLASS);
  }

  /** Tells whether the path also works the other way. */
  public boolean isReversible() {
    return (BigEndian.u8(buffer, offset + PATHS) & 0x80) != 0;
  }

  /** Returns the most paths that a query wants. */
  public int pathCount() {
    return BigEndian.u8(buffer, offset + PATHS) & 0x7F;
  }

  /** Returns the partition key. */
  public int pkey() {
    return BigEndian.u16(buffer, offset + PKEY);
  }

  /** Returns the quality-of-service class. */
  public int qosClass() {
    return BigEndian.u16(buffer, offset + QOS) >> 4;
  }

  /** Returns the service level. */
  public int sl() {
    return BigEndian.u16(buffer, offset + QOS) & 0x0F;
  }

  /** Returns how a query compares the MTU: 0 above, 1 below, 2 exactly, 3 the best. */
  public int mtuSelector() {
    return BigEndian.u8(buffer, offset + MTU) >> 6;
  }

  /** Returns the MTU code: 1 for 256 bytes, up to 5 for 4096. */
  public int mtu() {
    return BigEndian.u8(buffer, offset + MTU) & 0x3F;
  }

  /** Returns how a query compares the rate: 0 above, 1 below, 2 exactly, 3 the best. */
  public int rateSelector() {
    return BigEndian.u8(buffer, offset + RATE) >> 6;
  }

  /** Returns the rate code. */
  public int rate() {
    return BigEndian.u8(buffer, offset + RATE) & 0x3F;
  }

  /** Returns how a query compares the lifetime: 0 above, 1 below, 2 exactly, 3 the best. */
  public int packetLifetimeSelector() {
    return BigEndian.u8(buffer, offset + LIFETIME) >> 6;
  }

  /** Returns n in the packet lifetime of 4.096 µs times 2^n. */
  public int packetLifetime() {
    return BigEndian.u8(buffer, offset + LIFETIME) & 0x3F;
  }

  /** Returns the rank among paths between the same ports, with 0 the best. */
  public int preference() {
    return BigEndian.u8(buffer, offset + PREFERENCE);
  }

  /** Prints the main fields, as in {@code PathRecord slid=4 dlid=1 sgid=...}. */
  @Override
  public StringBuilder appendTo(StringBuilder text) {
    text.append("PathRecord slid=").append(slid()).append(" dlid=").append(dlid());
    sgid().appendTo(text.append(" sgid="));
    dgid().appendTo(text.append(" dgid="));
    Hex.append(text.append(" pkey="), pkey());
    return text.append(" sl=")
        .append(sl())
        .append(" mtu=")
        .append(mtu())
        .append(" rate=")
        .append(rate());
  }
}
