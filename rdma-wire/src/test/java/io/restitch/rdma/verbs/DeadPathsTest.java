package io.restitch.rdma.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.link.Address;
import org.junit.jupiter.api.Test;

class DeadPathsTest {
  private final DeadPaths dead = new DeadPaths();

  @Test
  void aPortIsLeftAloneFourTimesAsLongAsItsSearchTook() {
    long endNs = Long.MAX_VALUE - 100; // The clock wraps during the pause.
    dead.add(port(1).qp(5), endNs - 1000, endNs);

    assertThat(dead.contains(port(1).qp(6), endNs)).isTrue();
    assertThat(dead.contains(port(1), endNs + 3999)).isTrue();
    assertThat(dead.contains(port(1), endNs + 4000)).isFalse();
    assertThat(dead.contains(port(2), endNs)).isFalse();
  }

  @Test
  void aFloodOfAddressesForgetsTheOldest() {
    int flood = 100_000;
    for (int i = 1; i <= flood; i++) {
      dead.add(port(i), 0, 1);
    }
    assertThat(dead.contains(port(flood - DeadPaths.CAPACITY), 1)).isFalse();
    assertThat(dead.contains(port(flood - DeadPaths.CAPACITY + 1), 1)).isTrue();
  }

  private static Address port(int number) {
    return new Address().gid(0, number);
  }
}
