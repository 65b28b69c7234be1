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
    Partial partial = epoch.tail;
    if (number == epoch.next && partial != null && !position.starts()) {
      partial.to = epoch.next++;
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
    if (position.ends()) {
      partial.hasLast = true;
      epoch.tail = epoch.tail == partial ? null : epoch.tail;
    }
    boolean fits = partial.hasRoomFor(length);
    holdings.add(partial, number, buffer, offset, fits ? length : 0, wireLength, tag);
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
    int index = epoch.partials.search(number);
    if (index < epoch.partials.size() && epoch.partials.get(index).from <= number) {
      return refusal(
          epoch.partials.get(index), number, position, buffer, offset, length, wireLength);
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
    int slot = partial.slots.find(number);
    if (slot == Slots.ABSENT) {
      return Outcome.HELD;
    }
    // Two copies may have been cut at different lengths, so only what both have is compared.
    long held = partial.slots.offset(slot);
    int common = Math.min(length, partial.slots.length(slot));
    if (position == partial.positionOf(number)
        && wireLength == partial.slots.wireLength(slot)
        && MemorySegment.mismatch(
                partial.buffer(slot), held, held + common, buffer, offset, offset + common)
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
    int index = epoch.partials.search(number);
    if (position.starts() && number > epoch.partials.get(index).from) {
      holdings.split(epoch, index++, number);
    }
    if (position.ends() && number < epoch.partials.get(index).to) {
      holdings.split(epoch, index, number + 1);
    }
    Partial partial = epoch.partials.get(index);
    partial.hasFirst |= position.starts();
    epoch.lowestHeld = Math.min(epoch.lowestHeld, number);
    return partial;
  }

  /** Widens what the epoch knows to take in a range, with the added numbers missing. */
  private void cover(Epoch epoch, long first, long last) {
    if (last >= epoch.next) {
      if (epoch.tail == null) {
        epoch.tail = holdings.open(epoch, epoch.partials.size(), epoch.next, last);
      }
      epoch.tail.to = last;
      epoch.next = last + 1;
    }
    if (first < epoch.low) {
      Partial head = epoch.partials.size() == 0 ? null : epoch.partials.get(0);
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
    if (first == epoch.next && epoch.tail == null) {
      epoch.next = last + 1;
      return (int) (last - first + 1);
    }
    cover(epoch, first, last);
    long settled = 0;
    PartialList partials = epoch.partials;
    for (int i = partials.search(first); i < partials.size() && partials.get(i).from <= last; ) {
      long from = Math.max(first, partials.get(i).from);
      long to = Math.min(last, partials.get(i).to);
      if (partials.get(i).holdsAny(from, to)) {
        i++;
        continue;
      }
      if (from > partials.get(i).from) {
        holdings.split(epoch, i++, from);
      }
      if (to < partials.get(i).to) {
        holdings.split(epoch, i, to + 1);
      }
      holdings.end(partials.get(i));
      settled += to - from + 1;
    }
    return (int) settled;
  }

  /** Drops the open messages numbered before a new First or Only. Bare gaps keep waiting. */
  private void discardBefore(Epoch epoch, long number) {
    if (epoch.lowestHeld >= number) {
      return;
    }
    if (epoch.tail != null) {
      cover(epoch, number, number);
    }
    PartialList partials = epoch.partials;
    for (int i = partials.search(epoch.lowestHeld);
        i < partials.size() && partials.get(i).from < number; ) {
      if (partials.get(i).to >= number) {
        holdings.split(epoch, i, number);
      }
      if (partials.get(i).count > 0) {
        holdings.drop(partials.get(i), DropReason.SUPERSEDED);
      } else {
        i++;
      }
    }
    epoch.lowestHeld = number;
  }
}
