package io.restitch.benchmarks;

import io.restitch.rdma.ud.Neth;
import io.restitch.rdma.ud.NethWriter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The neth of an active message, beside the same loads and stores written by hand. */
@State(Scope.Thread)
@OperationsPerInvocation(UdHeaderBenchmark.PACKETS)
public class UdHeaderBenchmark {
  static final int PACKETS = 256;

  private static final int STRIDE = 64;
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfShort SHORT =
      ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private final MemorySegment ring = Arena.ofAuto().allocate(PACKETS * STRIDE);
  private final long[] offsets = new long[PACKETS];
  private final Neth neth = new Neth();
  private final NethWriter writer = new NethWriter();

  /** Checks that both sides write and read the same. */
  @Setup
  public void setUp() {
    for (int i = 0; i < PACKETS; i++) {
      offsets[i] = (long) i * STRIDE;
    }
    encodeByHand();
    var expected = MemorySegment.ofArray(ring.toArray(ValueLayout.JAVA_BYTE));
    ring.fill((byte) 0);
    encode();
    if (ring.mismatch(expected) >= 0 || decode() != decodeByHand()) {
      throw new IllegalStateException("the two sides differ");
    }
  }

  /** Reads every field through the view. */
  @Benchmark
  @Versus(peers = "decodeByHand", target = 0.8)
  public long decode() {
    long sum = 0;
    for (long offset : offsets) {
      if (neth.wrap(ring, offset, STRIDE) && neth.kind() == Neth.Kind.ACTIVE_MESSAGE) {
        sum += neth.destId() + neth.amId() + neth.psn() + neth.ackPsn();
        sum += neth.ackRequested() ? 1 : 0;
      }
    }
    return sum;
  }

  /** Reads every field by hand. */
  @Benchmark
  public long decodeByHand() {
    long sum = 0;
    for (long offset : offsets) {
      int type = ring.get(INT, offset);
      if ((type & 1 << 24) != 0) {
        int psn = Short.toUnsignedInt(ring.get(SHORT, offset + 4));
        int ackPsn = Short.toUnsignedInt(ring.get(SHORT, offset + 6));
        sum += (type & 0xFFFFFF) + (type >>> 27) + psn + ackPsn;
        sum += (type >> 25) & 1;
      }
    }
    return sum;
  }

  /** Writes every field through the writer. */
  @Benchmark
  @Versus(peers = "encodeByHand", target = 0.8)
  public void encode() {
    for (int i = 0; i < PACKETS; i++) {
      writer.wrap(ring, offsets[i]).activeMessage(i, i, Neth.ACK_REQ).psn(i + 1).ackPsn(i);
    }
  }

  /** Writes every field by hand. */
  @Benchmark
  public void encodeByHand() {
    for (int i = 0; i < PACKETS; i++) {
      long offset = offsets[i];
      ring.set(INT, offset, (i & 0xFFFFFF) | 3 << 24 | i << 27);
      ring.set(SHORT, offset + 4, (short) (i + 1));
      ring.set(SHORT, offset + 6, (short) i);
    }
  }
}
