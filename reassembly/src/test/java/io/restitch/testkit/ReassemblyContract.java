package io.restitch.testkit;

import io.restitch.sequencing.SerialSpace;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/**
 * What any reassembler must do: deliver each message exactly once, with the first copy of each
 * fragment, during the offer that completes it.
 *
 * <p>A jqwik test class implements this interface with the adapter {@link #newReassembler}, and
 * inherits the property.
 *
 * {@snippet :
 * class MyReassemblerTest implements ReassemblyContract {
 *   public Consumer<Fragment> newReassembler(SerialSpace space, Consumer<Delivery> out) {
 *     var mine = new MyReassembler((flow, bytes) -> out.accept(Delivery.of(flow, bytes)));
 *     return f -> mine.add(f.flow(), f.sequence(), f.position(), f.bytes());
 *   }
 * }
 * }
 */
public interface ReassemblyContract {
  /** Creates an empty reassembler that delivers to {@code out}, and returns its way in. */
  Consumer<Fragment> newReassembler(SerialSpace space, Consumer<Delivery> out);

  /** Returns the space of the numbers: 24 bits, unless overridden. */
  default SerialSpace space() {
    return SerialSpace.BITS_24;
  }

  /** Returns the hazards that the reassembler claims to survive: all, unless overridden. */
  default Set<Hazard> hazards() {
    return EnumSet.allOf(Hazard.class);
  }

  /** Returns the streams that the property is tried on. */
  @Provide
  default Arbitrary<FragmentStream> streams() {
    return FragmentStreams.of(space(), hazards());
  }

  /** Offers a stream to a new reassembler and to the model, and fails where they differ. */
  @Property(seed = "1")
  default void deliversWhatTheModelDelivers(@ForAll("streams") FragmentStream stream) {
    var model = new ReassemblyModel(stream.space());
    var delivered = new ArrayList<Delivery>();
    Consumer<Fragment> reassembler = newReassembler(stream.space(), delivered::add);
    List<Fragment> fragments = stream.fragments();
    for (int i = 0; i < fragments.size(); i++) {
      List<Delivery> expected = model.offer(fragments.get(i)).stream().toList();
      delivered.clear();
      reassembler.accept(fragments.get(i));
      if (!delivered.equals(expected)) {
        throw new AssertionError(
            "after%s\nexpected %s but got %s"
                .formatted(
                    new FragmentStream(stream.space(), fragments.subList(0, i + 1)),
                    expected,
                    delivered));
      }
    }
  }
}
