package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

/** Checks where copied bytes go, which decides whether they are copied twice. */
class PartialTest {
  private static final MemorySegment BYTES = MemorySegment.ofArray(new byte[1 << 19]);

  private final Storage storage = new Storage(1 << 24, 1000);
  private final Epoch epoch = new Epoch(1, 0);
  private final Partial partial = open(10, 100_000);

  @Test
  void equalFragmentsGoStraightToTheirPlaces() {
    assertThat(new long[] {add(10, 100), add(13, 100), add(11, 100), add(12, 100), add(14, 7)})
        .containsExactly(0, 300, 100, 200, 400);
    partial.to = 14;
    MemorySegment before = partial.bufferOf(0);
    partial.makeContiguous();
    assertThat(partial.bufferOf(0)).isSameAs(before);
  }

  @Test
  void aShortLastThatComesFirstIsPlacedByTheFlowsLastMessage() {
    epoch.learn(307, 4, 100);
    partial.to = 13;
    partial.hasLast = true;
    assertThat(new long[] {add(13, 7), add(10, 100)}).containsExactly(300, 0);
  }

  @Test
  void aLongerFragmentEndsTheGuessing() {
    assertThat(new long[] {add(12, 100), add(10, 101), add(11, 100)})
        .containsExactly(200, 300, 401);
  }

  @Test
  void aFarNumberClaimsNoMoreThanAQuarterOfAMebibyte() {
    assertThat(add(10 + 255, 1024)).isEqualTo(255 * 1024);
    assertThat(add(10 + 2000, 1024)).isEqualTo(256 * 1024);
  }

  @Test
  void knowsWhenMostEntriesHaveMoved() {
    for (int number = 10; number < 30; number++) {
      add(number, 1);
    }
    partial.moveTo(open(10, 27));
    assertThat(partial.isMostlyMoved()).isFalse();
    partial.moveTo(open(28, 28));
    assertThat(partial.isMostlyMoved()).isTrue();
  }

  @Test
  void knowsWhenMostBytesHaveMoved() {
    add(10, (1 << 18) + 2);
    add(11, 1);
    add(12, 1);
    partial.moveTo(open(10, 10));
    assertThat(partial.isMostlyMoved()).isFalse();
    partial.moveTo(open(11, 11));
    assertThat(partial.isMostlyMoved()).isTrue();
  }

  @Test
  void holdsAtMostAGibibyte() {
    add(10, 5);
    assertThat(partial.canTake((1 << 30) - 5)).isTrue();
    assertThat(partial.canTake((1 << 30) - 4)).isFalse();
  }

  @Test
  void keepsItsArraysOnlyForAFlowThatNeedsThem() {
    epoch.learn(1792, 100, 1);
    add(10, 8192);
    assertThat(reopenedCapacity()).isEqualTo(128);
    epoch.messageBytesHint = 1791;
    assertThat(reopenedCapacity()).isZero();
    add(10, 1);
    epoch.fragmentsHint = 28;
    assertThat(reopenedCapacity()).isEqualTo(128);
    epoch.fragmentsHint = 27;
    assertThat(reopenedCapacity()).isZero();
  }

  private int reopenedCapacity() {
    partial.close();
    partial.open(epoch, 10, 20);
    return partial.entryCapacity();
  }

  private Partial open(long from, long to) {
    var opened = new Partial(storage, false);
    opened.open(epoch, from, to);
    return opened;
  }

  private long add(long number, int length) {
    partial.add(number, BYTES, 0, length, length, 0);
    return partial.offset(partial.find(number));
  }
}
