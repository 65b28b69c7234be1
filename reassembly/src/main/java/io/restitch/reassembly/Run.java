package io.restitch.reassembly;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The start of a flow's next message while nothing is wrong with it: uncut fragments in order, no
 * more and no longer than the flow's last messages lead one to expect.
 *
 * <p>Such a message needs no searching and no limit checked, so its epoch is not even told of it
 * until it ends. At the first fragment out of turn it is spilled into a {@link Partial}. Between
 * messages a run stays with its flow, unless another flow needs it.
 *
 * <p>Most fragments have the length, tag and buffer of their First, and take no room but for a
 * borrowed one's offset. From the first that differs on, each has an entry in {@code words}.
 */
final class Run extends Aging implements Fragments {
  private static final long[] NO_WORDS = {};
  private static final MemorySegment[] NO_BUFFERS = {};

  private static final int WORDS = 4;
  private static final int TAG = 0;
  private static final int END = 1;
  private static final int OFFSET = 2;
  private static final int NO_LENGTH = -1;

  /** Stands in for the run of a flow that has none, and takes no fragment. */
  static final Run NONE = new Run(new Storage(0, 0), false);

  @Nullable Epoch epoch;
  long flow;

  /** The sequence number of the First. */
  int first;

  /** The fragments held, which is 0 between messages. */
  int count;

  int bytes;

  /** The most fragments and bytes that this message may have, both 0 between messages. */
  int maxCount;

  int maxBytes;

  /** Whether this is on the stack of runs that other flows may take. */
  boolean offered;

  /** The length of a fragment that needs no entry: the First's, until one has an entry. */
  private int plainLength;

  private int firstLength;
  private long firstTag;
  private MemorySegment firstBuffer = MemorySegment.NULL;

  /** How many leading fragments have no entry, or more than there are. */
  private int plainCount;

  private final Storage storage;
  private final boolean borrowing;
  private byte[] array = Block.EMPTY.bytes;
  private Block block = Block.EMPTY;
  private long[] words = NO_WORDS;
  private MemorySegment[] buffers = NO_BUFFERS;

  Run(Storage storage, boolean borrowing) {
    this.storage = storage;
    this.borrowing = borrowing;
  }

  /** Tells whether the arrays suit a message of this size: large enough, and not far too large. */
  boolean suits(int fragments, int length) {
    return isNear(words.length, WORDS * fragments) && (borrowing || isNear(array.length, length));
  }

  /** Takes arrays for a message of this size, if memory allows such a guess. */
  void resize(int fragments, int length) {
    giveArraysBack();
    if (!storage.canGuess((borrowing ? 0L : length) + (long) WORDS * Long.BYTES * fragments)) {
      return;
    }
    words = storage.entries.take(WORDS * fragments);
    if (borrowing) {
      buffers = storage.buffers.take(capacity());
    } else {
      block = storage.blocks.take(length);
      array = block.bytes;
    }
  }

  /** Returns how many fragments the arrays have room for. */
  int capacity() {
    return words.length >> 2;
  }

  /** Returns how many bytes there is room for, where {@code length} were expected. */
  int capacity(int length) {
    return borrowing ? Integer.highestOneBit(2 * length - 1) : array.length;
  }

  // Here and in append, two tests share a branch, which keeps a table's offer small enough to
  // inline.
  boolean hasRoomFor(int length) {
    return ((maxCount - count - 1) | (maxBytes - bytes - length)) >= 0;
  }

  /** Prepares for a message with this First. */
  void expect(MemorySegment source, int length, long tag) {
    // Storing a reference is dearer than comparing it.
    if (borrowing && firstBuffer != source) {
      firstBuffer = source;
    }
    plainLength = length;
    firstLength = length;
    firstTag = tag;
    plainCount = Integer.MAX_VALUE;
  }

  /** Takes the next fragment. It throws, and takes nothing, if the range is not in its buffer. */
  void append(MemorySegment source, long offset, int length, long tag) {
    if (((length ^ plainLength) | (tag ^ firstTag)) != 0 || (borrowing && source != firstBuffer)) {
      enter(source, length, tag);
    }
    if (borrowing) {
      words[WORDS * count + OFFSET] = Objects.checkFromIndexSize(offset, length, source.byteSize());
    } else {
      MemorySegment.copy(source, JAVA_BYTE, offset, array, bytes, length);
    }
    count++;
    bytes += length;
  }

  void clear() {
    count = 0;
    bytes = 0;
    maxCount = 0;
    maxBytes = 0;
  }

  void leaveFlow() {
    if (epoch != null) {
      epoch.run = NONE;
      epoch = null;
    }
  }

  void giveArraysBack() {
    Arrays.fill(buffers, null);
    storage.blocks.give(block, array.length);
    storage.entries.give(words, words.length);
    storage.buffers.give(buffers, buffers.length);
    block = Block.EMPTY;
    array = block.bytes;
    words = NO_WORDS;
    buffers = NO_BUFFERS;
    firstBuffer = MemorySegment.NULL;
  }

  @Override
  boolean inUse() {
    return count > 0;
  }

  @Override
  public long tagOf(int fragment) {
    return fragment < plainCount ? firstTag : words[WORDS * fragment + TAG];
  }

  @Override
  public MemorySegment bufferOf(int fragment) {
    return !borrowing ? block.segment : fragment < plainCount ? firstBuffer : buffers[fragment];
  }

  @Override
  public long offsetOf(int fragment) {
    return borrowing ? words[WORDS * fragment + OFFSET] : start(fragment);
  }

  @Override
  public int lengthOf(int fragment) {
    return start(fragment + 1) - start(fragment);
  }

  @Override
  public int wireLengthOf(int fragment) {
    return lengthOf(fragment);
  }

  /** Writes the next fragment's entry. */
  private void enter(MemorySegment source, int length, long tag) {
    plainLength = NO_LENGTH;
    plainCount = Math.min(plainCount, count);
    words[WORDS * count + END] = (long) bytes + length;
    words[WORDS * count + TAG] = tag;
    if (borrowing && buffers[count] != source) {
      buffers[count] = source;
    }
  }

  private int start(int fragment) {
    return fragment <= plainCount
        ? fragment * firstLength
        : (int) words[WORDS * (fragment - 1) + END];
  }

  private static boolean isNear(int capacity, int needed) {
    return capacity >= needed && capacity >> 2 <= needed;
  }
}
