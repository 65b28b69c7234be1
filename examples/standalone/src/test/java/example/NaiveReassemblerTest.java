package example;

import io.restitch.sequencing.SerialSpace;
import io.restitch.testkit.Delivery;
import io.restitch.testkit.Fragment;
import io.restitch.testkit.FragmentStream;
import io.restitch.testkit.ReassemblyContract;
import java.util.HashMap;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.PerProperty;
import net.jqwik.api.lifecycle.PropertyExecutionResult;

/**
 * Holds a reassembler that trusts the order of arrival to the contract, and shows what breaks it.
 */
class NaiveReassemblerTest implements ReassemblyContract {
  @Override
  public Consumer<Fragment> newReassembler(SerialSpace space, Consumer<Delivery> out) {
    var open = new HashMap<Long, String>();
    return fragment -> {
      if (fragment.position().starts()) {
        open.put(fragment.flow(), "");
      }
      open.computeIfPresent(fragment.flow(), (_, text) -> text + fragment.text());
      if (fragment.position().ends() && open.containsKey(fragment.flow())) {
        out.accept(new Delivery(fragment.flow(), open.remove(fragment.flow())));
      }
    };
  }

  // Your own test needs nothing below this line. Here the failure is what is wanted.

  @Override
  @Property(seed = "1")
  @PerProperty(ShowSmallestFailure.class)
  public void deliversWhatTheModelDelivers(@ForAll("streams") FragmentStream stream) {
    ReassemblyContract.super.deliversWhatTheModelDelivers(stream);
  }

  static class ShowSmallestFailure implements PerProperty.Lifecycle {
    @Override
    public void onSuccess() {
      throw new AssertionError("the contract did not catch the naive reassembler");
    }

    @Override
    public PropertyExecutionResult onFailure(PropertyExecutionResult result) {
      var smallest = (FragmentStream) result.falsifiedParameters().orElseThrow().getFirst();
      System.out.println("The smallest failure: " + result.throwable().orElseThrow().getMessage());
      return smallest.fragments().size() <= 3 ? result.mapToSuccessful() : result;
    }
  }
}
