package io.restitch.reassembly;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Allocation;
import io.restitch.testing.Soak;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ReassemblySoakTest {
  private static final int FRAGMENTS = 32;
  private static final int BYTES = FRAGMENTS * Long.BYTES;

  private final FaultSchedule faults =
      FaultSchedule.builder(1).loss(0.02).reordering(0.2, 10).duplication(0.05).build();
  private final MemorySegment message = MemorySegment.ofArray(new byte[BYTES]);
  private final MemorySegment target = MemorySegment.ofArray(new byte[BYTES]);
  private final Segmenter segmenter = new Segmenter();
  private final OffsetAssembler assembler =
      new OffsetAssembler(OffsetAssembler.Overlap.REFUSE_CONFLICT);
  private final OffsetAssembler.RangeConsumer report = this::report;
  private long reported;
  private long stamp;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theTableDeliversOrReportsEveryFragment(boolean borrowing) {
    var soak = new TableSoak(borrowing);
    Soak.run(soak::run);
    soak.finish();
  }

  @Test
  void everySegmentIsPlacedOrReportedMissing() {
    Soak.run(this::cutAndPlace);
    assertThat(Allocation.onceWarm(() -> cutAndPlace(10_000))).isZero();
  }

  private void cutAndPlace(long fragments) {
    for (long done = 0; done < fragments; done += FRAGMENTS) {
      long lost = 0;
      segmenter.wrap(message, 0, BYTES, Long.BYTES);
      while (segmenter.next()) {
        message.set(JAVA_LONG_UNALIGNED, segmenter.messageOffset(), ++stamp);
        lost |= faults.offer(segmenter.index()) == 0 ? 1L << segmenter.index() : 0;
      }
      faults.flush();
      assembler.wrap(target, 0, BYTES);
      while (faults.hasNext()) {
        segmenter.moveTo((int) faults.next());
        assembler.place(
            segmenter.messageOffset(),
            segmenter.buffer(0),
            segmenter.offset(0),
            segmenter.length(0));
      }
      reported = 0;
      assembler.forEachMissing(report);
      if (reported != lost
          || assembler.isComplete() != (lost == 0)
          || target.mismatch(message) >= 0) {
        throw new AssertionError("lost " + Long.toBinaryString(lost) + ", but " + assembler);
      }
    }
  }

  /** Notes a missing run and fills it in, so that the rest can be compared. */
  private void report(int at, int length) {
    reported |= ((1L << (length / Long.BYTES)) - 1) << (at / Long.BYTES);
    MemorySegment.copy(message, at, target, at, length);
  }
}
