package io.restitch.sequencing;

import static io.restitch.sequencing.FragmentList.Result.DUPLICATE;
import static io.restitch.sequencing.FragmentList.Result.HELD;
import static io.restitch.sequencing.FragmentList.Result.IN_ORDER;
import static io.restitch.sequencing.FragmentList.Result.TOO_FAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class FragmentListTest {
  private final List<Long> released = new ArrayList<>();

  @Example
  void aHeldRunCrossesTheWrap() {
    var list =
        new FragmentList(SerialSpace.BITS_16, 65_533, 1024, (_, handle) -> released.add(handle));
    assertThat(insert(list, 65_534, 0, 65_535, 0, 3))
        .containsExactly(HELD, HELD, HELD, DUPLICATE, HELD);
    assertThat(list).hasToString("next=65533 held=[65534..0, 3]");
    assertThat(insert(list, 65_533, 1)).containsExactly(IN_ORDER, IN_ORDER);
    assertThat(released).containsExactly(65_533L, 65_534L, 65_535L, 0L, 1L);
  }

  @Example
  void aFullListTakesTheNumberThatDrainsIt() {
    var list = new FragmentList(SerialSpace.BITS_24, 0, 2, (_, handle) -> released.add(handle));
    assertThat(insert(list, 1, 2, 3, 0)).containsExactly(HELD, HELD, TOO_FAR, IN_ORDER);
    assertThat(released).containsExactly(0L, 1L, 2L);
  }

  @Example
  void capacityZeroDropsWhatIsOutOfOrder() {
    var list = new FragmentList(SerialSpace.BITS_16, 1, 0, (_, handle) -> released.add(handle));
    assertThat(insert(list, 2, 1, 1, 2)).containsExactly(TOO_FAR, IN_ORDER, DUPLICATE, IN_ORDER);
    assertThat(list.tooFar()).isEqualTo(1);
    assertThat(list.duplicates()).isEqualTo(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new FragmentList(SerialSpace.BITS_16, 0, 32_768, (_, _) -> {}));
  }

  @Example
  void handlesBehindAConsumerThatThrewComeOutLater() {
    var list =
        new FragmentList(
            SerialSpace.BITS_16,
            0,
            8,
            (sequence, handle) -> {
              released.add(handle);
              if (sequence == 1 || sequence == 4) {
                throw new ArithmeticException();
              }
            });
    insert(list, 1, 2, 5);
    assertThatThrownBy(() -> list.insert(0, 0)).isInstanceOf(ArithmeticException.class);
    assertThat(insert(list, 2, 3)).containsExactly(DUPLICATE, IN_ORDER);
    assertThatThrownBy(() -> list.insert(4, 4)).isInstanceOf(ArithmeticException.class);
    assertThat(list.giveUpGap()).isZero();
    assertThat(released).containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
  }

  @Property(seed = "1", tries = 400)
  void agreesWithASortedSet(
      @ForAll @IntRange(min = 9, max = 32) int bits,
      @ForAll @IntRange(max = 255) int capacity,
      @ForAll @IntRange(min = 4, max = 250) int spread,
      @ForAll @Size(max = 400) List<@IntRange(max = 9999) Integer> operations) {
    var space = new SerialSpace(bits);
    long next = -20;
    var held = new TreeSet<Long>();
    var actual = new ArrayList<List<Long>>();
    var list =
        new FragmentList(
            space,
            space.wrap(next),
            capacity,
            (sequence, handle) -> actual.add(List.of((long) sequence, handle)));
    for (int operation : operations) {
      long number = next + operation % spread - 2;
      if (operation % 37 == 0) {
        assertThat(list.giveUpGap()).isEqualTo(held.isEmpty() ? 0 : held.first() - next);
        next = held.isEmpty() ? next : held.first();
      } else {
        var expected =
            number == next
                ? IN_ORDER
                : number - next > capacity
                    ? TOO_FAR
                    : number < next || held.contains(number) ? DUPLICATE : HELD;
        assertThat(list.insert(space.wrap(number), number)).isEqualTo(expected);
        if (expected == IN_ORDER || expected == HELD) {
          held.add(number);
        }
      }
      var due = new ArrayList<List<Long>>();
      for (; held.remove(next); next++) {
        due.add(List.of((long) space.wrap(next), next));
      }
      assertThat(actual).isEqualTo(due);
      actual.clear();
      assertThat(list.nextSequence()).isEqualTo(space.wrap(next));
      assertThat(list.held()).isEqualTo(held.size());
      assertThat(gaps(list)).isEqualTo(gaps(space, next, held));
    }
  }

  private static List<List<Integer>> gaps(FragmentList list) {
    var gaps = new ArrayList<List<Integer>>();
    list.forEachGap((first, count) -> gaps.add(List.of(first, count)));
    return gaps;
  }

  private static List<List<Integer>> gaps(SerialSpace space, long next, Iterable<Long> held) {
    var gaps = new ArrayList<List<Integer>>();
    for (long number : held) {
      if (number > next) {
        gaps.add(List.of(space.wrap(next), (int) (number - next)));
      }
      next = number + 1;
    }
    return gaps;
  }

  private static List<FragmentList.Result> insert(FragmentList list, Integer... sequences) {
    return Stream.of(sequences).map(sequence -> list.insert(sequence, sequence)).toList();
  }
}
