package io.restitch.benchmarks;

import io.restitch.rdma.ipoib.IpoibHeader;
import io.restitch.rdma.ipoib.LinkAddress;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * An IPoIB header and a link address, beside the same loads and stores written by hand. Both go
 * round a ring: with one header a call, the time is that of JMH's own loop spilling its registers.
 */
@State(Scope.Thread)
@OperationsPerInvocation(IpoibHeaderBenchmark.PACKETS)
public class IpoibHeaderBenchmark {
  static final int PACKETS = 256;

  private static final int STRIDE = 64;
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

  private final MemorySegment ring = Arena.ofAuto().allocate(PACKETS * STRIDE);
  private final long[] offsets = LongStream.range(0, PACKETS).map(i -> i * STRIDE).toArray();
  private final IpoibHeader header = new IpoibHeader();
  private final LinkAddress address = new LinkAddress();

  public int etherType = IpoibHeader.ARP;
  public int qpn = 0x404;
  public long gid = 0x0002_C903_0000_0001L;

  /** Checks that both sides write and read the same. */
  @Setup
  public void check() {
    encodeByHand();
    var expected = MemorySegment.ofArray(ring.toArray(ValueLayout.JAVA_BYTE));
    ring.fill((byte) 0);
    encode();
    if (ring.mismatch(expected) >= 0 || decode() != decodeByHand()) {
      throw new IllegalStateException("the two sides differ");
    }
  }

  /** Reads every field through the views. */
  @Benchmark
  @Versus(peers = "decodeByHand", target = 0.8)
  public long decode() {
    long sum = 0;
    for (long at : offsets) {
      if (header.wrap(ring, at, STRIDE)
          && address.wrap(ring, at + IpoibHeader.LENGTH, STRIDE - IpoibHeader.LENGTH)) {
        sum += address.reliableConnected() ? 1 : 0;
        sum += address.gidHigh() + address.gidLow() + header.etherType() + address.qpn();
      }
    }
    return sum;
  }

  /** Reads every field by hand. */
  @Benchmark
  public long decodeByHand() {
    long sum = 0;
    for (long at : offsets) {
      int type = ring.get(INT, at) >>> 16;
      int word = ring.get(INT, at + 4);
      sum += word >>> 31;
      sum += ring.get(LONG, at + 8) + ring.get(LONG, at + 16) + type + (word & 0xFF_FFFF);
    }
    return sum;
  }

  /** Writes every field through the writers. */
  @Benchmark
  @Versus(peers = "encodeByHand", target = 0.8)
  public void encode() {
    for (long at : offsets) {
      long next = new IpoibHeader.Writer().etherType(etherType).writeTo(ring, at);
      new LinkAddress.Writer().connected(true, false).qpn(qpn).gid(~gid, gid).writeTo(ring, next);
    }
  }

  /** Writes every field by hand. */
  @Benchmark
  public void encodeByHand() {
    for (long at : offsets) {
      ring.set(INT, at, etherType << 16);
      ring.set(INT, at + 4, 0x8000_0000 | qpn);
      ring.set(LONG, at + 8, ~gid);
      ring.set(LONG, at + 16, gid);
    }
  }
}
