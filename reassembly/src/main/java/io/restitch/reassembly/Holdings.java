package io.restitch.reassembly;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The partials of every flow in a table: opens, fills, splits and ends them, and keeps them within
 * the limits.
 */
final class Holdings {
  private final ReassemblyCounters counters;
  private final Handlers handlers;
  private final Clock clock;
  private final long maxBytes;
  private final int maxFragments;
  private final Storage storage;
  private final Spares<Partial> spares = new Spares<>();
  private final StalestFirst<Partial> byAge = new StalestFirst<>();
  private final Consumer<Partial> discard = this::discard;
  private final Message message;
  private final Missing missing;

  private int partials;
  private int fragments;
  private long bytes;

  Holdings(
      ReassemblyTableBuilder settings,
      Handlers handlers,
      Clock clock,
      ReassemblyCounters counters) {
    this.handlers = handlers;
    this.clock = clock;
    this.counters = counters;
    maxBytes = settings.maxBytes;
    maxFragments = settings.maxFragments;
    storage = new Storage(maxBytes, maxFragments);
    message = new Message(settings.space, handlers.borrows());
    missing = new Missing(settings.space, newPartial());
  }

  int fragments() {
    return fragments;
  }

  long bytes() {
    return bytes;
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

  /** Tells whether one more fragment of this length stays within the limits. */
  boolean hasRoomFor(int length) {
    return fragments < maxFragments && bytes + length <= maxBytes;
  }

  /** Counts a fragment that a partial has just taken. */
  void added(Partial partial, Epoch epoch, int length) {
    clock.touch(partial, epoch);
    fragments++;
    bytes += length;
  }

  void deliver(Partial whole) {
    whole.makeContiguous();
    whole.epoch.learnFrom(whole);
    message.wrap(whole);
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
    fragments -= partial.count();
    bytes -= partial.bytes();
    recycle(partial);
  }

  /** Drops the stalest partials until the rest are within the limits. */
  void enforceLimits() {
    while (bytes > maxBytes || (storage.isOverBudget() && partials > 0)) {
      dropStalest(DropReason.BYTE_LIMIT);
    }
    while (Math.max(fragments, partials) > maxFragments) {
      dropStalest(DropReason.FRAGMENT_LIMIT);
    }
  }

  /** Drops what has aged out, and returns how many partials that was. */
  int expire() {
    int dropped = 0;
    for (Partial stalest;
        (stalest = byAge.stalest()) != null && clock.hasAged(stalest);
        dropped++) {
      drop(stalest, DropReason.AGED);
    }
    return dropped;
  }

  /** Drops every partial, the stalest first. */
  void dropAll(DropReason reason) {
    while (partials > 0) {
      dropStalest(reason);
    }
  }

  /** Lets go of all spare memory, or only of what has not been needed since the last trim. */
  void trim(boolean all) {
    if (spares.trim(all, discard) > 0) {
      byAge.trim();
    }
    storage.trim(all);
  }

  private void dropStalest(DropReason reason) {
    drop(Objects.requireNonNull(byAge.stalest()), reason);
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
    moved.lastUse = source.lastUse;
    moved.lastUseNs = source.lastUseNs;
    byAge.add(moved);
  }

  private void recycle(Partial partial) {
    partial.epoch.remove(partial);
    partials--;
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
    partials++;
    return partial;
  }

  private Partial newPartial() {
    return new Partial(storage, handlers.borrows());
  }
}
