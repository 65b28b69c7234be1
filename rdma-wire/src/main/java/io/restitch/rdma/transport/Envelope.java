package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.transport.Packet.Result;
import java.lang.foreign.MemorySegment;

/**
 * The headers in front of a BTH: who sent the packet to whom, where its BTH starts and where its
 * ICRC ends. Places count from the packet's first byte.
 */
final class Envelope {
  static final int ROCE_PORT = 4791;
  static final int UDP = 17;
  static final int UDP_LENGTH = 8;
  static final int IPV4_LENGTH = 20;

  private static final int HOP_BY_HOP = 0;
  private static final int ROUTING = 43;
  private static final int FRAGMENT = 44;
  private static final int DESTINATION_OPTIONS = 60;

  final Lrh lrh = new Lrh();
  final Grh grh = new Grh();
  MemorySegment buffer = MemorySegment.NULL;
  long offset;
  int captured;
  Fabric fabric = Fabric.ROCE_V2;
  boolean hasGrh;
  long sourceHigh;
  long sourceLow;
  long destinationHigh;
  long destinationLow;
  int sourceLid;
  int destinationLid;
  int bthStart;
  int end;

  private int wireLength;

  Result wrap(Fabric fabric, MemorySegment buffer, long offset, int captured, int wireLength) {
    // Storing a reference costs a collector barrier, and these two seldom change.
    if (this.buffer != buffer || this.fabric != fabric) {
      this.buffer = buffer;
      this.fabric = fabric;
    }
    this.offset = offset;
    this.captured = captured;
    this.wireLength = wireLength;
    hasGrh = false;
    sourceLid = 0;
    destinationLid = 0;
    return fabric == Fabric.ROCE_V2 ? ip() : fabric == Fabric.ROCE_V1 ? grh(0) : lrh();
  }

  /** Returns why the packet has fewer than {@code needed} bytes here. */
  private Result lacking(int needed) {
    return needed > wireLength ? Result.MALFORMED : Result.CUT_IN_HEADERS;
  }

  private Result lrh() {
    if (!lrh.wrap(buffer, offset, captured)) {
      return lacking(Lrh.LENGTH);
    }
    if (lrh.lnh() < Lrh.NEXT_BTH) {
      return Result.NOT_RDMA;
    }
    sourceLid = lrh.slid();
    destinationLid = lrh.dlid();
    int length = 4 * lrh.packetWords();
    if (lrh.lnh() == Lrh.NEXT_GRH) {
      Result result = grh(Lrh.LENGTH);
      return result == Result.OK && end != length ? Result.MALFORMED : result;
    }
    addresses(0, 0, 0, 0);
    return transport(Lrh.LENGTH, length);
  }

  private Result grh(int start) {
    if (!grh.wrap(buffer, offset + start, captured - start)) {
      return lacking(start + Grh.LENGTH);
    }
    if (grh.version() != Grh.VERSION || grh.nextHeader() != Grh.NEXT_BTH) {
      return Result.NOT_RDMA;
    }
    hasGrh = true;
    addresses(grh.sgidHigh(), grh.sgidLow(), grh.dgidHigh(), grh.dgidLow());
    return transport(start + Grh.LENGTH, start + Grh.LENGTH + grh.payloadLength());
  }

  private Result ip() {
    if (captured < IPV4_LENGTH) {
      return lacking(IPV4_LENGTH);
    }
    long head = BigEndian.i64(buffer, offset);
    int version = (int) (head >>> 60);
    return version == 4 ? ipv4(head) : version == Grh.VERSION ? ipv6() : Result.NOT_RDMA;
  }

  private Result ipv4(long head) {
    int headerLength = 4 * ((int) (head >>> 56) & 0xF);
    int totalLength = (int) (head >>> 32) & 0xFFFF;
    boolean laterFragment = (head & 0x1FFF) != 0;
    if (laterFragment || BigEndian.u8(buffer, offset + 9) != UDP) {
      return Result.NOT_RDMA;
    }
    if (headerLength < IPV4_LENGTH) {
      return Result.MALFORMED;
    }
    long both = BigEndian.i64(buffer, offset + 12);
    addresses(0, Host.IPV4_PREFIX | (both >>> 32), 0, Host.IPV4_PREFIX | (both & 0xFFFF_FFFFL));
    // A capture taken above segmentation offload shows a total length of 0.
    return udp(headerLength, totalLength == 0 ? wireLength : totalLength, (head & 0x2000) != 0);
  }

  private Result ipv6() {
    if (!grh.wrap(buffer, offset, captured)) {
      return lacking(Grh.LENGTH);
    }
    addresses(grh.sgidHigh(), grh.sgidLow(), grh.dgidHigh(), grh.dgidLow());
    int ipEnd = Grh.LENGTH + grh.payloadLength();
    int start = Grh.LENGTH;
    int next = grh.nextHeader();
    boolean moreFragments = false;
    while (next != UDP) {
      if (start >= ipEnd || !isExtension(next)) {
        return Result.NOT_RDMA;
      }
      if (captured < start + 8) {
        return lacking(start + 8);
      }
      int word = BigEndian.i32(buffer, offset + start);
      if (next == FRAGMENT && (word & 0xFFF8) != 0) {
        return Result.NOT_RDMA;
      }
      moreFragments |= next == FRAGMENT && (word & 1) != 0;
      start += next == FRAGMENT ? 8 : 8 + 8 * ((word >>> 16) & 0xFF);
      next = word >>> 24;
    }
    return udp(start, ipEnd, moreFragments);
  }

  private static boolean isExtension(int next) {
    return next == HOP_BY_HOP || next == ROUTING || next == FRAGMENT || next == DESTINATION_OPTIONS;
  }

  private Result udp(int start, int ipEnd, boolean moreFragments) {
    if (captured < start + UDP_LENGTH) {
      return lacking(start + UDP_LENGTH);
    }
    int portAndLength = BigEndian.i32(buffer, offset + start + 2);
    if (portAndLength >>> 16 != ROCE_PORT) {
      return Result.NOT_RDMA;
    }
    if (moreFragments) {
      return Result.IP_FRAGMENT;
    }
    int udpEnd = start + (portAndLength & 0xFFFF);
    return udpEnd > ipEnd ? Result.MALFORMED : transport(start + UDP_LENGTH, udpEnd);
  }

  private Result transport(int bthStart, int end) {
    this.bthStart = bthStart;
    this.end = end;
    boolean fits = end <= wireLength && end >= bthStart + Bth.LENGTH + Icrc.LENGTH;
    return fits ? Result.OK : Result.MALFORMED;
  }

  private void addresses(long fromHigh, long fromLow, long toHigh, long toLow) {
    sourceHigh = fromHigh;
    sourceLow = fromLow;
    destinationHigh = toHigh;
    destinationLow = toLow;
  }
}
