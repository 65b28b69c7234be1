package io.restitch.reassembly;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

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
final class Partial extends FragmentLog implements Fragments {
  private static final int NO_GRID = 0;
  private static final int MIN_GRID_BYTES = 1 << 18;
  private static final int SMALL_BYTES = 1024;
  private static final int SMALL_ENTRIES = 16;

  private final boolean borrowing;

  Epoch epoch = Epoch.NONE;
  long from;
  long to;
  boolean hasFirst;
  boolean hasLast;
  long wireBytes;

  private boolean open;
  private long gaplessEnd;
  private int movedEntries;

  /** The usual buffer: the block's when copying, and the first fragment's when borrowing. */
  private MemorySegment buffer = Block.EMPTY.segment;

  private Block block = Block.EMPTY;
  private byte[] array = block.bytes;

  /** The end of the bytes in the block, or when borrowing their total. */
  private int end;

  /** The bytes before the end that no fragment of this partial has: holes, and those moved. */
  private int idleBytes;

  private int movedBytes;
  private int stride;
  private long anchor;
  private int anchorOffset;

  Partial(Storage storage, boolean borrowing) {
    super(storage);
    this.borrowing = borrowing;
  }

  void open(Epoch owner, long first, long last) {
    if (epoch != owner) {
      epoch = owner;
    }
    from = first;
    to = last;
    gaplessEnd = first;
    hasFirst = false;
    hasLast = false;
    open = true;
    // The arrays of the last use stay, unless they are far more than this flow is likely to need.
    if (array.length > 4L * owner.messageBytesHint + SMALL_BYTES
        || entryCapacity() > 4 * owner.fragmentsHint + SMALL_ENTRIES) {
      giveArraysBack();
    }
  }

  void close() {
    open = false;
    clear();
    if (!storage.canGuess(0)) {
      giveArraysBack();
    }
  }

  /** Keeps no room for a bare gap, since many of them may wait for long. */
  void shrinkIfBare() {
    if (count() == 0) {
      clear();
      giveArraysBack();
    }
  }

  void giveArraysBack() {
    giveEntriesBack();
    give(replaceBlock(Block.EMPTY));
  }

  @Override
  boolean inUse() {
    return open;
  }

  int count() {
    return entries() - movedEntries;
  }

  int bytes() {
    return end - idleBytes;
  }

  long missing() {
    return to - from + 1 - count();
  }

  boolean isWhole() {
    return hasLast && hasFirst && missing() == 0;
  }

  /** Tells whether most of what this partial keeps room for has moved to others. */
  boolean isMostlyMoved() {
    return movedEntries > count() + SMALL_ENTRIES || movedBytes > bytes() + (long) MIN_GRID_BYTES;
  }

  boolean canTake(int length) {
    return length <= Block.MAX_BYTES - end;
  }

  Position positionOf(long number) {
    return Position.of(hasFirst && number == from, hasLast && number == to);
  }

  MemorySegment buffer(int entry) {
    MemorySegment own = ownBuffer(entry);
    return own != null ? own : buffer;
  }

  /** Takes a fragment whose number is in range and not held. */
  void add(long number, MemorySegment source, long offset, int length, int wireLength, long tag) {
    if (!hasRoomForEntry()) {
      growEntries(epoch.fragmentsHint);
    }
    boolean follows = isInOrder() && number == nextInOrder();
    int at = follows || borrowing ? end : placeOutOfOrder(number, length);
    if (!borrowing && at + length > array.length) {
      growBlock(at + length);
    }
    if (!follows) {
      indexNext(number);
    }
    if (!borrowing) {
      MemorySegment.copy(source, JAVA_BYTE, offset, array, at, length);
    } else if (entries() == 0) {
      buffer = source;
    } else if (source != buffer) {
      ownBufferOfNext(source);
    }
    log(number, tag, borrowing ? offset : at, length, wireLength);
    wireBytes += wireLength;
    int grown = Math.max(0, at + length - end);
    idleBytes += grown - length;
    end += grown;
  }

