package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class StalestFirstTest {
  private static final class Member extends Aging {}

  @Property(seed = "1", tries = 100)
  void agreesWithASearchOfAllMembers(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var queue = new StalestFirst<Member>();
    var members = new ArrayList<Member>();
    for (int step = 0; step < 500; step++) {
      Member some = members.isEmpty() ? null : members.get(random.nextInt(members.size()));
      switch (some == null ? 0 : random.nextInt(6)) {
        case 0, 1, 2 -> {
          var added = new Member();
          added.lastUse = random.nextInt(1000);
          members.add(added);
          queue.add(added);
        }
        case 3 -> some.lastUse += random.nextInt(100);
        case 4 -> {
          some.lastUse -= random.nextInt(100);
          queue.add(some);
        }
        default -> {
          members.remove(some);
          queue.remove(some);
        }
      }
    }
    members.sort(Comparator.comparingLong(Aging::lastUse));
    for (Member expected : members) {
      assertThat(queue.stalest().lastUse).isEqualTo(expected.lastUse);
      queue.remove(queue.stalest());
    }
    assertThat(queue.stalest()).isNull();
  }
}
