package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.sequencing.SerialSpace;
import io.restitch.testkit.Delivery;
import io.restitch.testkit.Fragment;
import io.restitch.testkit.FragmentStream;
import io.restitch.testkit.FragmentStreams;
import io.restitch.testkit.Hazard;
import io.restitch.testkit.ReassemblyContract;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.Group;

@SuppressWarnings("ClassCanBeStatic") // jqwik groups are inner classes
class ReassemblyTableContractTest {
  abstract static class Table implements ReassemblyContract {
    ReassemblyTableBuilder configure(ReassemblyTableBuilder builder) {
      return builder;
    }

    @Override
    public Consumer<Fragment> newReassembler(SerialSpace space, Consumer<Delivery> out) {
      var table =
          configure(ReassemblyTable.builder(space))
              .onMessage((flow, message) -> out.accept(Delivery.of(flow, message.toByteArray())))
              .build();
      return f -> {
        var bytes = MemorySegment.ofArray(f.bytes());
        table.offer(f.flow(), f.sequence(), f.position(), bytes, 0, f.text().length(), 0);
      };
    }
  }

  @Group
  class Copying extends Table {}

  @Group
  class BorrowingIn16Bits extends Table {
    @Override
    public SerialSpace space() {
      return SerialSpace.BITS_16;
    }

    @Override
    ReassemblyTableBuilder configure(ReassemblyTableBuilder builder) {
      return builder.borrowing((_, _, _) -> {});
    }
  }

  @Group
  class In32Bits extends Table {
    @Override
    public SerialSpace space() {
      return SerialSpace.BITS_32;
    }
  }

  @Example
  void theContractNamesTheFragmentsThatBreakAReassembler() {
    ReassemblyContract silent = (_, _) -> _ -> {};
    var only = new Fragment(1, 7, Position.ONLY, "hi");
    var stream = new FragmentStream(SerialSpace.BITS_24, List.of(only, only));
    assertThatThrownBy(() -> silent.deliversWhatTheModelDelivers(stream))
        .hasMessage("after\n  flow 1 #7 ONLY \"hi\"\nexpected [flow 1 \"hi\"] but got []");
  }

  @Example
  void streamsAreCleanWithoutHazardsAndDisturbedByEach() {
    assertThat(sample(Set.of())).allMatch(ReassemblyTableContractTest::countsFromZero);
    for (Hazard hazard : Hazard.values()) {
      assertThat(sample(Set.of(hazard))).as("%s", hazard).anyMatch(s -> !countsFromZero(s));
    }
  }

  private static List<FragmentStream> sample(Set<Hazard> hazards) {
    var generator = FragmentStreams.of(SerialSpace.BITS_24, hazards).generator(100);
    return generator.stream(new Random(1)).limit(50).map(s -> s.value()).toList();
  }

  private static boolean countsFromZero(FragmentStream stream) {
    List<Fragment> fragments = stream.fragments();
    return IntStream.range(0, fragments.size()).allMatch(i -> fragments.get(i).sequence() == i);
  }
}
