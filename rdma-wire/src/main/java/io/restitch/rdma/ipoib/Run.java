package io.restitch.rdma.ipoib;

import static io.restitch.rdma.ipoib.Scratch.i32;
import static io.restitch.rdma.ipoib.Scratch.put16;
import static io.restitch.rdma.ipoib.Scratch.u16;
import static io.restitch.rdma.ipoib.TcpHeaders.CWR;
import static io.restitch.rdma.ipoib.TcpHeaders.FIN;
import static io.restitch.rdma.ipoib.TcpHeaders.FLAGS;
import static io.restitch.rdma.ipoib.TcpHeaders.IPV4_CHECKSUM;
import static io.restitch.rdma.ipoib.TcpHeaders.IPV4_FLAGS;
import static io.restitch.rdma.ipoib.TcpHeaders.IPV4_ID;
import static io.restitch.rdma.ipoib.TcpHeaders.IPV6_BYTES;
import static io.restitch.rdma.ipoib.TcpHeaders.PSH;
import static io.restitch.rdma.ipoib.TcpHeaders.SEQUENCE;
import static io.restitch.rdma.ipoib.TcpHeaders.TCP_BYTES;
import static io.restitch.rdma.ipoib.TcpHeaders.TCP_CHECKSUM;

import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The segments held for one connection, and Linux's GRO rules for what may join them. */
final class Run {
  final Connection connection;
  long deadlineNs;
  @Nullable Run older;
  @Nullable Run newer;

  private final int maxUnitBytes;
  private final byte[] held;
  private final MemorySegment heldView;
  private int ipAt;
  private int tcpAt;
  private int payloadAt;
  private int end;
  private boolean ipv6;
  private int mss;
  private int count;
  private int flags;
  private int nextSequence;
  private int firstId;
  private int idStep;
  private long pseudoSum;
  private long payloadSum;

  Run(int maxUnitBytes) {
    this.connection = new Connection();
    this.maxUnitBytes = maxUnitBytes;
    this.held = new byte[TcpHeaders.MAX_LINK_BYTES + maxUnitBytes];
    this.heldView = MemorySegment.ofArray(held);
  }

  void start(TcpHeaders headers, int payloadSum) {
    connection.read(headers);
    System.arraycopy(headers.bytes, 0, held, 0, headers.end);
    ipAt = headers.ipAt;
    tcpAt = headers.tcpAt;
    payloadAt = headers.payloadAt;
    end = headers.end;
    ipv6 = headers.ipv6;
    mss = headers.payloadLength();
    count = 1;
    flags = headers.flags();
    nextSequence = SerialSpace.BITS_32.add(i32(headers.bytes, tcpAt + SEQUENCE), mss);
    firstId = u16(headers.bytes, ipAt + IPV4_ID);
    idStep = 1;
    pseudoSum = headers.pseudoSum();
    this.payloadSum = payloadSum;
  }

  /** Returns what keeps a valid data segment of this connection out, or null if it may join. */
  @Nullable EndReason obstacle(TcpHeaders headers) {
    if (i32(headers.bytes, headers.tcpAt + SEQUENCE) != nextSequence) {
      return EndReason.OUT_OF_SEQUENCE;
    }
    boolean matches =
        headers.ipAt == ipAt
            && headers.tcpAt == tcpAt
            && headers.payloadLength() <= mss
            // CWR may start a unit but never joins one. The data offset is among these bits.
            && (headers.flags() & ~(FIN | PSH)) == (flags & ~CWR)
            && (ipv6 ? sameIpv6(headers) : sameIpv4(headers))
            && sameTcp(headers);
    if (!matches) {
      return EndReason.MISMATCH;
    }
    return end - ipAt + headers.payloadLength() > maxUnitBytes ? EndReason.FULL : null;
  }

  /** Adds a segment that met no obstacle, and returns why it is the last, or null. */
  @Nullable EndReason append(TcpHeaders headers, int sum) {
    int length = headers.payloadLength();
    System.arraycopy(headers.bytes, payloadAt, held, end, length);
    payloadSum += ((end - payloadAt) & 1) == 0 ? sum : Checksum.swap(sum);
    if (count == 1 && !ipv6) {
      idStep = idDistance(headers);
    }
    end += length;
    count++;
    nextSequence = SerialSpace.BITS_32.add(nextSequence, length);
    flags |= headers.flags();
    return (flags & (FIN | PSH)) != 0
        ? EndReason.PUSHED
        : length < mss ? EndReason.SHORT_SEGMENT : null;
  }

  /** Finishes the lengths and checksums, from sums already taken, and shows the result. */
  Unit finish(Unit unit, EndReason reason) {
    if (count > 1) {
      TcpHeaders.putIpLength(held, ipAt, ipv6, end - ipAt - (ipv6 ? IPV6_BYTES : 0));
      if (!ipv6) {
        put16(held, ipAt + IPV4_CHECKSUM, 0);
        put16(held, ipAt + IPV4_CHECKSUM, Checksum.finish(Checksum.sumHeader(held, ipAt, tcpAt)));
      }
      put16(held, tcpAt + FLAGS, flags);
      put16(held, tcpAt + TCP_CHECKSUM, 0);
      long sum = pseudoSum + end - tcpAt + Checksum.sumHeader(held, tcpAt, payloadAt);
      put16(held, tcpAt + TCP_CHECKSUM, Checksum.finish(sum + payloadSum));
    }
    IdRule idRule = idStep == 0 ? IdRule.FIXED : IdRule.LINUX;
    return unit.frame(heldView, 0, end, reason)
        .payload(payloadAt, end - payloadAt, count, mss, idRule);
  }

  /** The link header and TOS; DF and TTL; and an id that goes on as it began. */
  private boolean sameIpv4(TcpHeaders headers) {
    int distance = idDistance(headers);
    boolean idFits =
        count > 1
            ? distance == idStep * count
            : distance == 1 || (distance == 0 && headers.dontFragment());
    return idFits
        && same(headers, 0, ipAt + 2)
        && same(headers, ipAt + IPV4_FLAGS, ipAt + IPV4_CHECKSUM);
  }

  /** The link header, traffic class and flow label; the hop limit; any extension headers. */
  private boolean sameIpv6(TcpHeaders headers) {
    return same(headers, 0, ipAt + 4)
        && same(headers, ipAt + 6, ipAt + 10)
        && (tcpAt == ipAt + IPV6_BYTES || same(headers, ipAt + IPV6_BYTES, tcpAt));
  }

  /** The ack number, the window, and the options. */
  private boolean sameTcp(TcpHeaders headers) {
    return same(headers, tcpAt + 8, tcpAt + 12)
        && u16(headers.bytes, tcpAt + 14) == u16(held, tcpAt + 14)
        && (payloadAt == tcpAt + TCP_BYTES || same(headers, tcpAt + TCP_BYTES, payloadAt));
  }

  private int idDistance(TcpHeaders headers) {
    return SerialSpace.BITS_16.wrap(u16(headers.bytes, ipAt + IPV4_ID) - (long) firstId);
  }

  /** Compares at least 4 bytes of the segment with the same places in the first one. */
  private boolean same(TcpHeaders headers, int from, int to) {
    int difference = i32(headers.bytes, to - 4) ^ i32(held, to - 4);
    for (int at = from; at < to - 4; at += 4) {
      difference |= i32(headers.bytes, at) ^ i32(held, at);
    }
    return difference == 0;
  }
}
