package io.restitch.reassembly;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The partials of every flow in a table: opens, fills, splits and ends them, and keeps them within
 * the limits.
 */
final class Holdings {
  private final ReassemblyCounters counters;
  private final Handlers handlers;
  private final Clock clock;
  private final Budget budget;
  private final Storage storage;
  private final Spares<Partial> spares = new Spares<>();
  private final StalestFirst<Aging> byAge = new StalestFirst<>();
  private final Consumer<Partial> discard = this::discard;
  private final RunPool runs;
  private final Message message;
  private final Missing missing;

  Holdings(
      ReassemblyTableBuilder settings,
      Handlers handlers,
      Clock clock,
      ReassemblyCounters counters) {
    this.handlers = handlers;
    this.clock = clock;
    this.counters = counters;
    storage = new Storage(settings.maxBytes, settings.maxFragments);
    budget = new Budget(settings.maxBytes, settings.maxFragments, storage);
    runs = new RunPool(storage, handlers.borrows(), byAge);
    message = new Message(settings.space, handlers.borrows());
    missing = new Missing(settings.space, newPartial());
  }

  int fragments() {
    return (int) (budget.fragments - sumOverRuns(run -> run.maxCount - run.count));
  }

  long bytes() {
    return budget.bytes - sumOverRuns(run -> run.maxBytes - run.bytes);
  }

  long footprint() {
    return storage.footprint();
  }

  /** Opens an empty partial at {@code index} of its epoch's list, as of now. */
  Partial open(Epoch epoch, int index, long from, long to) {
    Partial partial = insert(epoch, index, from, to);
    clock.start(partial);
    byAge.add(partial);
    return partial;
  }

  /** Splits the partial at {@code index} in front of {@code number}. Both halves keep its age. */
  void split(Epoch epoch, int index, long number) {
    Partial large = epoch.get(index);
    // Moving the shorter range bounds all moves of n numbers by n log n.
    if (number - large.from <= large.to - number) {
      moveOut(large, index++, large.from, number - 1);
      large.hasFirst = false;
      large.from = number;
    } else {
      moveOut(large, index + 1, number, large.to);
      large.hasLast = false;
      large.to = number - 1;
    }
    // Under lasting reordering the newest partial sheds message after message, and never ends.
    if (large.isMostlyMoved()) {
      moveOut(large, index + 1, large.from, large.to);
      recycle(large);
    }
  }

  /**
   * Splits the partial at {@code index} behind {@code number}, which has just come. The rest starts
   * its age again, or a flow that works its way up to a stray number would be cut off on the way.
   */
  void splitBehind(Epoch epoch, int index, long number) {
    split(epoch, index, number + 1);
    clock.touch(epoch.get(index + 1));
  }

  /** Counts a fragment that a partial has just taken. */
  void added(Partial partial, int length) {
    clock.touch(partial);
    budget.add(1, length);
  }

  boolean hasRoomFor(int runFragments, int runBytes) {
    return budget.hasRoomFor(runFragments, runBytes);
  }

  Run runOf(Epoch epoch) {
    return runs.runOf(epoch);
  }

  /** Starts the age of a run that has just taken its First. */
  void begun(Run run) {
    budget.add(run.maxCount, run.maxBytes);
    budget.runs++;
    clock.start(run);
    byAge.add(run);
  }

  /** Turns an epoch's run, if it is in use, into a partial of the same age. */
  void spill(Epoch epoch) {
    Run run = epoch.run;
    if (!run.inUse()) {
      return;
    }
    Partial partial = insert(epoch, epoch.size(), epoch.next, epoch.next + run.count - 1);
    partial.hasFirst = true;
    epoch.lowestHeld = Math.min(epoch.lowestHeld, epoch.next);
    for (int i = 0; i < run.count; i++) {
      int length = run.lengthOf(i);
      partial.add(epoch.next++, run.bufferOf(i), run.offsetOf(i), length, length, run.tagOf(i));
    }
    inheritAge(partial, run);
    budget.add(run.count, partial.bytes());
    epoch.lastUse = epoch.lastUse();
    end(run);
  }

  /** Delivers a run that has just taken its Last. */
  void deliver(Run run) {
    Epoch epoch = Objects.requireNonNull(run.epoch);
    int count = run.count;
    clock.touch(epoch);
    epoch.learn(run.bytes, count, run.lengthOf(count - 2));
    message.wrap(run, epoch.next, count, run.bytes, run.bytes);
    announce(epoch);
    for (int i = 0; handlers.borrows() && i < count; i++) {
      handlers.release(run.bufferOf(i), run.offsetOf(i), run.tagOf(i));
    }
    epoch.next += count;
    end(run);
  }

  boolean isDelivering(Run run) {
    return message.shows(run);
  }

  void deliver(Partial whole) {
    whole.makeContiguous();
    whole.epoch.learn(whole.bytes(), whole.count(), whole.lengthOf(whole.count() - 2));
    message.wrap(whole, whole.from, whole.count(), whole.bytes(), (int) whole.wireBytes);
    announce(whole.epoch);
    end(whole);
  }

