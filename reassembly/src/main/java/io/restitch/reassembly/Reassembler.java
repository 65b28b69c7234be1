package io.restitch.reassembly;

import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;

/** The rules of reassembly within one epoch: where a fragment belongs, and what it completes. */
final class Reassembler {
  private final SerialSpace space;
  private final boolean discards;
  private final int maxMessageBytes;
  private final Holdings holdings;
  private final Handlers handlers;
  private final ReassemblyCounters counters;

  Reassembler(
      ReassemblyTableBuilder settings,
      Holdings holdings,
      Handlers handlers,
      ReassemblyCounters counters) {
    space = settings.space;
    discards = settings.policy == ReassemblyTable.Policy.DISCARD;
    maxMessageBytes = settings.maxMessageBytes;
    this.holdings = holdings;
    this.handlers = handlers;
    this.counters = counters;
  }

  Outcome offer(
      Epoch epoch,
      int sequence,
      Position position,
      MemorySegment buffer,
      long offset,
      int length,
      int wireLength,
      long tag) {
    long number = space.unwrap(sequence, epoch.next);
    Partial partial = epoch.last();
    if (partial != null && joins(partial, number, position)) {
      partial.to = Math.max(partial.to, number);
      partial.hasFirst |= position.starts();
      epoch.next = Math.max(epoch.next, number + 1);
      epoch.lowestHeld = Math.min(epoch.lowestHeld, number);
    } else {
      Outcome refusal = refusal(epoch, number, position, buffer, offset, length, wireLength);
      if (refusal != Outcome.HELD) {
        handlers.release(buffer, offset, tag);
        return refusal;
      }
      if (discards && position.starts()) {
        discardBefore(epoch, number);
      }
      if (position == Position.ONLY && wireLength <= maxMessageBytes) {
        settle(epoch, number, number);
        holdings.deliver(epoch, number, buffer, offset, length, wireLength, tag);
        holdings.enforceLimits();
        return Outcome.DELIVERED;
      }
      partial = isolate(epoch, number, position);
    }
    partial.hasLast |= position.ends();
    boolean fits = partial.canTake(length);
    partial.add(number, buffer, offset, fits ? length : 0, wireLength, tag);
    holdings.added(partial, fits ? length : 0);
    return conclude(partial, fits);
  }

  /** Settles the missing numbers in a range, and returns how many there were. */
  int skip(Epoch epoch, int sequence, int count) {
    long first = space.unwrap(sequence, epoch.next);
    if (epoch.tailGivenUp && first + count > epoch.next) {
      leaveGivenUpTail(epoch, first);
    }
    int settled = settle(epoch, first, first + count - 1);
    holdings.enforceLimits();
    return settled;
  }

  /**
   * Tells whether a fragment is new to the flow's last partial, and shows no boundary inside it.
   */
  private boolean joins(Partial last, long number, Position position) {
    boolean isTail = last == last.epoch.tail();
    boolean fits =
        switch (position) {
          case FIRST -> number == last.from && !discards;
          case MIDDLE -> number >= last.from && (isTail || number <= last.to);
          case LAST -> number > last.to && isTail;
          case ONLY -> false;
        };
    return fits && last.find(number) == Partial.ABSENT;
  }

  /** Delivers or drops a partial that has just taken a fragment, or leaves it to wait. */
  private Outcome conclude(Partial partial, boolean fits) {
    // Two missing numbers may be a Last and a First, so the total may be that of two messages.
    if (!fits || (partial.wireBytes > maxMessageBytes && partial.missing() < 2)) {
      holdings.drop(partial, DropReason.TOO_LARGE);
      holdings.enforceLimits();
      return Outcome.DROPPED;
    }
    boolean whole = partial.isWhole();
    if (whole) {
      holdings.deliver(partial);
    }
    holdings.enforceLimits();
    return whole ? Outcome.DELIVERED : partial.inUse() ? Outcome.HELD : Outcome.DROPPED;
  }

  /** Counts and returns the reason to refuse a fragment, or {@link Outcome#HELD} if it is new. */
  private Outcome refusal(
      Epoch epoch,
      long number,
      Position position,
      MemorySegment buffer,
      long offset,
      int length,
      int wireLength) {
    if (number >= epoch.next) {
      if (epoch.tailGivenUp && number == epoch.next && !position.starts()) {
        epoch.giveUp(number, epoch.next++);
        epoch.tailGivenUp = !position.ends();
        counters.late++;
        return Outcome.LATE;
      }
      if (epoch.tailGivenUp) {
        leaveGivenUpTail(epoch, number);
      }
      return Outcome.HELD;
    }
    Partial partial = epoch.partialAt(number);
    if (partial != null) {
      return refusal(partial, number, position, buffer, offset, length, wireLength);
    }
    if (number < epoch.low) {
      return Outcome.HELD;
    }
    if (epoch.gaveUp(number)) {
      counters.late++;
      return Outcome.LATE;
    }
    counters.duplicates++;
    return Outcome.DUPLICATE;
  }