  /** Hands the fragments in {@code other}'s range, which was cut from this one's, over to it. */
  void moveTo(Partial other) {
    for (int i = 0, n = visits(other.from, other.to); i < n; i++) {
      int e = visit(other.from, other.to, i);
      if (e != ABSENT) {
        other.add(number(e), buffer(e), offset(e), length(e), wireLength(e), tag(e));
      }
    }
    movedEntries += other.count();
    movedBytes += other.bytes();
    idleBytes += other.bytes();
    wireBytes -= other.wireBytes;
  }

  /** Returns how many calls of {@link #visit} cover a range: by number or by entry, the fewer. */
  int visits(long first, long last) {
    return (int) Math.min(last - first + 1, entries());
  }

  /** Returns the entry of some fragment in the range, or {@link #ABSENT}. */
  int visit(long first, long last, int i) {
    if (last - first + 1 < entries()) {
      return find(first + i);
    }
    return number(i) >= first && number(i) <= last ? i : ABSENT;
  }

  boolean holdsAny(long first, long last) {
    for (int i = 0, n = visits(first, last); i < n; i++) {
      if (visit(first, last, i) != ABSENT) {
        return true;
      }
    }
    return false;
  }

  /** Writes the held numbers to the front of an array with room for them, in order. */
  void listNumbers(long[] numbers) {
    for (int i = 0, found = 0; found < count(); i++) {
      int entry = visit(from, to, i);
      if (entry != ABSENT) {
        numbers[found++] = number(entry);
      }
    }
    Arrays.sort(numbers, 0, count());
  }

  int gaplessPrefix() {
    gaplessEnd = Math.clamp(gaplessEnd, from, to + 1);
    while (gaplessEnd <= to && find(gaplessEnd) != ABSENT) {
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
    if (borrowing || isInOrder()) {
      return;
    }
    // On the grid, places rise with numbers: if the span is the total, there is no hole in it.
    int last = find(to);
    if (stride == NO_GRID || offset(last) + length(last) - offset(find(from)) != bytes()) {
      gather();
    }
  }

  @Override
  public long tagOf(int fragment) {
    return tag(find(from + fragment));
  }

  @Override
  public MemorySegment bufferOf(int fragment) {
    return buffer(find(from + fragment));
  }

  @Override
  public long offsetOf(int fragment) {
    return offset(find(from + fragment));
  }

  @Override
  public int lengthOf(int fragment) {
    return length(find(from + fragment));
  }

  @Override
  public int wireLengthOf(int fragment) {
    return wireLength(find(from + fragment));
  }

  private void clear() {
    clearEntries();
    movedEntries = 0;
    movedBytes = 0;
    idleBytes = 0;
    wireBytes = 0;
    end = 0;
    if (borrowing) {
      buffer = Block.EMPTY.segment;
    }
  }

  private void gather() {
    Block scattered = replaceBlock(storage.blocks.take(Math.max(1, bytes())));
    int at = 0;
    for (long number = from; number <= to; number++) {
      int entry = find(number);
      System.arraycopy(scattered.bytes, (int) offset(entry), array, at, length(entry));
      offset(entry, at);
      at += length(entry);
    }
    give(scattered);
  }

  private long nextInOrder() {
    return entries() == 0 ? from : number(0) + entries();
  }

  private int placeOutOfOrder(long number, int length) {
    if (isInOrder()) {
      anchor = nextInOrder();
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
    if (reach <= array.length) {
      return true;
    }
    long plausible = Math.max(MIN_GRID_BYTES, 4L * Math.max(bytes(), epoch.messageBytesHint));
    return reach <= Math.min(plausible, Block.MAX_BYTES / 2) && storage.canGuess(reach);
  }

  private void growBlock(int needed) {
    int hint = epoch.messageBytesHint;
    Block old =
        replaceBlock(storage.blocks.take(hint > needed && storage.canGuess(hint) ? hint : needed));
    System.arraycopy(old.bytes, 0, array, 0, end);
    give(old);
  }

  private void give(Block unused) {
    storage.blocks.give(unused, unused.bytes.length);
  }

  private Block replaceBlock(Block next) {
    Block old = block;
    block = next;
    array = next.bytes;
    buffer = next.segment;
    return old;
  }
}
