package io.restitch.sequencing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionStoreTest {
  private static final int ONE_HASH = -1;

  private final SessionStore store = new SessionStore();

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void keysOfOneHashThatDifferInOneBitStayApart(int word) {
    for (int bit = 0; bit < Long.SIZE; bit++) {
      long[] k = key(word, 1L << bit);
      assertThat(store.isEmpty(slot(k))).isTrue();
      store.add(slot(k), ONE_HASH, k[0], k[1], k[2], k[3], bit, 0);
    }
    for (int bit = 0; bit < Long.SIZE; bit++) {
      int slot = slot(key(word, 1L << bit));
      assertThat(store.value(slot)).isEqualTo(bit);
      store.remove(slot);
    }
    assertThat(store.size()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void everyWordOfAKeySpreadsItsHash(int word) {
    var homes =
        LongStream.range(0, 1000)
            .mapToObj(count -> key(word, count << 20))
            .map(k -> store.hash(k[0], k[1], k[2], k[3]) & 0xFFFF);
    assertThat(homes.distinct().count()).isGreaterThan(500);
  }

  private int slot(long[] k) {
    return store.slot(ONE_HASH, k[0], k[1], k[2], k[3]);
  }

  private static long[] key(int word, long value) {
    var key = new long[4];
    key[word] = value;
    return key;
  }
}
