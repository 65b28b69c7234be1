package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Checks which fragments take the short way, which a table's answers do not show. */
class ShortWayTest {
  private static final MemorySegment BYTES = MemorySegment.ofArray(new byte[64]);
  private static final int DUE_NS = 100;

  private final ReassemblyTableBuilder settings =
      ReassemblyTable.builder(SerialSpace.BITS_16).maxMessageBytes(32).maxFragments(8);
  private final ReassemblyCounters counters = new ReassemblyCounters();
  private final Clock clock = new Clock(Long.MAX_VALUE);
  private final Holdings holdings = new Holdings(settings, new Handlers(settings), clock, counters);
  private final EpochIndex index = new EpochIndex();
  private final ShortWay way = new ShortWay(settings, index, holdings, clock);
  private final Epoch epoch = new Epoch(7, 0xFFFF);

  @BeforeEach
  void knowAFlow() {
    clock.advance(10);
    clock.reschedule(DUE_NS);
    index.add(epoch);
    epoch.learn(32, 4, 8);
  }

  @Test
  void takesAnOrderlyMessageAcrossTheWrap() {
    assertThat(first(0xFFFF, 8)).isTrue();
    for (int sequence = 0; sequence < 2; sequence++) {
      way.runFor(7, sequence, 8, 11).append(BYTES, 0, 8, 0);
    }
    assertThat(way.last(7, 2, BYTES, 0, 8, 0)).isTrue();
    assertThat(way.only(7, 3, BYTES, 0, 32, 0)).isTrue();
    assertThat(counters.messages()).isEqualTo(2);
    assertThat(epoch.fragmentBytesHint).isEqualTo(8);
  }

  @Test
  void leavesAMiddleOutOfTurnOrOutOfTime() {
    assertThat(first(0xFFFF, 8)).isTrue();
    assertThat(way.runFor(7, 1, 8, 10)).isNull();
    assertThat(way.runFor(8, 0, 8, 10)).isNull();
    assertThat(way.runFor(7, 0, 25, 10)).isNull();
    assertThat(way.runFor(7, 0, 8, 9)).isNull();
    assertThat(way.runFor(7, 0, 8, DUE_NS)).isNull();
    assertThat(way.runFor(7, 0, 24, DUE_NS - 1)).isNotNull();
    assertThat(clock.nowNs()).isEqualTo(DUE_NS - 1);
  }

  @Test
  void leavesAFirstOutOfTurnOrPastALimit() {
    assertThat(first(0, 8)).isFalse();
    assertThat(first(0xFFFF, 33)).isFalse();
    epoch.learn(32, 8, 4);
    assertThat(first(0xFFFF, 8)).isFalse();
  }

  @Test
  void takesOneMessageOfAFlowAtATime() {
    assertThat(first(0xFFFF, 32)).isTrue();
    assertThat(first(0xFFFF, 8)).isFalse();
  }

  @Test
  void expectationsRiseAtOnceAndFallByAnEighth() {
    epoch.learn(800, 80, 10);
    epoch.learn(20, 2, 10);
    assertThat(epoch.messageBytesHint).isEqualTo(700);
    assertThat(epoch.fragmentsHint).isEqualTo(70);
  }

  private boolean first(int sequence, int length) {
    return way.first(7, sequence, BYTES, 0, length, 0);
  }
}
