package io.restitch.benchmarks;

import io.restitch.rdma.mad.MadHeader;
import io.restitch.rdma.mad.MadHeaderWriter;
import io.restitch.rdma.mad.RmppHeader;
import io.restitch.rdma.mad.RmppHeaderWriter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The common and RMPP headers of a segment, beside the same loads and stores written by hand. */
@State(Scope.Thread)
@OperationsPerInvocation(MadHeaderBenchmark.PACKETS)
public class MadHeaderBenchmark {
  static final int PACKETS = 64;

  private static final int STRIDE = 256;
  private static final ValueLayout.OfByte BYTE = ValueLayout.JAVA_BYTE;
  private static final ValueLayout.OfShort SHORT =
      ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

  private final MemorySegment ring = Arena.ofAuto().allocate(PACKETS * STRIDE);
  private final long[] offsets = new long[PACKETS];
  private final MadHeader header = new MadHeader();
  private final RmppHeader rmpp = new RmppHeader();
  private final MadHeaderWriter headerWriter = new MadHeaderWriter();
  private final RmppHeaderWriter rmppWriter = new RmppHeaderWriter();

  /** Checks that both sides write and read the same. */
  @Setup
  public void setUp() {
    for (int i = 0; i < PACKETS; i++) {
      offsets[i] = (long) i * STRIDE;
    }
    encodeByHand();
    var expected = MemorySegment.ofArray(ring.toArray(BYTE));
    ring.fill((byte) 0);
    encode();
    if (ring.mismatch(expected) >= 0 || decode() != decodeByHand()) {
      throw new IllegalStateException("the two sides differ");
    }
  }

  /** Reads the fields that a receiver needs through the views. */
  @Benchmark
  @Versus(peers = "decodeByHand", target = 0.8)
  public long decode() {
    long sum = 0;
    for (long at : offsets) {
      if (header.wrap(ring, at, STRIDE) && rmpp.wrap(ring, at, STRIDE) && rmpp.isActive()) {
        sum += header.tid() + header.mgmtClass() + header.method() + header.attributeId();
        sum += rmpp.segmentNumber() + rmpp.payloadLength() + rmpp.type();
      }
    }
    return sum;
  }

  /** Reads the same fields by hand. */
  @Benchmark
  public long decodeByHand() {
    long sum = 0;
    for (long at : offsets) {
      if ((ring.get(BYTE, at + 26) & 1) != 0) {
        sum +=
            ring.get(LONG, at + 8)
                + (ring.get(BYTE, at + 1) & 0xFF)
                + (ring.get(BYTE, at + 3) & 0xFF)
                + (ring.get(SHORT, at + 16) & 0xFFFF);
        sum +=
            Integer.toUnsignedLong(ring.get(INT, at + 28))
                + Integer.toUnsignedLong(ring.get(INT, at + 32))
                + (ring.get(BYTE, at + 25) & 0xFF);
      }
    }
    return sum;
  }

  /** Writes both headers through the writers. */
  @Benchmark
  @Versus(peers = "encodeByHand", target = 0.8)
  public void encode() {
    for (int i = 0; i < PACKETS; i++) {
      long at = offsets[i];
      headerWriter.wrap(ring, at, 3, 2, i, i, i);
      rmppWriter.wrapData(ring, at, i, false, i);
    }
  }

  /** Writes the same bytes by hand, a word at a time. */
  @Benchmark
  public void encodeByHand() {
    for (int i = 0; i < PACKETS; i++) {
      long at = offsets[i];
      ring.set(LONG, at, (0x01030200L | i) << 32);
      ring.set(LONG, at + 8, i);
      ring.set(LONG, at + 16, (long) i << 48);
      ring.set(LONG, at + 24, (i == 1 ? 0x01010300L : 0x01010100L) << 32 | i);
      ring.set(INT, at + 32, i);
    }
  }
}
