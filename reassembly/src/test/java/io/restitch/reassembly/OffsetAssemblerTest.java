package io.restitch.reassembly;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.restitch.reassembly.OffsetAssembler.Overlap;
import io.restitch.reassembly.OffsetAssembler.Result;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class OffsetAssemblerTest {
  private static final int LENGTH = 24;
  private static final int MAX_RANGES = 3;

  record Range(int at, int length, int salt) {}

  @Provide
  Arbitrary<List<Range>> ranges() {
    // Bounds set on one shared arbitrary would overwrite each other.
    return Combinators.combine(
            Arbitraries.integers().between(-1, LENGTH),
            Arbitraries.integers().between(0, 8),
            Arbitraries.integers().between(0, 5))
        .as(Range::new)
        .list()
        .ofMaxSize(60);
  }

  @Property(seed = "1")
  void agreesWithABitForEachByte(@ForAll Overlap overlap, @ForAll("ranges") List<Range> ranges) {
    var target = new byte[LENGTH + 2];
    var assembler =
        new OffsetAssembler(overlap, MAX_RANGES).wrap(MemorySegment.ofArray(target), 1, LENGTH);
    var model = new Model(overlap);
    for (Range range : ranges) {
      var source = new byte[range.length + 2];
      for (int i = 0; i < range.length; i++) {
        source[2 + i] = (byte) (1 + range.at + i + (range.salt == 5 && i % 3 == 0 ? 50 : 0));
      }
      boolean filled =
          range.length == 0
              || (range.at >= 0 && model.filled.nextClearBit(range.at) >= range.at + range.length);
      assertThat(assembler.isFilled(range.at, range.length)).isEqualTo(filled);
      assertThat(assembler.place(range.at, MemorySegment.ofArray(source), 2, range.length))
          .isEqualTo(model.place(range.at, Arrays.copyOfRange(source, 2, source.length)));
      assertThat(target).isEqualTo(model.bytes);
      var missing = new BitSet();
      assembler.forEachMissing((at, length) -> missing.set(at, at + length));
      assertThat(assembler.missingBytes()).isEqualTo(missing.cardinality());
      missing.flip(0, LENGTH);
      assertThat(missing).isEqualTo(model.filled);
    }
    assertThat(assembler.conflicts()).isEqualTo(model.conflicts);
    assertThat(assembler.refusals()).isEqualTo(model.refusals);
  }

  @Example
  void countsRangesOutsideTheTargetAndOneTooMany() {
    MemorySegment two = Script.bytes("ab");
    var assembler = new OffsetAssembler(Overlap.FIRST_WINS, 1).wrap(Script.bytes("......"), 0, 6);
    assertThat(assembler.place(5, two, 0, 2)).isEqualTo(Result.OUT_OF_RANGE);
    assertThat(assembler.place(4, two, 0, 2)).isEqualTo(Result.PLACED);
    assertThat(assembler.place(1, two, 0, 2)).isEqualTo(Result.TOO_MANY_RANGES);
    assertThat(assembler.place(2, two, 0, 2)).isEqualTo(Result.PLACED);
    assertThat(assembler.refusals()).isEqualTo(2);
    assertThat(assembler).hasToString("length=6 missing=[0..1]");
  }

  @Example
  void printsWhatIsMissingAndStartsAgain() {
    MemorySegment target = Script.bytes("........");
    var assembler = new OffsetAssembler(Overlap.FIRST_WINS).wrap(target, 2, 6);
    assembler.place(1, Script.bytes("bc"), 0, 2);
    assertThat(assembler).hasToString("length=6 missing=[0, 3..5]");
    assertThat(assembler.place(0, Script.bytes("aXXdef"), 0, 6)).isEqualTo(Result.COMPLETE);
    assertThat(target.toArray(JAVA_BYTE)).asString().isEqualTo("..abcdef");
    assertThatIndexOutOfBoundsException().isThrownBy(() -> assembler.wrap(target, 1, 8));
    assertThat(assembler.wrap(target, 0, 3).missingBytes()).isEqualTo(3);
    assertThat(assembler.length()).isEqualTo(3);
    assertThat(assembler).hasToString("length=3 missing=[0..2]");
  }

  @Example
  void refusesPlacesThatOverflow() {
    MemorySegment bytes = Script.bytes("abcd");
    var assembler = new OffsetAssembler(Overlap.LAST_WINS).wrap(bytes, 0, 4);
    for (long at :
        new long[] {1L << 31, (1L << 32) - 1, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE}) {
      assertThat(assembler.place(at, bytes, 0, 2)).isEqualTo(Result.OUT_OF_RANGE);
      assertThat(assembler.isFilled(at, 2)).isFalse();
    }
  }

  private static final class Model {
    final Overlap overlap;
    final byte[] bytes = new byte[LENGTH + 2];
    BitSet filled = new BitSet();
    int conflicts;
    int refusals;

    Model(Overlap overlap) {
      this.overlap = overlap;
    }

    Result place(int at, byte[] source) {
      if (at < 0 || at + source.length > LENGTH) {
        refusals++;
        return Result.OUT_OF_RANGE;
      }
      var after = (BitSet) filled.clone();
      after.set(at, at + source.length);
      if (after.stream().filter(bit -> !after.get(bit + 1)).count() > MAX_RANGES) {
        refusals++;
        return Result.TOO_MANY_RANGES;
      }
      if (filled.get(at, at + source.length).stream()
          .anyMatch(i -> bytes[1 + at + i] != source[i])) {
        conflicts++;
        if (overlap == Overlap.REFUSE_CONFLICT) {
          return Result.CONFLICT;
        }
      }
      for (int i = 0; i < source.length; i++) {
        if (overlap == Overlap.LAST_WINS || !filled.get(at + i)) {
          bytes[1 + at + i] = source[i];
        }
      }
      boolean added = !after.equals(filled);
      filled = after;
      return !added
          ? Result.DUPLICATE
          : after.cardinality() == LENGTH ? Result.COMPLETE : Result.PLACED;
    }
  }
}
