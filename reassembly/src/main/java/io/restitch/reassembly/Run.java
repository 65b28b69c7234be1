package io.restitch.reassembly;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The start of a flow's next message while nothing is wrong with it: uncut fragments of one length,
 * in order, at its flow's next number.
 *
 * <p>Such a message needs only a count, so its epoch is not even told of it until it ends. At the
 * first irregular fragment it is spilled into a {@link Partial}. Between messages a run stays with
 * its flow, unless another flow needs it.
 */
final class Run extends Aging implements Fragments {
  private static final long[] NO_LONGS = {};
  private static final MemorySegment[] NO_BUFFERS = {};

  /** Stands in for the run of a flow that has none, and takes no fragment. */
  static final Run NONE = new Run(new Storage(0, 0), false);

  @Nullable Epoch epoch;
  long flow;

  /** The sequence number of the First. */
  int first;

  /** The fragments held, which is 0 between messages. */
  int count;

  /** The length of every fragment but the Last, or -1 between messages. */
  int stride = -1;

  int lastLength;

  /** How many fragments fit the arrays and the limit on message size. */
  int limit;

  /** Whether this is on the stack of runs that other flows may take. */
  boolean offered;

  private final Storage storage;
  private final boolean borrowing;
  private Block block = Block.EMPTY;
  private byte[] array = block.bytes;
  private long[] tags = NO_LONGS;
  private long[] offsets = NO_LONGS;
  private MemorySegment[] buffers = NO_BUFFERS;
  private int limitStride = -1;

  Run(Storage storage, boolean borrowing) {
    this.storage = storage;
    this.borrowing = borrowing;
  }

  /** Tells whether the limit was worked out for this length, and the arrays are not oversized. */
  boolean isFitFor(Epoch owner, int length) {
    return length == limitStride && array.length >> 2 <= owner.messageBytesHint;
  }

  /** Takes arrays for a message as large as the flow's last ones, if memory allows such a guess. */
  void fit(Epoch owner, int length, int maxMessageBytes) {
    int fragments = Math.max(owner.fragmentsHint, Math.ceilDiv(owner.messageBytesHint, length));
    long bytes = borrowing ? 0 : (long) fragments * length;
    if (tags.length < fragments
        || array.length < bytes
        || array.length >> 2 > bytes
        || tags.length > 4L * fragments) {
      giveArraysBack();
      if (bytes <= Block.MAX_BYTES && storage.canGuess(bytes + 3L * Long.BYTES * fragments)) {
        takeArrays(fragments, (int) bytes);
      }
    }
    int room = borrowing ? maxMessageBytes : Math.min(maxMessageBytes, array.length);
    limit = Math.min(tags.length, room / length);
    limitStride = limit == 0 ? -1 : length;
  }

  /** Takes the next fragment, which must be below the limit and no longer than the stride. */
  void append(MemorySegment source, long offset, int length, long tag) {
    int index = count;
    tags[index] = tag;
    if (borrowing) {
      offsets[index] = Objects.checkFromIndexSize(offset, length, source.byteSize());
      // Most callers lend parts of one buffer, and storing a reference is dearer than comparing it.
      if (buffers[index] != source) {
        buffers[index] = source;
      }
    } else {
      MemorySegment.copy(source, JAVA_BYTE, offset, array, index * limitStride, length);
    }
    count = index + 1;
  }

  /** Starts a message whose First has just been appended. */
  void begin(int sequence) {
    first = sequence;
    stride = limitStride;
  }

  /** Returns the most bytes that the message can have. */
  long limitBytes() {
    return (long) limit * limitStride;
  }

  void leaveFlow() {
    if (epoch != null) {
      epoch.run = NONE;
      epoch = null;
      unfit();
    }
  }

  void clear() {
    count = 0;
    stride = -1;
  }

  /** Makes the next message work out its arrays and its limit again. */
  void unfit() {
    limitStride = -1;
  }

  void giveArraysBack() {
    Arrays.fill(buffers, null);
    storage.blocks.give(block, array.length);
    storage.entries.give(tags, tags.length);
    storage.entries.give(offsets, offsets.length);
    storage.buffers.give(buffers, buffers.length);
    block = Block.EMPTY;
    array = block.bytes;
    tags = NO_LONGS;
    offsets = NO_LONGS;
    buffers = NO_BUFFERS;
    unfit();
  }

  @Override
  boolean inUse() {
    return count > 0;
  }

  @Override
  public long tagOf(int fragment) {
    return tags[fragment];
  }

  @Override
  public MemorySegment bufferOf(int fragment) {
    return borrowing ? buffers[fragment] : block.segment;
  }

  @Override
  public long offsetOf(int fragment) {
    return borrowing ? offsets[fragment] : (long) fragment * stride;
  }

  @Override
  public int lengthOf(int fragment) {
    return fragment == count - 1 ? lastLength : stride;
  }

  @Override
  public int wireLengthOf(int fragment) {
    return lengthOf(fragment);
  }

  private void takeArrays(int fragments, int bytes) {
    tags = storage.entries.take(fragments);
    if (borrowing) {
      offsets = storage.entries.take(fragments);
      buffers = storage.buffers.take(fragments);
    } else {
      block = storage.blocks.take(bytes);
      array = block.bytes;
    }
  }
}
