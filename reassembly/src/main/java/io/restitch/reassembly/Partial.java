package io.restitch.reassembly;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A run of unsettled numbers with no known message boundary inside, and the fragments held for it.
 *
 * <p>That is one unfinished message, or a bare gap if nothing is held. It may turn out to cover
 * several messages, and is split when a First or Last shows where.
 *
 * <p>Copied bytes are appended while they come in order. After that each fragment goes where it
 * would stand if all were equally long, as they are on a link with an MTU. Only when that guess
 * fails is the message copied a second time.
 */
final class Partial extends Aging {
  private static final int IN_ORDER = -1;
  private static final int NO_GRID = 0;
  private static final int MIN_GRID_BYTES = 1 << 18;

  private final Storage storage;
  private final boolean borrowing;

  Epoch epoch = Epoch.NONE;
  long from;
  long to;
  boolean hasFirst;
  boolean hasLast;
  int count;
  long bytes;
  long wireBytes;

  Slots slots = Slots.NONE;
  private long gaplessEnd;

  private Block block = Block.EMPTY;
  private @Nullable MemorySegment borrowed;
  private int end;
  private int stride;
  private long anchor;
  private int anchorOffset;

  Partial(Storage storage, boolean borrowing) {
    this.storage = storage;
    this.borrowing = borrowing;
  }

  void open(Epoch epoch, long from, long to) {
    this.epoch = epoch;
    this.from = from;
    this.to = to;
    hasFirst = false;
    hasLast = false;
    gaplessEnd = from;
  }

  void close() {
    storage.give(slots);
    storage.give(block);
    slots = Slots.NONE;
    block = Block.EMPTY;
    borrowed = null;
    epoch = Epoch.NONE;
    count = 0;
    bytes = 0;
    wireBytes = 0;
    end = 0;
  }

  @Override
  boolean inUse() {
    return epoch != Epoch.NONE;
  }

  long missing() {
    return to - from + 1 - count;
  }

  boolean isWhole() {
    return hasLast && hasFirst && missing() == 0;
  }

  boolean hasRoomFor(int length) {
    return length <= Block.MAX_BYTES - (borrowing ? bytes : end);
  }

  Position positionOf(long number) {
    return Position.of(hasFirst && number == from, hasLast && number == to);
  }

  MemorySegment buffer(int slot) {
    MemorySegment own = slots.buffer(slot);
    return own != null ? own : borrowed != null ? borrowed : block.segment;
  }

  /** Takes a fragment whose number is in range and not held. */
  void add(long number, MemorySegment buffer, long offset, int length, int wireLength, long tag) {
    if (slots.isFull()) {
      growSlots();
    }
    if (borrowing) {
      int slot = slots.add(number, tag, offset, length, wireLength);
      if (borrowed == null) {
        borrowed = buffer;
      } else if (buffer != borrowed) {
        slots.buffer(slot, buffer);
      }
    } else {
      int at = place(number, length);
      MemorySegment.copy(buffer, JAVA_BYTE, offset, block.bytes, at, length);
      slots.add(number, tag, at, length, wireLength);
    }
    count++;
    bytes += length;
    wireBytes += wireLength;
  }

  /** Hands the fragments in {@code other}'s range, which was cut from this one's, over to it. */
  void moveTo(Partial other) {
    // Their slots stay behind, out of range, until this table next grows.
    for (int i = 0, n = visits(other.from, other.to); i < n; i++) {
      int slot = visit(other.from, other.to, i);
      if (slot != Slots.ABSENT) {
        other.add(
            slots.number(slot, from),
            buffer(slot),
            slots.offset(slot),
            slots.length(slot),
            slots.wireLength(slot),
            slots.tag(slot));
      }
    }
    count -= other.count;
    bytes -= other.bytes;
    wireBytes -= other.wireBytes;
  }

  /** Returns how many calls of {@link #visit} cover a range: by number or by slot, the fewer. */
  int visits(long first, long last) {
    return count == 0 ? 0 : (int) Math.min(last - first + 1, slots.capacity());
  }

  /** Returns the slot of some fragment in the range, or {@link Slots#ABSENT}. */
  int visit(long first, long last, int i) {
    if (last - first < slots.capacity()) {
      return slots.find(first + i);
    }
    int slot = slots.at(i);
    return slot != Slots.ABSENT && isWithin(slots.number(slot, first), first, last)
        ? slot
        : Slots.ABSENT;
  }

