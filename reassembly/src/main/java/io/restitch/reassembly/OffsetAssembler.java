package io.restitch.reassembly;

import io.restitch.sequencing.Arguments;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * Places ranges of bytes into the caller's memory, in any order, and knows what is still missing.
 *
 * <p>It holds no payload of its own, only the list of filled ranges, which is limited. Placing
 * costs one copy and a binary search of that list. An instance is reused through {@link #wrap}, and
 * belongs to one thread.
 *
 * {@snippet :
 * var assembler = new OffsetAssembler(Overlap.FIRST_WINS).wrap(target, 0, 4096);
 * assembler.place(2048, packet, payloadOffset, 2048); // PLACED
 * assembler.place(0, other, payloadOffset, 2048); // COMPLETE
 * }
 */
public final class OffsetAssembler {
  /** The default limit on separate filled ranges. */
  public static final int DEFAULT_MAX_RANGES = 4096;

  /** What happens where a range covers bytes that were placed before. */
  public enum Overlap {
    /** The earlier bytes stay, and the rest of the range is placed. */
    FIRST_WINS,
    /** The whole range is placed, over the earlier bytes. */
    LAST_WINS,
    /** The whole range is refused if the bytes differ, and placed if they agree. */
    REFUSE_CONFLICT
  }

  /** What became of a range. */
  public enum Result {
    /** It filled missing bytes, and others are still missing. */
    PLACED,
    /** It filled the last missing bytes. */
    COMPLETE,
    /** It filled nothing that was missing. */
    DUPLICATE,
    /** It differs from earlier bytes and was refused, under {@link Overlap#REFUSE_CONFLICT}. */
    CONFLICT,
    /** It does not lie within the target, and was refused. */
    OUT_OF_RANGE,
    /** It touches no filled range while their number is at the limit, and was refused. */
    TOO_MANY_RANGES
  }

  /** Receives a run of missing bytes. */
  @FunctionalInterface
  public interface RangeConsumer {
    /** Receives the {@code length} missing bytes that start {@code at} this place in the target. */
    void accept(int at, int length);
  }

  private final Overlap overlap;
  private final int maxRanges;
  private final RangeSet filled = new RangeSet(2);
  private MemorySegment target = MemorySegment.NULL;
  private long targetOffset;
  private int length;
  private int filledBytes;
  private long conflicts;
  private long refusals;

  /** Creates an assembler with an empty target and the default limit. */
  public OffsetAssembler(Overlap overlap) {
    this(overlap, DEFAULT_MAX_RANGES);
  }

  /** Creates an assembler that keeps track of at most {@code maxRanges} separate ranges. */
  public OffsetAssembler(Overlap overlap, int maxRanges) {
    this.overlap = overlap;
    this.maxRanges = Arguments.within("maxRanges", maxRanges, 1, 1 << 24);
  }

  /** Starts again with {@code length} bytes of {@code target}, all missing. */
  public OffsetAssembler wrap(MemorySegment target, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, target.byteSize());
    this.target = target;
    this.targetOffset = offset;
    this.length = length;
    filled.clear();
    filledBytes = 0;
    return this;
  }

  /**
   * Places {@code count} bytes of {@code source} {@code at} a place that a peer may have chosen.
   */
  public Result place(long at, MemorySegment source, long offset, int count) {
    Objects.checkFromIndexSize(offset, count, source.byteSize());
    if (at < 0 || at > length - count) {
      refusals++;
      return Result.OUT_OF_RANGE;
    }
    if (count == 0) {
      return Result.DUPLICATE;
    }
    long end = at + count;
    if (filled.count() == maxRanges && filled.isApart(at, end)) {
      refusals++;
      return Result.TOO_MANY_RANGES;
    }
    long shift = offset - at;
    if (differs(at, end, source, shift)) {
      conflicts++;
      if (overlap == Overlap.REFUSE_CONFLICT) {
        return Result.CONFLICT;
      }
      if (overlap == Overlap.LAST_WINS) {
        MemorySegment.copy(source, offset, target, targetOffset + at, count);
      }
    }
    int added = fillHoles(at, end, source, shift);
    filled.add(at, end);
    filledBytes += added;
    return added == 0 ? Result.DUPLICATE : isComplete() ? Result.COMPLETE : Result.PLACED;
  }

  /** Tells whether no byte is missing. */
  public boolean isComplete() {
    return filledBytes == length;
  }

  /** Tells whether all {@code count} bytes {@code at} a place have been filled. */
  public boolean isFilled(long at, int count) {
    return count == 0 || (at >= 0 && at <= length && filled.covers(at, at + count));
  }

  /** Returns the length of the target. */
  public int length() {
    return length;
  }

  /** Returns how many bytes are missing. */
  public int missingBytes() {
    return length - filledBytes;
  }

  /** Lists the missing runs, in order. */
  public void forEachMissing(RangeConsumer missing) {
    long start = 0;
    for (int i = 0; i <= filled.count(); i++) {
      long end = i == filled.count() ? length : filled.start(i);
      if (start < end) {
        missing.accept((int) start, (int) (end - start));
      }
      start = i == filled.count() ? length : filled.end(i);
    }
  }

  /** Returns how many ranges, in any target, differed from bytes placed before them. */
  public long conflicts() {
    return conflicts;
  }

  /** Returns how many ranges, in any target, were out of range or one too many. */
  public long refusals() {
    return refusals;
  }

  /** Prints the state, as in {@code length=4096 missing=[0..2047]}. */
  @Override
  public String toString() {
    var runs = new StringJoiner(", ", "length=" + length + " missing=[", "]");
    forEachMissing((at, count) -> runs.add(SerialSpace.BITS_32.format(at, count)));
    return runs.toString();
  }

  // In both methods, the byte for place p of the target is at p + shift in the source.

  private boolean differs(long start, long end, MemorySegment source, long shift) {
    for (int i = filled.search(start + 1); i < filled.count() && filled.start(i) < end; i++) {
      long from = Math.max(start, filled.start(i));
      long to = Math.min(end, filled.end(i));
      if (MemorySegment.mismatch(
              target, targetOffset + from, targetOffset + to, source, from + shift, to + shift)
          >= 0) {
        return true;
      }
    }
    return false;
  }

  private int fillHoles(long start, long end, MemorySegment source, long shift) {
    long added = 0;
    for (int i = filled.search(start + 1); start < end; i++) {
      long holeEnd = i == filled.count() ? end : Math.min(end, filled.start(i));
      if (start < holeEnd) {
        MemorySegment.copy(source, start + shift, target, targetOffset + start, holeEnd - start);
        added += holeEnd - start;
      }
      start = i == filled.count() ? end : filled.end(i);
    }
    return (int) added;
  }
}
