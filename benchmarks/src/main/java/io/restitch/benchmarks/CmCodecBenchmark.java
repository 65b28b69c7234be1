package io.restitch.benchmarks;

import io.restitch.rdma.cm.CmMad;
import io.restitch.rdma.cm.Rep;
import io.restitch.rdma.cm.Req;
import io.restitch.rdma.cm.ServiceId;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.value.Bytes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A whole CM MAD to and from a record, beside the same loads and stores with no checks. */
@State(Scope.Thread)
public class CmCodecBenchmark {
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

  private final MemorySegment req = Arena.ofAuto().allocate(Mad.LENGTH);
  private final MemorySegment rep = Arena.ofAuto().allocate(Mad.LENGTH);
  private final MemorySegment out = Arena.ofAuto().allocate(Mad.LENGTH);
  private final Req request = Req.builder(ServiceId.ip(ServiceId.TCP, 20049), 1, 17, 100).build();
  private final CmMad reply =
      new CmMad(
          7,
          Rep.builder(request, 2, 18, 200)
              .vendorId(0x2C9)
              .reads(4, 8)
              .privateData(Bytes.of(new byte[] {1, 2}))
              .build());
  private final PlainRep plain;

  /** What a program with no library would keep. */
  @SuppressWarnings("ArrayRecordComponent") // The peer pays for no wrapper.
  public record PlainRep(
      long tid,
      int modifier,
      int localCommId,
      int remoteCommId,
      int qkey,
      int qp,
      int eecn,
      int psn,
      int vendorId,
      int responderResources,
      int initiatorDepth,
      int ackDelay,
      int failover,
      boolean flowControl,
      int rnrRetries,
      boolean srq,
      long guid,
      byte[] privateData) {}

  public CmCodecBenchmark() {
    new CmMad(7, request).encode(req, 0);
    reply.encode(rep, 0);
    plain = read(rep);
  }

  @Setup
  public void check() {
    encodeRepByHand();
    if (out.mismatch(rep) != -1
        || !decodeRep().equals(reply)
        || !decodeReq().message().equals(request)) {
      throw new IllegalStateException("the codecs disagree");
    }
  }

  @Benchmark
  public CmMad decodeReq() {
    return CmMad.decode(req, 0, Mad.LENGTH).orElseThrow();
  }

  @Benchmark
  @Versus(peers = "decodeRepByHand", target = 0.8)
  public CmMad decodeRep() {
    return CmMad.decode(rep, 0, Mad.LENGTH).orElseThrow();
  }

  @Benchmark
  public PlainRep decodeRepByHand() {
    return read(rep);
  }

  private static PlainRep read(MemorySegment rep) {
    if (rep.get(INT, 0) != 0x01070203 || rep.get(INT, 16) >>> 16 != 0x13) {
      throw new IllegalStateException("no REP");
    }
    int qp = rep.get(INT, 36);
    int eecn = rep.get(INT, 40);
    int psn = rep.get(INT, 44);
    int options = rep.get(INT, 48);
    byte[] data = new byte[196];
    MemorySegment.copy(rep, ValueLayout.JAVA_BYTE, 60, data, 0, data.length);
    return new PlainRep(
        rep.get(LONG, 8),
        rep.get(INT, 20),
        rep.get(INT, 24),
        rep.get(INT, 28),
        rep.get(INT, 32),
        qp >>> 8,
        eecn >>> 8,
        psn >>> 8,
        ((qp & 0xFF) << 16) | ((eecn & 0xFF) << 8) | (psn & 0xFF),
        options >>> 24,
        (options >>> 16) & 0xFF,
        (options >>> 11) & 31,
        (options >>> 9) & 3,
        (options & 0x100) != 0,
        (options >>> 5) & 7,
        (options & 0x10) != 0,
        rep.get(LONG, 52),
        data);
  }

  @Benchmark
  @Versus(peers = "encodeRepByHand", target = 0.8)
  public void encodeRep() {
    reply.encode(out, 0);
  }

  @Benchmark
  public void encodeRepByHand() {
    PlainRep p = plain;
    out.set(LONG, 0, 0x01070203L << 32);
    out.set(LONG, 8, p.tid);
    out.set(INT, 16, 0x13 << 16);
    out.set(INT, 20, p.modifier);
    out.set(INT, 24, p.localCommId);
    out.set(INT, 28, p.remoteCommId);
    out.set(INT, 32, p.qkey);
    out.set(INT, 36, (p.qp << 8) | (p.vendorId >>> 16));
    out.set(INT, 40, (p.eecn << 8) | ((p.vendorId >>> 8) & 0xFF));
    out.set(INT, 44, (p.psn << 8) | (p.vendorId & 0xFF));
    int flags = (p.flowControl ? 0x100 : 0) | (p.rnrRetries << 5) | (p.srq ? 0x10 : 0);
    out.set(
        INT,
        48,
        (p.responderResources << 24)
            | (p.initiatorDepth << 16)
            | (p.ackDelay << 11)
            | (p.failover << 9)
            | flags);
    out.set(LONG, 52, p.guid);
    MemorySegment.copy(p.privateData, 0, out, ValueLayout.JAVA_BYTE, 60, p.privateData.length);
  }
}