  private Outcome refusal(
      Partial partial,
      long number,
      Position position,
      MemorySegment buffer,
      long offset,
      int length,
      int wireLength) {
    int entry = partial.find(number);
    if (entry == Partial.ABSENT) {
      return Outcome.HELD;
    }
    // Two copies may have been cut at different lengths, so only what both have is compared.
    long held = partial.offset(entry);
    int common = Math.min(length, partial.length(entry));
    if (position == partial.positionOf(number)
        && wireLength == partial.wireLength(entry)
        && MemorySegment.mismatch(
                partial.buffer(entry), held, held + common, buffer, offset, offset + common)
            < 0) {
      counters.duplicates++;
      return Outcome.DUPLICATE;
    }
    counters.conflicts++;
    return Outcome.CONFLICT;
  }

  /** Moves past a dropped message, whose next number was reported as missing with it. */
  private static void leaveGivenUpTail(Epoch epoch, long arrival) {
    epoch.tailGivenUp = false;
    if (arrival > epoch.next) {
      epoch.giveUp(epoch.next, epoch.next++);
    }
  }

  /** Returns the partial for a new fragment, cut so that it holds no other message's fragments. */
  private Partial isolate(Epoch epoch, long number, Position position) {
    cover(epoch, number, number);
    int index = epoch.search(number);
    if (position.starts() && number > epoch.get(index).from) {
      holdings.split(epoch, index++, number);
    }
    if (position.ends() && number < epoch.get(index).to) {
      holdings.splitBehind(epoch, index, number);
    }
    Partial partial = epoch.get(index);
    partial.hasFirst |= position.starts();
    epoch.lowestHeld = Math.min(epoch.lowestHeld, number);
    return partial;
  }

  /** Widens what the epoch knows to take in a range, with the added numbers missing. */
  private void cover(Epoch epoch, long first, long last) {
    if (last >= epoch.next) {
      Partial tail = epoch.tail();
      if (tail == null) {
        holdings.open(epoch, epoch.size(), epoch.next, last);
      } else {
        tail.to = last;
      }
      epoch.next = last + 1;
    }
    if (first < epoch.low) {
      Partial head = epoch.size() == 0 ? null : epoch.get(0);
      if (head != null && head.from == epoch.low && !head.hasFirst) {
        head.extendBack(first);
      } else {
        holdings.open(epoch, 0, first, epoch.low - 1);
      }
      epoch.low = first;
    }
  }

  /** Settles a range but for its stretches that hold fragments, and counts the numbers settled. */
  private int settle(Epoch epoch, long first, long last) {
    if (first == epoch.next && epoch.tail() == null) {
      epoch.next = last + 1;
      return (int) (last - first + 1);
    }
    cover(epoch, first, last);
    long settled = 0;
    for (int i = epoch.search(first); i < epoch.size() && epoch.get(i).from <= last; ) {
      long from = Math.max(first, epoch.get(i).from);
      long to = Math.min(last, epoch.get(i).to);
      if (epoch.get(i).holdsAny(from, to)) {
        i++;
        continue;
      }
      if (from > epoch.get(i).from) {
        holdings.split(epoch, i++, from);
      }
      if (to < epoch.get(i).to) {
        holdings.splitBehind(epoch, i, to);
      }
      holdings.end(epoch.get(i));
      settled += to - from + 1;
    }
    return (int) settled;
  }

  /** Drops the open messages numbered before a new First or Only. Bare gaps keep waiting. */
  private void discardBefore(Epoch epoch, long number) {
    if (epoch.lowestHeld >= number) {
      return;
    }
    if (epoch.tail() != null) {
      cover(epoch, number, number);
    }
    for (int i = epoch.search(epoch.lowestHeld); i < epoch.size() && epoch.get(i).from < number; ) {
      if (epoch.get(i).to >= number) {
        holdings.split(epoch, i, number);
      }
      if (epoch.get(i).count() > 0) {
        holdings.drop(epoch.get(i), DropReason.SUPERSEDED);
      } else {
        i++;
      }
    }
    epoch.lowestHeld = number;
  }
}
