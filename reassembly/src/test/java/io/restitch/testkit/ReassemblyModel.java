package io.restitch.testkit;

import io.restitch.sequencing.SerialSpace;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The slow and obvious reassembler: it keeps the first copy of every fragment for ever.
 *
 * <p>It has no limits and no clock, and never expects a flow to use a number twice.
 */
public final class ReassemblyModel {
  private record Key(long flow, int sequence) {}

  private final SerialSpace space;
  private final Map<Key, Fragment> seen = new HashMap<>();

  /** Creates a model that has seen nothing. */
  public ReassemblyModel(SerialSpace space) {
    this.space = space;
  }

  /** Takes a fragment, and returns the message that it completes. */
  public Optional<Delivery> offer(Fragment fragment) {
    if (seen.putIfAbsent(new Key(fragment.flow(), fragment.sequence()), fragment) != null) {
      return Optional.empty();
    }
    var text = new StringBuilder(fragment.text());
    for (Fragment at = fragment; !at.position().starts(); text.insert(0, at.text())) {
      at = seen.get(new Key(at.flow(), space.add(at.sequence(), -1)));
      if (at == null || at.position().ends()) {
        return Optional.empty();
      }
    }
    for (Fragment at = fragment; !at.position().ends(); text.append(at.text())) {
      at = seen.get(new Key(at.flow(), space.add(at.sequence(), 1)));
      if (at == null || at.position().starts()) {
        return Optional.empty();
      }
    }
    return Optional.of(new Delivery(fragment.flow(), text.toString()));
  }
}
