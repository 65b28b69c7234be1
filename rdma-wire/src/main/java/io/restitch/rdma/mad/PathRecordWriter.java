package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Gid;
import java.lang.foreign.MemorySegment;

/** A reusable writer of a {@link PathRecord}. Each setter keeps the low bits of its value. */
public final class PathRecordWriter extends Cursor {
  /** Creates a writer aimed at nothing. */
  public PathRecordWriter() {}

  /** Starts a record of zeros at {@code offset}. */
  public PathRecordWriter wrap(MemorySegment buffer, long offset) {
    aim(buffer, offset);
    Fields.zero(buffer, offset, PathRecord.LENGTH);
    return this;
  }

  /** Sets the service that the path is for. */
  public PathRecordWriter serviceId(long serviceId) {
    BigEndian.put64(buffer, offset + PathRecord.SERVICE_ID, serviceId);
    return this;
  }

  /** Sets the destination GID. */
  public PathRecordWriter dgid(Gid dgid) {
    dgid.write(buffer, offset + PathRecord.DGID);
    return this;
  }

  /** Sets the source GID. */
  public PathRecordWriter sgid(Gid sgid) {
    sgid.write(buffer, offset + PathRecord.SGID);
    return this;
  }

  /** Sets the destination LID. */
  public PathRecordWriter dlid(int dlid) {
    BigEndian.put16(buffer, offset + PathRecord.DLID, dlid);
    return this;
  }

  /** Sets the source LID. */
  public PathRecordWriter slid(int slid) {
    BigEndian.put16(buffer, offset + PathRecord.SLID, slid);
    return this;
  }

  /** Sets whether the path is for raw packets. */
  public PathRecordWriter rawTraffic(boolean rawTraffic) {
    Fields.putBits8(buffer, offset + PathRecord.FLOW, 0x80, rawTraffic ? 0x80 : 0);
    return this;
  }

  /** Sets the GRH's flow label. */
  public PathRecordWriter flowLabel(int flowLabel) {
    Fields.putBits24(buffer, offset + PathRecord.FLOW, 0xFFFFF, flowLabel);
    return this;
  }

  /** Sets the GRH's hop limit. */
  public PathRecordWriter hopLimit(int hopLimit) {
    BigEndian.put8(buffer, offset + PathRecord.HOP_LIMIT, hopLimit);
    return this;
  }

  /** Sets the GRH's traffic class. */
  public PathRecordWriter trafficClass(int trafficClass) {
    BigEndian.put8(buffer, offset + PathRecord.TRAFFIC_CLASS, trafficClass);
    return this;
  }

  /** Sets whether the path also works the other way. */
  public PathRecordWriter reversible(boolean reversible) {
    Fields.putBits8(buffer, offset + PathRecord.PATHS, 0x80, reversible ? 0x80 : 0);
    return this;
  }

  /** Sets the most paths that a query wants. */
  public PathRecordWriter pathCount(int pathCount) {
    Fields.putBits8(buffer, offset + PathRecord.PATHS, 0x7F, pathCount);
    return this;
  }

  /** Sets the partition key. */
  public PathRecordWriter pkey(int pkey) {
    BigEndian.put16(buffer, offset + PathRecord.PKEY, pkey);
    return this;
  }

  /** Sets the quality-of-service class. */
  public PathRecordWriter qosClass(int qosClass) {
    Fields.putBits16(buffer, offset + PathRecord.QOS, 0xFFF0, qosClass << 4);
    return this;
  }

  /** Sets the service level. */
  public PathRecordWriter sl(int sl) {
    Fields.putBits16(buffer, offset + PathRecord.QOS, 0x0F, sl);
    return this;
  }

  /** Sets how a query compares the MTU: 0 above, 1 below, 2 exactly, 3 the best. */
  public PathRecordWriter mtuSelector(int mtuSelector) {
    Fields.putBits8(buffer, offset + PathRecord.MTU, 0xC0, mtuSelector << 6);
    return this;
  }

  /** Sets the MTU code: 1 for 256 bytes, up to 5 for 4096. */
  public PathRecordWriter mtu(int mtu) {
    Fields.putBits8(buffer, offset + PathRecord.MTU, 0x3F, mtu);
    return this;
  }

  /** Sets how a query compares the rate: 0 above, 1 below, 2 exactly, 3 the best. */
  public PathRecordWriter rateSelector(int rateSelector) {
    Fields.putBits8(buffer, offset + PathRecord.RATE, 0xC0, rateSelector << 6);
    return this;
  }

  /** Sets the rate code. */
  public PathRecordWriter rate(int rate) {
    Fields.putBits8(buffer, offset + PathRecord.RATE, 0x3F, rate);
    return this;
  }

  /** Sets how a query compares the lifetime: 0 above, 1 below, 2 exactly, 3 the best. */
  public PathRecordWriter packetLifetimeSelector(int packetLifetimeSelector) {
    Fields.putBits8(buffer, offset + PathRecord.LIFETIME, 0xC0, packetLifetimeSelector << 6);
    return this;
  }

  /** Sets n in the packet lifetime of 4.096 µs times 2^n. */
  public PathRecordWriter packetLifetime(int packetLifetime) {
    Fields.putBits8(buffer, offset + PathRecord.LIFETIME, 0x3F, packetLifetime);
    return this;
  }

  /** Sets the rank among paths between the same ports, with 0 the best. */
  public PathRecordWriter preference(int preference) {
    BigEndian.put8(buffer, offset + PathRecord.PREFERENCE, preference);
    return this;
  }
}