  boolean holdsAny(long first, long last) {
    for (int i = 0, n = visits(first, last); i < n; i++) {
      if (visit(first, last, i) != Slots.ABSENT) {
        return true;
      }
    }
    return false;
  }

  /** Writes the held numbers to the front of an array with room for them, in order. */
  void listNumbers(long[] numbers) {
    for (int i = 0, found = 0; found < count; i++) {
      int slot = visit(from, to, i);
      if (slot != Slots.ABSENT) {
        numbers[found++] = slots.number(slot, from);
      }
    }
    Arrays.sort(numbers, 0, count);
  }

  int gaplessPrefix() {
    gaplessEnd = Math.clamp(gaplessEnd, from, to + 1);
    while (gaplessEnd <= to && slots.find(gaplessEnd) != Slots.ABSENT) {
      gaplessEnd++;
    }
    return (int) (gaplessEnd - from);
  }

  /** Lets the range start earlier. */
  void extendBack(long first) {
    from = first;
    gaplessEnd = first;
  }

  /** Puts a whole message's copied bytes in one range, if they are not there already. */
  void makeContiguous() {
    if (stride == IN_ORDER || isContiguous()) {
      return;
    }
    Block scattered = block;
    block = bytes == 0 ? Block.EMPTY : storage.takeBlock((int) bytes);
    int at = 0;
    for (long number = from; number <= to; number++) {
      int slot = slots.find(number);
      int length = slots.length(slot);
      System.arraycopy(scattered.bytes, (int) slots.offset(slot), block.bytes, at, length);
      slots.offset(slot, at);
      at += length;
    }
    storage.give(scattered);
  }

  private boolean isContiguous() {
    long expected = slots.offset(slots.find(from));
    for (long number = from; number <= to; number++) {
      int slot = slots.find(number);
      if (slots.offset(slot) != expected) {
        return false;
      }
      expected += slots.length(slot);
    }
    return true;
  }

  /** Makes room in the block for a fragment, and returns where. */
  private int place(long number, int length) {
    if (end == 0 && count == 0) {
      stride = IN_ORDER;
      anchor = from;
    }
    int at = end;
    if (stride == IN_ORDER && number == anchor) {
      anchor++;
    } else {
      at = placeOutOfOrder(number, length);
    }
    if (at + length > block.bytes.length) {
      growBlock(at + length);
    }
    end = Math.max(end, at + length);
    return at;
  }

  private int placeOutOfOrder(long number, int length) {
    if (stride == IN_ORDER) {
      anchorOffset = end;
      stride = hasLast && number == to ? epoch.fragmentBytesHint : length;
    }
    long at = anchorOffset + (number - anchor) * stride;
    if (stride != NO_GRID && number >= anchor && length <= stride && canReach(at + length)) {
      return (int) at;
    }
    stride = NO_GRID;
    return end;
  }

  private boolean canReach(long reach) {
    long plausible = Math.max(MIN_GRID_BYTES, 4 * Math.max(bytes, epoch.messageBytesHint));
    return reach <= block.bytes.length
        || (reach <= Math.min(plausible, Block.MAX_BYTES / 2) && storage.canGuess(reach));
  }

  private void growBlock(int needed) {
    int hint = epoch.messageBytesHint;
    Block old = block;
    block = storage.takeBlock(hint > needed && storage.canGuess(hint) ? hint : needed);
    System.arraycopy(old.bytes, 0, block.bytes, 0, end);
    storage.give(old);
  }

  private void growSlots() {
    int hint = epoch.fragmentsHint;
    boolean guess = hint > count && storage.canGuess(2L * Slots.BYTES_EACH * hint);
    Slots grown = storage.takeSlots(guess ? hint : count + 1 + count / 2);
    for (int i = 0, n = visits(from, to); i < n; i++) {
      int slot = visit(from, to, i);
      if (slot != Slots.ABSENT) {
        grown.addCopy(slots, slot, slots.number(slot, from));
      }
    }
    storage.give(slots);
    slots = grown;
  }

  private static boolean isWithin(long number, long first, long last) {
    return number >= first && number <= last;
  }
}
