package io.restitch.testkit;

import io.restitch.sequencing.SerialSpace;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The fragments that reach a reassembler.
 *
 * @param space the space of their numbers
 * @param fragments the fragments, in order of arrival
 */
public record FragmentStream(SerialSpace space, List<Fragment> fragments) {
  /** Copies the list. */
  public FragmentStream {
    fragments = List.copyOf(fragments);
  }

  /** Prints a fragment a line. */
  @Override
  public String toString() {
    return fragments.stream().map(fragment -> "\n  " + fragment).collect(Collectors.joining());
  }
}
