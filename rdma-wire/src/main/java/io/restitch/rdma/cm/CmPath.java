package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.i64;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.bytes.BigEndian.put64;
import static io.restitch.rdma.cm.Bits.bit;
import static io.restitch.rdma.cm.Bits.bits;
import static io.restitch.rdma.cm.Bits.fits;
import static io.restitch.rdma.cm.Bits.flag;

import io.restitch.rdma.value.Gid;
import java.lang.foreign.MemorySegment;

/**
 * A path between two ports, as its proposer sees it. The LIDs may be 0xFFFF if it leaves the
 * subnet.
 */
public record CmPath(
    int localLid,
    int remoteLid,
    Gid localGid,
    Gid remoteGid,
    int flowLabel,
    int packetRate,
    int trafficClass,
    int hopLimit,
    int serviceLevel,
    boolean subnetLocal,
    int localAckTimeout) {
  /** All zeros, which stands for no path. */
  public static final CmPath NONE = new CmPath(0, 0, Gid.ZERO, Gid.ZERO, 0, 0, 0, 0, 0, false, 0);

  /** A REQ and a LAP order three bytes differently. These are their bit positions. */
  record Order(int packetRate, int trafficClass, int hopLimit) {
    static final Order REQ = new Order(16, 8, 0);
    static final Order LAP = new Order(0, 16, 8);
  }

  /** Checks that each field fits its place. */
  public CmPath {
    fits("localLid", localLid, 16);
    fits("remoteLid", remoteLid, 16);
    fits("flowLabel", flowLabel, 20);
    fits("packetRate", packetRate, 6);
    fits("trafficClass", trafficClass, 8);
    fits("hopLimit", hopLimit, 8);
    fits("serviceLevel", serviceLevel, 4);
    fits("localAckTimeout", localAckTimeout, 5);
  }

  /** Returns a routed path between two GIDs, as on RoCE: hop limit 64, ACK timeout about 1 s. */
  public static CmPath between(Gid localGid, Gid remoteGid) {
    return new CmPath(0xFFFF, 0xFFFF, localGid, remoteGid, 0, 0, 0, 64, 0, false, 18);
  }

  /** Prints the two ends, as in {@code fe80::1/4>fe80::2/1}. */
  public StringBuilder appendTo(StringBuilder text) {
    localGid.appendTo(text).append('/').append(localLid).append('>');
    return remoteGid.appendTo(text).append('/').append(remoteLid);
  }

  static CmPath read(MemorySegment buffer, long offset, Order order) {
    int lids = i32(buffer, offset);
    long rest = i64(buffer, offset + 36);
    int ordered = (int) (rest >>> 16);
    return new CmPath(
        lids >>> 16,
        bits(lids, 0, 16),
        Gid.read(buffer, offset + 4),
        Gid.read(buffer, offset + 20),
        (int) (rest >>> 44),
        bits(ordered, order.packetRate, 6),
        bits(ordered, order.trafficClass, 8),
        bits(ordered, order.hopLimit, 8),
        bits((int) rest, 12, 4),
        flag((int) rest, 11),
        bits((int) rest, 3, 5));
  }

  /** Writes the path's 44 bytes, with {@code spareBits} in the three that end them. */
  void write(MemorySegment buffer, long offset, Order order, int spareBits) {
    int ordered =
        (packetRate << order.packetRate)
            | (trafficClass << order.trafficClass)
            | (hopLimit << order.hopLimit);
    int last = (serviceLevel << 12) | bit(subnetLocal, 11) | (localAckTimeout << 3) | spareBits;
    put32(buffer, offset, (localLid << 16) | remoteLid);
    localGid.write(buffer, offset + 4);
    remoteGid.write(buffer, offset + 20);
    put64(buffer, offset + 36, ((long) flowLabel << 44) | ((long) ordered << 16) | last);
  }
}