  /** Delivers a message of one fragment straight from the caller's buffer. */
  void deliver(
      Epoch epoch,
      long number,
      MemorySegment buffer,
      long offset,
      int length,
      int wireLength,
      long tag) {
    message.wrap(number, buffer, offset, length, wireLength, tag);
    announce(epoch);
    handlers.release(buffer, offset, tag);
  }

  /** Gives up a partial's whole range for good, and reports it. */
  void drop(Partial partial, DropReason reason) {
    Epoch epoch = partial.epoch;
    boolean openTail = partial == epoch.tail();
    if (partial.from == epoch.low && !partial.hasFirst) {
      partial.extendBack(--epoch.low);
    }
    epoch.tailGivenUp |= openTail;
    epoch.giveUp(partial.from, partial.to);
    missing.wrap(partial, partial.from, openTail ? partial.to + 1 : partial.to);
    counters.countDrop(reason);
    handlers.drop(epoch.flow, reason, missing);
    end(partial);
  }

  /** Settles a partial's range, and hands its buffers back. */
  void end(Partial partial) {
    if (handlers.borrows()) {
      release(partial);
    }
    budget.add(-partial.count(), -partial.bytes());
    recycle(partial);
  }

  /** Drops the stalest partials until the rest are within the limits. */
  void enforceLimits() {
    for (DropReason excess; (excess = budget.excess()) != null; ) {
      if (budget.runs == 0) {
        dropStalest(excess);
      } else {
        // Runs count as full. As partials they count exactly, and nothing may need to go.
        openRuns().toList().forEach(run -> spill(Objects.requireNonNull(run.epoch)));
      }
    }
  }

  /** Drops what has aged out, and returns how many partials that was. */
  int expire() {
    int dropped = 0;
    for (Aging stalest; (stalest = byAge.stalest()) != null && clock.hasAged(stalest); dropped++) {
      dropStalest(DropReason.AGED);
    }
    return dropped;
  }

  /** Drops every partial, the stalest first. */
  void dropAll(DropReason reason) {
    while (byAge.stalest() != null) {
      dropStalest(reason);
    }
  }

  /** Lets go of all spare memory, or only of what has not been needed since the last trim. */
  void trim(boolean all, long lastTrimNs) {
    runs.trim(all ? Long.MAX_VALUE : lastTrimNs);
    spares.trim(all, discard);
    byAge.trim();
    message.forget();
    missing.trim();
    storage.trim(all);
  }

  private void dropStalest(DropReason reason) {
    if (byAge.stalest() instanceof Run run) {
      spill(Objects.requireNonNull(run.epoch));
    }
    drop((Partial) Objects.requireNonNull(byAge.stalest()), reason);
  }

  private long sumOverRuns(ToLongFunction<Run> measure) {
    return budget.runs == 0 ? 0 : openRuns().mapToLong(measure).sum();
  }

  private Stream<Run> openRuns() {
    return byAge.members().stream()
        .filter(Run.class::isInstance)
        .map(Run.class::cast)
        .filter(Run::inUse);
  }

  private void end(Run run) {
    budget.add(-run.maxCount, -run.maxBytes);
    budget.runs--;
    run.clear();
    runs.offer(run);
  }

  private void announce(Epoch epoch) {
    counters.messages++;
    handlers.message(epoch.flow, message);
    message.clear();
  }

  private void release(Partial partial) {
    for (int i = 0, n = partial.visits(partial.from, partial.to); i < n; i++) {
      int entry = partial.visit(partial.from, partial.to, i);
      if (entry != Partial.ABSENT) {
        handlers.release(partial.buffer(entry), partial.offset(entry), partial.tag(entry));
      }
    }
  }

  /** Gives one end of a partial's range, or all of it, to a new one at {@code index}. */
  private void moveOut(Partial source, int index, long from, long to) {
    Partial moved = insert(source.epoch, index, from, to);
    moved.hasFirst = source.hasFirst && from == source.from;
    moved.hasLast = source.hasLast && to == source.to;
    source.moveTo(moved);
    inheritAge(moved, source);
    moved.shrinkIfBare();
    source.shrinkIfBare();
  }

  private void inheritAge(Partial heir, Aging source) {
    heir.lastUse = source.lastUse;
    heir.lastUseNs = source.lastUseNs;
    byAge.add(heir);
  }

  private void recycle(Partial partial) {
    partial.epoch.remove(partial);
    budget.partials--;
    partial.close();
    spares.give(partial);
  }

  private void discard(Partial spare) {
    byAge.remove(spare);
    spare.giveArraysBack();
  }

  private Partial insert(Epoch epoch, int index, long from, long to) {
    Partial partial = spares.take();
    if (partial == null) {
      partial = newPartial();
    }
    partial.open(epoch, from, to);
    epoch.add(index, partial);
    budget.partials++;
    return partial;
  }

  private Partial newPartial() {
    return new Partial(storage, handlers.borrows());
  }
}
