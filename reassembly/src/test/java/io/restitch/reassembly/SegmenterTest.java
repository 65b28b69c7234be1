package io.restitch.reassembly;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class SegmenterTest {
  private final Segmenter segmenter = new Segmenter();

  @Property(seed = "1", tries = 300)
  void cutsAChainAsIfItWereOneArray(
      @ForAll @Size(max = 12) List<@Size(max = 9) List<Byte>> pieces,
      @ForAll @IntRange(max = 20) int skipped,
      @ForAll @IntRange(min = 1, max = 20) int size) {
    var chain = new BufferChain();
    var joined = new ByteArrayOutputStream();
    for (List<Byte> piece : pieces) {
      var bytes = new byte[piece.size() + 1];
      for (int i = 0; i < piece.size(); i++) {
        bytes[1 + i] = piece.get(i);
      }
      chain.add(MemorySegment.ofArray(bytes), 1, piece.size());
      joined.write(bytes, 1, piece.size());
    }
    assertThat(chain.pieceCount()).isEqualTo(pieces.stream().filter(p -> !p.isEmpty()).count());
    int from = Math.min(skipped, joined.size());
    byte[] message = Arrays.copyOfRange(joined.toByteArray(), from, joined.size());

    segmenter.wrap(chain, from, message.length, size);
    int index = 0;
    for (int at = 0; at == 0 || at < message.length; at += size, index++) {
      byte[] expected = Arrays.copyOfRange(message, at, Math.min(message.length, at + size));
      assertThat(segmenter.next()).isTrue();
      assertThat(segmenter.index()).isEqualTo(index);
      assertThat(segmenter.messageOffset()).isEqualTo(at);
      assertThat(segmenter.position()).isEqualTo(Position.of(at == 0, at + size >= message.length));
      var copy = new byte[segmenter.length() + 1];
      segmenter.copyTo(MemorySegment.ofArray(copy), 1);
      assertThat(Arrays.copyOfRange(copy, 1, copy.length)).isEqualTo(expected);
      assertThat(gather()).isEqualTo(expected);
    }
    assertThat(segmenter.next()).isFalse();
    assertThat(segmenter.count()).isEqualTo(index);
  }

  @Example
  void movesToAnyFragmentOfOneBufferWithoutCopying() {
    MemorySegment message = Script.bytes("-abcdefg");
    segmenter.wrap(Script.bytes("earlier"), 0, 7, 2).wrap(message, 1, 7, 3);
    assertThatIllegalStateException().isThrownBy(segmenter::length);
    assertThat(segmenter.moveTo(2).buffer(0)).isSameAs(message);
    assertThat(gather()).asString().isEqualTo("g");
    assertThatIndexOutOfBoundsException().isThrownBy(() -> segmenter.moveTo(3));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> segmenter.wrap(message, 1, 8, 3));
    assertThatIllegalArgumentException().isThrownBy(() -> segmenter.wrap(message, 0, 8, 0));
  }

  private byte[] gather() {
    var gathered = new ByteArrayOutputStream();
    for (int i = 0; i < segmenter.pieceCount(); i++) {
      assertThat(segmenter.length(i)).isPositive();
      gathered.writeBytes(
          segmenter.buffer(i).asSlice(segmenter.offset(i), segmenter.length(i)).toArray(JAVA_BYTE));
    }
    return gathered.toByteArray();
  }
}
