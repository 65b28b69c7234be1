package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.SerialSpace;
import io.restitch.testkit.Delivery;
import io.restitch.testkit.Fragment;
import io.restitch.testkit.FragmentStream;
import io.restitch.testkit.ReassemblyContract;
import io.restitch.testkit.ReassemblyModel;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Group;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.PerProperty;
import net.jqwik.api.lifecycle.PropertyExecutionResult;

/** The test kit catches each kind of broken reassembler, and shrinks its stream to a few lines. */
@Tag("slow")
@SuppressWarnings("ClassCanBeStatic") // jqwik groups are inner classes
class BrokenReassemblersTest {
  private static final int MAX_LINES = 4;

  /** Breaks the model by what it puts in front of it. */
  abstract static class Broken implements ReassemblyContract {
    abstract Consumer<Fragment> inFrontOf(Consumer<Fragment> model);

    @Override
    public Consumer<Fragment> newReassembler(SerialSpace space, Consumer<Delivery> out) {
      var model = new ReassemblyModel(space);
      return inFrontOf(fragment -> model.offer(fragment).ifPresent(out));
    }

    @Override
    @Property(seed = "1", shrinking = ShrinkingMode.FULL)
    @PerProperty(FailsInFewLines.class)
    public void deliversWhatTheModelDelivers(@ForAll("streams") FragmentStream stream) {
      ReassemblyContract.super.deliversWhatTheModelDelivers(stream);
    }
  }

  static class FailsInFewLines implements PerProperty.Lifecycle {
    @Override
    public void onSuccess() {
      throw new AssertionError("the contract did not catch the fault");
    }

    @Override
    public PropertyExecutionResult onFailure(PropertyExecutionResult result) {
      String failure = result.throwable().orElseThrow().getMessage();
      assertThat(failure.lines().filter(line -> line.startsWith("  flow")))
          .hasSizeBetween(1, MAX_LINES);
      return result.mapToSuccessful();
    }
  }

  @Group
  class IgnoresTheFlow extends Broken {
    @Override
    Consumer<Fragment> inFrontOf(Consumer<Fragment> model) {
      var seen = new HashSet<Integer>();
      return only(f -> seen.add(f.sequence()), model);
    }
  }

  @Group
  class DoesNotWrap extends Broken {
    @Override
    Consumer<Fragment> inFrontOf(Consumer<Fragment> model) {
      int[] highest = {0};
      return only(
          f -> (highest[0] = Math.max(highest[0], f.sequence())) < f.sequence() + 0xF00000, model);
    }
  }

  @Group
  class DoesNotRestart extends Broken {
    @Override
    Consumer<Fragment> inFrontOf(Consumer<Fragment> model) {
      var first = new HashMap<Long, Integer>();
      return only(
          f -> {
            int start = first.computeIfAbsent(f.flow(), _ -> f.sequence());
            return Math.abs(space().distance(start, f.sequence())) < 1000;
          },
          model);
    }
  }

  @Group
  class DropsWhatWasOvertakenByThree extends Broken {
    @Override
    Consumer<Fragment> inFrontOf(Consumer<Fragment> model) {
      var seen = new HashSet<List<Number>>();
      return only(f -> seen.add(key(f, 0)) && !seen.contains(key(f, 3)), model);
    }
  }

  @Group
  class IgnoresEmptyMiddles extends Broken {
    @Override
    Consumer<Fragment> inFrontOf(Consumer<Fragment> model) {
      return only(f -> f.position() != Position.MIDDLE || !f.text().isEmpty(), model);
    }
  }

  @Group
  class DeliversRepeatsAgain extends Broken {
    @Override
    Consumer<Fragment> inFrontOf(Consumer<Fragment> model) {
      return model;
    }

    @Override
    public Consumer<Fragment> newReassembler(SerialSpace space, Consumer<Delivery> out) {
      var model = new ReassemblyModel(space);
      return f ->
          (f.position() == Position.ONLY ? new ReassemblyModel(space) : model)
              .offer(f)
              .ifPresent(out);
    }
  }

  @Group
  class LetsTheLastCopyWin extends Broken {
    @Override
    Consumer<Fragment> inFrontOf(Consumer<Fragment> model) {
      return model;
    }

    @Override
    public Consumer<Fragment> newReassembler(SerialSpace space, Consumer<Delivery> out) {
      var latest = new HashMap<List<Number>, Fragment>();
      return f -> {
        if (latest.put(key(f, 0), f) == null) {
          var model = new ReassemblyModel(space);
          latest.values().stream().filter(other -> !other.equals(f)).forEach(model::offer);
          model.offer(f).ifPresent(out);
        }
      };
    }
  }

  private static List<Number> key(Fragment fragment, int ahead) {
    return List.of(fragment.flow(), fragment.sequence() + ahead);
  }

  private static Consumer<Fragment> only(
      Function<Fragment, Boolean> passes, Consumer<Fragment> model) {
    return fragment -> {
      if (passes.apply(fragment)) {
        model.accept(fragment);
      }
    };
  }
}
