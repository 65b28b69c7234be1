package io.restitch.reassembly;

import io.restitch.sequencing.SerialSpace;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * One run of related numbers in a flow, unwrapped to 64 bits.
 *
 * <p>It knows the numbers from {@code low} up to {@code next}. Each of them is in a partial or is
 * settled: delivered, skipped or given up. So the history of a healthy flow is two longs.
 */
final class Epoch extends PartialList {
  static final Epoch NONE = new Epoch(0, 0);

  final long flow;
  long low;
  long next;

  /** The message that is coming in order from {@link #next} on, if the run is in use. */
  Run run = Run.NONE;

  /** Whether the highest number belongs to a message that was given up before its Last came. */
  boolean tailGivenUp;

  /** No partial that ends before this number holds a fragment. */
  long lowestHeld = Long.MAX_VALUE;

  int messageBytesHint;
  int fragmentBytesHint;
  int fragmentsHint;

  /** The next epoch in the same bucket of the {@link EpochIndex}. */
  @Nullable Epoch chain;

  /** This epoch's place among those that age out, unless it is its flow's current one. */
  @Nullable Retirement retirement;

  private @Nullable GivenUp givenUp;

  Epoch(long flow, long first) {
    this.flow = flow;
    low = first;
    next = first;
  }

  @Override
  long lastUse() {
    return run.inUse() ? Math.max(lastUse, run.lastUse) : lastUse;
  }

  /** Returns the partial that ends at the highest number, while it has no Last. */
  @Nullable Partial tail() {
    Partial last = last();
    return last != null && !last.hasLast && last.to + 1 == next ? last : null;
  }

  /** Returns the number after the highest seen, the run included. */
  long end() {
    return next + run.count;
  }

  int gaplessPrefix(long first) {
    Partial partial = partialAt(first);
    if (partial == null) {
      return first == next ? run.count : 0;
    }
    return partial.hasFirst && partial.from == first ? partial.gaplessPrefix() : 0;
  }

  /** Tells whether the fragment with this number is held, and is no Last. */
  boolean goesOnAfter(long number) {
    Partial partial = partialAt(number);
    if (partial == null) {
      return number >= next && number < end();
    }
    return partial.find(number) != Partial.ABSENT && !partial.positionOf(number).ends();
  }

  String describe(SerialSpace space) {
    var open = new StringJoiner(", ", "next=" + space.format((int) end(), 1) + " open=[", "]");
    for (int i = 0; i < size(); i++) {
      Partial partial = get(i);
      String range = space.format((int) partial.from, partial.to - partial.from + 1);
      open.add(range + " lacks " + partial.missing());
    }
    if (run.inUse()) {
      open.add(space.format((int) next, run.count) + " lacks 0");
    }
    return open.toString();
  }

  void giveUp(long first, long last) {
    if (givenUp == null) {
      givenUp = new GivenUp();
    }
    givenUp.add(first, last);
  }

  boolean gaveUp(long number) {
    return givenUp != null && givenUp.contains(number);
  }

  /** Lets the next message expect this one's size, or that of a larger one not long ago. */
  void learn(int messageBytes, int fragments, int fragmentBytes) {
    messageBytesHint = Math.max(messageBytes, messageBytesHint - (messageBytesHint >> 3));
    fragmentsHint = Math.max(fragments, fragmentsHint - (fragmentsHint >> 3));
    fragmentBytesHint = fragmentBytes;
  }

  /** The wait of an epoch that a newer one replaced. */
  static final class Retirement extends Aging {
    final Epoch epoch;

    Retirement(Epoch epoch) {
      this.epoch = epoch;
    }
  }
}
