package io.restitch.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.ByteOrder.BIG_ENDIAN;

import io.restitch.rdma.transport.Aeth;
import io.restitch.rdma.transport.AtomicAckEth;
import io.restitch.rdma.transport.AtomicEth;
import io.restitch.rdma.transport.Bth;
import io.restitch.rdma.transport.Deth;
import io.restitch.rdma.transport.Feth;
import io.restitch.rdma.transport.Grh;
import io.restitch.rdma.transport.Ieth;
import io.restitch.rdma.transport.ImmDt;
import io.restitch.rdma.transport.Lrh;
import io.restitch.rdma.transport.Rdeth;
import io.restitch.rdma.transport.Reth;
import io.restitch.rdma.transport.Xrceth;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * The transport's headers beside the same loads and stores written by hand: the BTH alone, and one
 * each of the twelve others in a row. Every field is read or written.
 */
@State(Scope.Thread)
public class HeaderBenchmark {
  private static final ValueLayout.OfInt INT = JAVA_INT_UNALIGNED.withOrder(BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG = JAVA_LONG_UNALIGNED.withOrder(BIG_ENDIAN);

  private final MemorySegment buffer = Arena.ofAuto().allocate(256);
  private final Bth bth = new Bth();
  private final Lrh lrh = new Lrh();
  private final Grh grh = new Grh();
  private final Reth reth = new Reth();
  private final Aeth aeth = new Aeth();
  private final AtomicEth atomicEth = new AtomicEth();
  private final AtomicAckEth atomicAckEth = new AtomicAckEth();
  private final Deth deth = new Deth();
  private final Rdeth rdeth = new Rdeth();
  private final Xrceth xrceth = new Xrceth();
  private final Ieth ieth = new Ieth();
  private final ImmDt immDt = new ImmDt();
  private final Feth feth = new Feth();
  private final Lrh.Writer lrhWriter = new Lrh.Writer();
  private final Grh.Writer grhWriter = new Grh.Writer();
  private final Reth.Writer rethWriter = new Reth.Writer();
  private final AtomicEth.Writer atomicEthWriter = new AtomicEth.Writer();
  private final AtomicAckEth.Writer atomicAckEthWriter = new AtomicAckEth.Writer();
  private final Aeth.Writer aethWriter = new Aeth.Writer();
  private final Deth.Writer dethWriter = new Deth.Writer();
  private final Rdeth.Writer rdethWriter = new Rdeth.Writer();
  private final Xrceth.Writer xrcethWriter = new Xrceth.Writer();
  private final Ieth.Writer iethWriter = new Ieth.Writer();
  private final ImmDt.Writer immDtWriter = new ImmDt.Writer();
  private final Feth.Writer fethWriter = new Feth.Writer();

  // Not final, so that the compiler knows none of them.
  private long at = 8;
  private int length = 200;
  private int small = 2;
  private int medium = 0x123;
  private int large = 0xABCDEF;
  private long wide = 0x1122_3344_5566_7788L;
  private boolean flag = true;

  /** Checks that both sides read the same values and write the same bytes. */
  @Setup
  public void check() {
    byte[] noise = new byte[(int) buffer.byteSize()];
    new Random(1).nextBytes(noise);
    byte[][] written = new byte[2][];
    for (int side = 0; side < 2; side++) {
      buffer.copyFrom(MemorySegment.ofArray(noise));
      if (decodeBth() != decodeBthByHand() || decodeOthers() != decodeOthersByHand()) {
        throw new AssertionError("the decoders disagree");
      }
      at = side == 0 ? encodeBth() : encodeBthByHand();
      at = side == 0 ? encodeOthers() : encodeOthersByHand();
      at = 8;
      written[side] = buffer.toArray(ValueLayout.JAVA_BYTE);
    }
    if (!Arrays.equals(written[0], written[1])) {
      throw new AssertionError("the encoders disagree");
    }
  }

  @Benchmark
  @Versus(peers = "decodeBthByHand", target = 0.8)
  public int decodeBth() {
    if (!bth.wrap(buffer, at, length)) {
      return -1;
    }
    return bth.opcode()
        + bth.padCount()
        + bth.version()
        + bth.pkey()
        + bth.destQp()
        + bth.psn()
        + bit(bth.solicited())
        + bit(bth.migrated())
        + bit(bth.fecn())
        + bit(bth.becn())
        + bit(bth.ackRequest());
  }

  @Benchmark
  public int decodeBthByHand() {
    if (length < 12) {
      return -1;
    }
    long head = buffer.get(LONG, at);
    int tail = buffer.get(INT, at + 8);
    return bits(head, 56, 8)
        + bits(head, 52, 2)
        + bits(head, 48, 4)
        + bits(head, 32, 16)
        + bits(head, 0, 24)
        + (tail & 0xFFFFFF)
        + bits(head, 55, 1)
        + bits(head, 54, 1)
        + bits(head, 31, 1)
        + bits(head, 30, 1)
        + (tail >>> 31);
  }

  @Benchmark
  @Versus(peers = "encodeBthByHand", target = 0.8)
  public long encodeBth() {
    return new Bth.Writer()
        .opcode(small)
        .solicited(flag)
        .padCount(small)
        .pkey(medium)
        .destQp(large)
        .ackRequest(flag)
        .psn(large)
        .writeTo(buffer, at);
  }

  @Benchmark
  public long encodeBthByHand() {
    buffer.set(
        LONG,
        at,
        put(small, 56, 8)
            | put(bit(flag), 55, 1)
            | put(small, 52, 2)
            | put(medium, 32, 16)
            | put(large, 0, 24));
    buffer.set(INT, at + 8, (bit(flag) << 31) | (large & 0xFFFFFF));
    return at + 12;
  }

  @Benchmark
  @Versus(peers = "decodeOthersByHand", target = 0.8)
  public long decodeOthers() {
    return routing() + memory() + rest();
  }

  @Benchmark
  public long decodeOthersByHand() {
    return routingByHand() + memoryByHand() + restByHand();
  }

  @Benchmark
  @Versus(peers = "encodeOthersByHand", target = 0.8)
  public long encodeOthers() {
    return encodeRest(encodeMemory(encodeRouting(at)));
  }

  @Benchmark
  public long encodeOthersByHand() {
    return encodeRestByHand(encodeMemoryByHand(encodeRoutingByHand(at)));
  }

  private long encodeRouting(long start) {
    long next =
        lrhWriter
            .vl(small)
            .sl(small)
            .lnh(small)
            .dlid(medium)
            .packetWords(medium)
            .slid(medium)
            .writeTo(buffer, start);
    return grhWriter
        .version(6)
        .trafficClass(small)
        .flowLabel(medium)
        .payloadLength(medium)
        .nextHeader(small)
        .hopLimit(small)
        .sgidHigh(wide)
        .sgidLow(wide)
        .dgidHigh(wide)
        .dgidLow(wide)
        .writeTo(buffer, next);
  }

  private long encodeMemory(long start) {
    long next = rethWriter.va(wide).rkey(large).dmaLength(medium).writeTo(buffer, start);
    next = atomicEthWriter.va(wide).rkey(large).swapOrAdd(wide).compare(wide).writeTo(buffer, next);
    return atomicAckEthWriter.original(wide).writeTo(buffer, next);
  }

  private long encodeRest(long start) {
    long next = aethWriter.syndrome(small).msn(large).writeTo(buffer, start);
    next = dethWriter.qkey(large).srcQp(large).writeTo(buffer, next);
    next = rdethWriter.eeContext(large).writeTo(buffer, next);
    next = xrcethWriter.srq(large).writeTo(buffer, next);
    next = iethWriter.rkey(large).writeTo(buffer, next);
    next = immDtWriter.value(large).writeTo(buffer, next);
    return fethWriter.selectivity(small).placementType(small).writeTo(buffer, next);
  }

  private long encodeRoutingByHand(long start) {
    buffer.set(
        LONG,
        start,
        put(small, 60, 4)
            | put(small, 52, 4)
            | put(small, 48, 2)
            | put(medium, 32, 16)
            | put(medium, 16, 11)
            | put(medium, 0, 16));
    buffer.set(
        LONG,
        start + 8,
        put(6, 60, 4)
            | put(small, 52, 8)
            | put(medium, 32, 20)
            | put(medium, 16, 16)
            | put(small, 8, 8)
            | put(small, 0, 8));
    buffer.set(LONG, start + 16, wide);
    buffer.set(LONG, start + 24, wide);
    buffer.set(LONG, start + 32, wide);
    buffer.set(LONG, start + 40, wide);
    return start + 48;
  }

  private long encodeMemoryByHand(long start) {
    buffer.set(LONG, start, wide);
    buffer.set(INT, start + 8, large);
    buffer.set(INT, start + 12, medium);
    buffer.set(LONG, start + 16, wide);
    buffer.set(INT, start + 24, large);
    buffer.set(LONG, start + 28, wide);
    buffer.set(LONG, start + 36, wide);
    buffer.set(LONG, start + 44, wide);
    return start + 52;
  }

  private long encodeRestByHand(long start) {
    buffer.set(INT, start, (small << 24) | (large & 0xFFFFFF));
    buffer.set(INT, start + 4, large);
    buffer.set(INT, start + 8, large & 0xFFFFFF);
    buffer.set(INT, start + 12, large & 0xFFFFFF);
    buffer.set(INT, start + 16, large & 0xFFFFFF);
    buffer.set(INT, start + 20, large);
    buffer.set(INT, start + 24, large);
    buffer.set(INT, start + 28, ((small & 3) << 4) | (small & 0xF));
    return start + 32;
  }

  private long routing() {
    if (!lrh.wrap(buffer, at, length) || !grh.wrap(buffer, at + 8, length - 8)) {
      return -1;
    }
    return grh.sgidHigh()
        + grh.sgidLow()
        + grh.dgidHigh()
        + grh.dgidLow()
        + lrh.vl()
        + lrh.version()
        + lrh.sl()
        + lrh.lnh()
        + lrh.dlid()
        + lrh.packetWords()
        + lrh.slid()
        + grh.version()
        + grh.trafficClass()
        + grh.flowLabel()
        + grh.payloadLength()
        + grh.nextHeader()
        + grh.hopLimit();
  }

  private long routingByHand() {
    if (length < 48) {
      return -1;
    }
    long local = buffer.get(LONG, at);
    long global = buffer.get(LONG, at + 8);
    return buffer.get(LONG, at + 16)
        + buffer.get(LONG, at + 24)
        + buffer.get(LONG, at + 32)
        + buffer.get(LONG, at + 40)
        + bits(local, 60, 4)
        + bits(local, 56, 4)
        + bits(local, 52, 4)
        + bits(local, 48, 2)
        + bits(local, 32, 16)
        + bits(local, 16, 11)
        + bits(local, 0, 16)
        + bits(global, 60, 4)
        + bits(global, 52, 8)
        + bits(global, 32, 20)
        + bits(global, 16, 16)
        + bits(global, 8, 8)
        + bits(global, 0, 8);
  }

  private long memory() {
    if (!reth.wrap(buffer, at + 48, length - 48)
        || !atomicEth.wrap(buffer, at + 64, length - 64)
        || !atomicAckEth.wrap(buffer, at + 92, length - 92)) {
      return -1;
    }
    return reth.va()
        + reth.rkey()
        + reth.dmaLength()
        + atomicEth.va()
        + atomicEth.rkey()
        + atomicEth.swapOrAdd()
        + atomicEth.compare()
        + atomicAckEth.original();
  }

  private long memoryByHand() {
    if (length < 100) {
      return -1;
    }
    return buffer.get(LONG, at + 48)
        + buffer.get(INT, at + 56)
        + Integer.toUnsignedLong(buffer.get(INT, at + 60))
        + buffer.get(LONG, at + 64)
        + buffer.get(INT, at + 72)
        + buffer.get(LONG, at + 76)
        + buffer.get(LONG, at + 84)
        + buffer.get(LONG, at + 92);
  }

  private int rest() {
    if (!aeth.wrap(buffer, at + 100, length - 100)
        || !deth.wrap(buffer, at + 104, length - 104)
        || !rdeth.wrap(buffer, at + 112, length - 112)
        || !xrceth.wrap(buffer, at + 116, length - 116)
        || !ieth.wrap(buffer, at + 120, length - 120)
        || !immDt.wrap(buffer, at + 124, length - 124)
        || !feth.wrap(buffer, at + 128, length - 128)) {
      return -1;
    }
    return aeth.syndrome()
        + aeth.msn()
        + deth.qkey()
        + deth.srcQp()
        + rdeth.eeContext()
        + xrceth.srq()
        + ieth.rkey()
        + immDt.value()
        + feth.selectivity()
        + feth.placementType();
  }

  private int restByHand() {
    if (length < 132) {
      return -1;
    }
    int answer = buffer.get(INT, at + 100);
    int flush = buffer.get(INT, at + 128);
    return (answer >>> 24)
        + (answer & 0xFFFFFF)
        + buffer.get(INT, at + 104)
        + (buffer.get(INT, at + 108) & 0xFFFFFF)
        + (buffer.get(INT, at + 112) & 0xFFFFFF)
        + (buffer.get(INT, at + 116) & 0xFFFFFF)
        + buffer.get(INT, at + 120)
        + buffer.get(INT, at + 124)
        + ((flush >> 4) & 3)
        + (flush & 0xF);
  }

  private static int bit(boolean set) {
    return set ? 1 : 0;
  }

  private static int bits(long word, int shift, int width) {
    return (int) (word >>> shift) & ((1 << width) - 1);
  }

  private static long put(int value, int shift, int width) {
    return (value & ((1L << width) - 1)) << shift;
  }
}
