package io.restitch.benchmarks;

import io.restitch.rdma.rpc.RpcHeader;
import io.restitch.rdma.rpc.RpcHeaderWriter;
import io.restitch.rdma.rpc.Segments;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The header of an NFS READ as Linux sends it: one write chunk of two segments, in 68 bytes. */
@State(Scope.Thread)
public class RpcHeaderBenchmark {
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

  private final RpcHeader header = new RpcHeader();
  private final RpcHeaderWriter writer = new RpcHeaderWriter();
  private final MemorySegment memory = Arena.global().allocate(256);
  private long offset = 64;
  private int length = 68;
  private int xid = 0x884ae811;
  private int handle = 0x97a;
  private long address = 0x5100_3000;

  /** Checks that both sides write the same bytes and read the same values. */
  @Setup
  public void check() {
    int written = encodeByHand();
    var byHand = MemorySegment.ofArray(memory.toArray(ValueLayout.JAVA_BYTE));
    memory.asSlice(offset, length).fill((byte) -1);
    long expected = (long) xid + 128 + 2L * handle + 1 + 4101 + 2 * address + 8192 + length;
    if (written != length
        || encode() != length
        || memory.mismatch(byHand) >= 0
        || decode() != expected
        || decodeByHand() != expected) {
      throw new AssertionError("the two sides disagree");
    }
  }

  /** Checks a header and reads all its fields. */
  @Benchmark
  @Versus(peers = "decodeByHand", target = 0.8)
  public long decode() {
    if (header.wrap(memory, offset, length) != RpcHeader.Result.OK) {
      return -1;
    }
    long sum = header.xid() + header.credits() + sum(header.readList());
    for (int chunk = 0; chunk < header.writeChunks(); chunk++) {
      sum += sum(header.writeChunk(chunk));
    }
    return sum + sum(header.replyChunk()) + header.encodedLength();
  }

  /** Does the same in one pass, with the checks that a peer's bytes need. */
  @Benchmark
  public long decodeByHand() {
    long end = offset + length;
    if (length < 28 || memory.get(INT, offset + 4) != 1 || word(offset + 12) > 1) {
      return -1;
    }
    long sum = memory.get(INT, offset) + word(offset + 8);
    long at = offset + 16;
    long more;
    for (; (more = word(at)) == 1; at += 24) {
      if (end - at < 36 || (word(at + 4) & 3) != 0) {
        return -1;
      }
      sum += segment(at + 8);
    }
    if (more != 0) {
      return -1;
    }
    for (at += 4; (more = word(at)) == 1; ) {
      long next = at + 8 + 16 * word(at + 4);
      if (end - next < 8) {
        return -1;
      }
      for (at += 8; at < next; at += 16) {
        sum += segment(at);
      }
    }
    long reply = word(at + 4);
    at += 8;
    if (more != 0 || reply > 1) {
      return -1;
    }
    if (reply == 1) {
      long next = end - at < 4 ? Long.MAX_VALUE : at + 4 + 16 * word(at);
      if (next > end) {
        return -1;
      }
      for (at += 4; at < next; at += 16) {
        sum += segment(at);
      }
    }
    return sum + at - offset;
  }

  /** Writes the header. */
  @Benchmark
  @Versus(peers = "encodeByHand", target = 0.8)
  public int encode() {
    return writer
        .wrap(memory, offset)
        .msg(xid, 128)
        .writeChunk()
        .segment(handle, 4097, address)
        .segment(handle + 1, 4, address + 8192)
        .end();
  }

  /** Stores each field at its fixed offset. */
  @Benchmark
  public int encodeByHand() {
    MemorySegment out = memory;
    long at = offset;
    out.set(INT, at, xid);
    out.set(INT, at + 4, 1);
    out.set(INT, at + 8, 128);
    out.set(INT, at + 12, 0);
    out.set(INT, at + 16, 0);
    out.set(INT, at + 20, 1);
    out.set(INT, at + 24, 2);
    out.set(INT, at + 28, handle);
    out.set(INT, at + 32, 4097);
    out.set(LONG, at + 36, address);
    out.set(INT, at + 44, handle + 1);
    out.set(INT, at + 48, 4);
    out.set(LONG, at + 52, address + 8192);
    out.set(INT, at + 60, 0);
    out.set(INT, at + 64, 0);
    return 68;
  }

  private static long sum(Segments segments) {
    long sum = 0;
    for (int i = 0; i < segments.count(); i++) {
      sum += segments.handle(i) + segments.length(i) + segments.offset(i);
    }
    return sum;
  }

  private long segment(long at) {
    return memory.get(INT, at) + word(at + 4) + memory.get(LONG, at + 8);
  }

  private long word(long at) {
    return Integer.toUnsignedLong(memory.get(INT, at));
  }
}
