package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** Writes the headers in front of a BTH, and the CRCs behind the pad, for one pair of hosts. */
final class EnvelopeWriter {
  private static final int HOP_LIMIT = 64;
  private static final int SOURCE_PORT = 0xC000;
  private static final int DONT_FRAGMENT = 0x4000;

  private final Fabric fabric;
  private final Host source;
  private final Host destination;
  private final boolean ipv4;
  private final boolean global;
  private final int length;
  private final Lrh.Writer lrh = new Lrh.Writer();
  private final Grh.Writer grh = new Grh.Writer();
  private final Icrc icrc = new Icrc();

  EnvelopeWriter(Fabric fabric, Host source, Host destination) {
    this.fabric = fabric;
    this.source = source;
    this.destination = destination;
    boolean udp = fabric == Fabric.ROCE_V2;
    if (udp && source.isIpv4() != destination.isIpv4()) {
      throw new IllegalArgumentException("IPv4 and IPv6 are mixed: " + source + ", " + destination);
    }
    if (fabric != Fabric.INFINIBAND && !(source.hasAddress() && destination.hasAddress())) {
      throw new IllegalArgumentException("RoCE needs addresses: " + source + ", " + destination);
    }
    ipv4 = udp && source.isIpv4();
    global = !ipv4 && (source.hasAddress() || destination.hasAddress());
    length =
        (fabric == Fabric.INFINIBAND ? Lrh.LENGTH : udp ? Envelope.UDP_LENGTH : 0)
            + (ipv4 ? Envelope.IPV4_LENGTH : global ? Grh.LENGTH : 0);
    lrh.lnh(global ? Lrh.NEXT_GRH : Lrh.NEXT_BTH).slid(source.lid()).dlid(destination.lid());
    grh.version(Grh.VERSION).nextHeader(udp ? Envelope.UDP : Grh.NEXT_BTH).hopLimit(HOP_LIMIT);
    grh.sgidHigh(source.high()).sgidLow(source.low());
    grh.dgidHigh(destination.high()).dgidLow(destination.low());
  }

  /** Returns the length of the headers in front of the BTH. */
  int length() {
    return length;
  }

  int etherType() {
    if (fabric == Fabric.INFINIBAND) {
      throw new IllegalStateException("native InfiniBand does not run on Ethernet");
    }
    return fabric == Fabric.ROCE_V1 ? 0x8915 : ipv4 ? 0x0800 : 0x86DD;
  }

  /** Finishes the packet that runs from {@code start} up to its ICRC, and returns its end. */
  int seal(MemorySegment buffer, int start, int icrcAt) {
    int end = icrcAt + Icrc.LENGTH;
    long at = start;
    if (fabric == Fabric.INFINIBAND) {
      at = lrh.packetWords((end - start) / 4).writeTo(buffer, at);
    }
    if (global) {
      at = grh.payloadLength(end - (int) at - Grh.LENGTH).writeTo(buffer, at);
    } else if (ipv4) {
      at = writeIpv4(buffer, at, end - start);
    }
    if (fabric == Fabric.ROCE_V2) {
      BigEndian.put32(buffer, at, (SOURCE_PORT << 16) | Envelope.ROCE_PORT);
      BigEndian.put32(buffer, at + 4, (end - (int) at) << 16); // RoCE leaves the checksum 0.
    }
    Icrc.write(buffer, icrcAt, icrc.compute(fabric, buffer, start, length, icrcAt - start));
    if (fabric != Fabric.INFINIBAND) {
      return end;
    }
    Vcrc.write(buffer, end, Vcrc.compute(buffer, start, end - start));
    return end + Vcrc.LENGTH;
  }

  private long writeIpv4(MemorySegment buffer, long at, int totalLength) {
    int first = 0x4500_0000 | totalLength;
    int third = (HOP_LIMIT << 24) | (Envelope.UDP << 16);
    int from = (int) source.low();
    int to = (int) destination.low();
    int sum = halves(first) + DONT_FRAGMENT + halves(third) + halves(from) + halves(to);
    BigEndian.put64(buffer, at, ((long) first << 32) | DONT_FRAGMENT);
    BigEndian.put32(buffer, at + 8, third | (~halves(halves(sum)) & 0xFFFF));
    BigEndian.put32(buffer, at + 12, from);
    BigEndian.put32(buffer, at + 16, to);
    return at + Envelope.IPV4_LENGTH;
  }

  private static int halves(int word) {
    return (word >>> 16) + (word & 0xFFFF);
  }
}
