package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.transport.Packet.Result;
import io.restitch.rdma.value.Gid;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * The headers up to the end of the BTH: who sent the packet to whom, where its BTH starts and where
 * its ICRC ends. Places count from the packet's first byte.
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

  /** Enough for any fabric's headers, but for IP options and extension headers. */
  private static final int USUAL_HEADERS = 64;

  private static final byte[] ZEROS = new byte[AtomicEth.LENGTH];

  final Lrh lrh = new Lrh();
  final Grh grh = new Grh();
  final Bth bth = new Bth();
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

  // The packet's first bytes: in their own array if they have one, and otherwise copied.
  private final Backing backing = new Backing();
  private byte[] copy = new byte[USUAL_HEADERS];
  private byte[] bytes = copy;
  private int at;
  private int loaded;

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
    byte[] array = backing.covers(buffer, offset, captured) ? backing.array : null;
    if (array != null) {
      use(array, backing.index(offset), captured);
    } else {
      load(Math.min(captured, USUAL_HEADERS));
    }
    return fabric == Fabric.ROCE_V2 ? ip() : fabric == Fabric.ROCE_V1 ? grh(0) : lrh();
  }

  /**
   * Reads a header that follows the BTH, or makes it all zero if the capture ends before it does.
   */
  void read(Header header, int start, int length) {
    boolean here = has(start + length);
    header.read(here ? bytes : ZEROS, here ? at + start : 0);
  }

  /** Tells whether so many bytes were captured, and makes them readable. */
  private boolean has(int needed) {
    if (needed > loaded && needed <= captured) {
      load(Math.min(captured, 2 * needed));
    }
    return needed <= loaded;
  }

  private void load(int length) {
    if (copy.length < length) {
      copy = new byte[2 * length];
    }
    MemorySegment.copy(buffer, ValueLayout.JAVA_BYTE, offset, copy, 0, length);
    use(copy, 0, length);
  }

  private void use(byte[] array, int index, int length) {
    if (bytes != array) {
      bytes = array;
    }
    at = index;
    loaded = length;
  }

  /** Returns why the packet has fewer than {@code needed} bytes here. */
  private Result lacking(int needed) {
    return needed > wireLength ? Result.MALFORMED : Result.CUT_IN_HEADERS;
  }

  private Result lrh() {
    if (!has(Lrh.LENGTH)) {
      return lacking(Lrh.LENGTH);
    }
    lrh.read(bytes, at);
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
    if (!has(start + Grh.LENGTH)) {
      return lacking(start + Grh.LENGTH);
    }
    grh.read(bytes, at + start);
    if (grh.version() != Grh.VERSION || grh.nextHeader() != Grh.NEXT_BTH) {
      return Result.NOT_RDMA;
    }
    hasGrh = true;
    addresses(grh.sgidHigh(), grh.sgidLow(), grh.dgidHigh(), grh.dgidLow());
    return transport(start + Grh.LENGTH, start + Grh.LENGTH + grh.payloadLength());
  }

  private Result ip() {
    if (!has(IPV4_LENGTH)) {
      return lacking(IPV4_LENGTH);
    }
    int version = (bytes[at] >> 4) & 0xF;
    return version == 4 ? ipv4() : version == Grh.VERSION ? ipv6() : Result.NOT_RDMA;
  }

  private Result ipv4() {
    int headerLength = 4 * (bytes[at] & 0xF);
    int totalLength = BigEndian.u16(bytes, at + 2);
    int fragment = BigEndian.u16(bytes, at + 6);
    if ((fragment & 0x1FFF) != 0 || bytes[at + 9] != UDP) {
      return Result.NOT_RDMA;
    }
    if (headerLength < IPV4_LENGTH) {
      return Result.MALFORMED;
    }
    long source = Gid.ipv4Low(BigEndian.i32(bytes, at + 12));
    addresses(0, source, 0, Gid.ipv4Low(BigEndian.i32(bytes, at + 16)));
    // A capture taken above segmentation offload shows a total length of 0.
    return udp(headerLength, totalLength == 0 ? wireLength : totalLength, (fragment & 0x2000) != 0);
  }

  private Result ipv6() {
    if (!has(Grh.LENGTH)) {
      return lacking(Grh.LENGTH);
    }
    grh.read(bytes, at);
    addresses(grh.sgidHigh(), grh.sgidLow(), grh.dgidHigh(), grh.dgidLow());
    int ipEnd = Grh.LENGTH + grh.payloadLength();
    int start = Grh.LENGTH;
    int next = grh.nextHeader();
    boolean moreFragments = false;
    while (next != UDP) {
      if (start >= ipEnd || !isExtension(next)) {
        return Result.NOT_RDMA;
      }
      if (!has(start + 8)) {
        return lacking(start + 8);
      }
      int word = BigEndian.i32(bytes, at + start);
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
    if (!has(start + UDP_LENGTH)) {
      return lacking(start + UDP_LENGTH);
    }
    int portAndLength = BigEndian.i32(bytes, at + start + 2);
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
    if (end > wireLength || end < bthStart + Bth.LENGTH + Icrc.LENGTH) {
      return Result.MALFORMED;
    }
    if (!has(bthStart + Bth.LENGTH)) {
      return Result.CUT_IN_HEADERS;
    }
    bth.read(bytes, at + bthStart);
    return Result.OK;
  }

  private void addresses(long fromHigh, long fromLow, long toHigh, long toLow) {
    sourceHigh = fromHigh;
    sourceLow = fromLow;
    destinationHigh = toHigh;
    destinationLow = toLow;
  }
}
