package io.restitch.benchmarks;

import io.restitch.rdma.ipoib.Coalescer;
import io.restitch.rdma.ipoib.Framing;
import io.restitch.rdma.ipoib.LargeSend;
import io.restitch.rdma.ipoib.TcpSegmenter;
import io.restitch.rdma.ipoib.Unit;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Cutting a 60000-byte TCP send into IPoIB segments with their checksums, and checking and merging
 * those again, beside one bare copy of the payload. A score is for the whole send.
 */
@State(Scope.Thread)
public class LargeSendBenchmark {
  private static final int PAYLOAD = 60_000;
  private static final int HEADERS = 14 + 20 + 32;

  /** What a 2044-byte IPoIB MTU leaves after IPv4, TCP and timestamps. */
  private static final int MSS = 1992;

  private static final int SLOT = 2048;
  private static final int SEGMENTS = Math.ceilDiv(PAYLOAD, MSS);

  /** With "mixed", the same code has also been run hot on heap segments. */
  @Param({"native", "mixed"})
  public String memory = "";

  private final LargeSend send = LargeSend.create();
  private final TcpSegmenter segmenter = new TcpSegmenter(Framing.IPOIB);
  private final Coalescer coalescer = Coalescer.create(Framing.IPOIB, this::onUnit);
  private final int[] lengths = new int[SEGMENTS];
  private MemorySegment frame = MemorySegment.NULL;
  private MemorySegment slots = MemorySegment.NULL;
  private boolean comparing;
  private int merged;

  @Setup
  public void makeFrame() {
    byte[] bytes = new byte[HEADERS + PAYLOAD];
    new SplittableRandom(1).nextBytes(bytes);
    ByteBuffer headers = ByteBuffer.wrap(bytes).putInt(12, 0x0800_4500).putShort(16, (short) 0);
    headers.putInt(20, 0x4000_4006).putShort(46, (short) 0x8018);
    frame = MemorySegment.ofArray(bytes);
    slots = MemorySegment.ofArray(new byte[SEGMENTS * SLOT]);
    for (int i = 0; memory.equals("mixed") && i < 5000; i++) {
      cut();
      coalesce();
    }
    frame = Arena.ofAuto().allocate(bytes.length, 64).copyFrom(frame);
    slots = Arena.ofAuto().allocate(slots.byteSize(), 64);
    check();
  }

  /** The coalescer merges only segments whose checksums are right. */
  @TearDown
  public void check() {
    comparing = true;
    if (cut() != SEGMENTS || coalesce() != SEGMENTS) {
      throw new IllegalStateException("the segments do not merge into one unit");
    }
    comparing = false;
  }

  @Benchmark
  @Versus(peers = "bareCopy", target = 1 / 3.0)
  public int cut() {
    send.wrap(frame, 0, HEADERS + PAYLOAD, MSS);
    segmenter.wrap(send);
    int count = 0;
    for (; segmenter.next(); count++) {
      lengths[count] = segmenter.writeTo(slots, (long) count * SLOT);
    }
    return count;
  }

  @Benchmark
  @Versus(peers = "bareCopy")
  public int coalesce() {
    for (int i = 0; i < SEGMENTS; i++) {
      coalescer.offer(slots, (long) i * SLOT, lengths[i], 0);
    }
    return merged;
  }

  @Benchmark
  public void bareCopy() {
    MemorySegment.copy(frame, HEADERS, slots, 0, PAYLOAD);
  }

  private void onUnit(Unit unit) {
    merged = unit.segmentCount();
    if (comparing) {
      MemorySegment payload = unit.buffer().asSlice(unit.payloadOffset(), unit.payloadLength());
      if (payload.mismatch(frame.asSlice(HEADERS)) >= 0) {
        throw new IllegalStateException("the payload has changed");
      }
    }
  }
}
