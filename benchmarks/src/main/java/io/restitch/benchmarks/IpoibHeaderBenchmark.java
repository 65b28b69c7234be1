package io.restitch.benchmarks;

import io.restitch.rdma.ipoib.IpoibHeader;
import io.restitch.rdma.ipoib.LinkAddress;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** An IPoIB header and a link address, beside the same loads and stores written by hand. */
@State(Scope.Thread)
public class IpoibHeaderBenchmark {
  private static final int LENGTH = IpoibHeader.LENGTH + LinkAddress.LENGTH;
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

  private final MemorySegment buffer = Arena.ofAuto().allocate(64);
  private final IpoibHeader header = new IpoibHeader();
  private final LinkAddress address = new LinkAddress();

  public long offset = 8;
  public int etherType = IpoibHeader.ARP;
  public int qpn = 0x404;
  public long gid = 0x0002_C903_0000_0001L;

  @Setup
  public void check() {
    encodeByHand();
    MemorySegment expected = Arena.ofAuto().allocate(64).copyFrom(buffer);
    buffer.fill((byte) 0);
    encode();
    if (buffer.mismatch(expected) >= 0 || decode() != decodeByHand()) {
      throw new IllegalStateException("the two sides differ");
    }
  }

  @Benchmark
  @Versus(peers = "decodeByHand", target = 0.8)
  public long decode() {
    if (!header.wrap(buffer, offset, LENGTH)
        || !address.wrap(buffer, offset + IpoibHeader.LENGTH, LinkAddress.LENGTH)) {
      return -1;
    }
    long flag = address.reliableConnected() ? 1 : 0;
    return flag + header.etherType() + address.qpn() + address.gidHigh() + address.gidLow();
  }

  @Benchmark
  public long decodeByHand() {
    int word = buffer.get(INT, offset + 4);
    long fields = (long) (word >>> 31) + (buffer.get(INT, offset) >>> 16) + (word & 0xFF_FFFF);
    return fields + buffer.get(LONG, offset + 8) + buffer.get(LONG, offset + 16);
  }

  @Benchmark
  @Versus(peers = "encodeByHand", target = 0.8)
  public void encode() {
    long next = new IpoibHeader.Writer().etherType(etherType).writeTo(buffer, offset);
    new LinkAddress.Writer().connected(true, false).qpn(qpn).gid(~gid, gid).writeTo(buffer, next);
  }

  @Benchmark
  public void encodeByHand() {
    buffer.set(INT, offset, etherType << 16);
    buffer.set(INT, offset + 4, 0x8000_0000 | qpn);
    buffer.set(LONG, offset + 8, ~gid);
    buffer.set(LONG, offset + 16, gid);
  }
}
