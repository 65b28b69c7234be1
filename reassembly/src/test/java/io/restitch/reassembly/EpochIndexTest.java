package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EpochIndexTest {
  private static final long INVERSE_OF_MULTIPLIER = 0xF1DE83E19937733DL;

  private final EpochIndex index = new EpochIndex();

  @Test
  void countedIdsShareNoBucketAsTheIndexGrowsAndShrinks() {
    List<Epoch> epochs = addFlows(1);
    assertThat(epochs).allMatch(epoch -> epoch.chain == null);
    epochs.subList(10, epochs.size()).forEach(index::remove);
    assertThat(epochs.subList(0, 10)).allMatch(e -> e.chain == null && index.newest(e.flow) == e);
    assertThat(index.newest(10)).isNull();
  }

  @Test
  void idsChosenToCollideAreSpreadAnew() {
    for (Epoch epoch : addFlows(INVERSE_OF_MULTIPLIER)) {
      int length = 0;
      for (Epoch link = epoch; link != null; link = link.chain) {
        length++;
      }
      assertThat(length).isLessThan(100);
      assertThat(index.newest(epoch.flow)).isSameAs(epoch);
    }
  }

  private List<Epoch> addFlows(long step) {
    List<Epoch> epochs = LongStream.range(0, 1000).mapToObj(i -> new Epoch(i * step, 0)).toList();
    epochs.forEach(index::add);
    return epochs;
  }
}
