package io.restitch.reassembly;

import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Cuts a message into fragments without copying: a reusable cursor, and the inverse of {@link
 * ReassemblyTable}.
 *
 * <p>Every fragment but the last has the full size, and an empty message is one empty fragment. A
 * fragment of a {@link BufferChain} may lie in several pieces. The buffers stay the caller's. An
 * instance belongs to one thread.
 *
 * {@snippet :
 * segmenter.wrap(message, 0, length, mtu);
 * while (segmenter.next()) {
 *   send(segmenter.position(), message, segmenter.messageOffset(), segmenter.length());
 * }
 * }
 */
public final class Segmenter {
  private final BufferChain single = new BufferChain();
  private BufferChain chain = single;
  private int base;
  private int messageLength;
  private int fragmentBytes = 1;
  private int count;
  private int index = -1;

  /** Creates a segmenter with no message. */
  public Segmenter() {}

  /** Returns how many fragments of at most {@code fragmentBytes} a message takes. */
  public static int count(int messageLength, int fragmentBytes) {
    return Math.max(1, Math.ceilDiv(messageLength, fragmentBytes));
  }

  /** Returns how many fragments the message takes. */
  public int count() {
    return count;
  }

  /** Stands before the first fragment of a message in one buffer. */
  public Segmenter wrap(MemorySegment buffer, long offset, int length, int fragmentBytes) {
    return wrap(single.clear().add(buffer, offset, length), 0, length, fragmentBytes);
  }

  /**
   * Stands before the first fragment of the message that starts at place {@code from} of a chain.
   */
  public Segmenter wrap(BufferChain chain, int from, int length, int fragmentBytes) {
    Objects.checkFromIndexSize(from, length, chain.length());
    this.fragmentBytes = Arguments.within("fragmentBytes", fragmentBytes, 1, Integer.MAX_VALUE);
    this.chain = chain;
    base = from;
    messageLength = length;
    count = count(length, fragmentBytes);
    index = -1;
    return this;
  }

  /** Moves to the next fragment, or returns false and stays at the last. */
  public boolean next() {
    if (index + 1 == count) {
      return false;
    }
    index++;
    return true;
  }

  /** Moves to any fragment, counted from 0, as for a resend. */
  public Segmenter moveTo(int index) {
    this.index = Objects.checkIndex(index, count);
    return this;
  }

  /** Returns the fragment's index, from 0. */
  public int index() {
    if (index < 0) {
      throw new IllegalStateException("call next() or moveTo() first");
    }
    return index;
  }

  /** Returns where the fragment stands in its message. */
  public Position position() {
    return Position.of(index() == 0, index == count - 1);
  }

  /** Returns how many bytes of the message come before the fragment. */
  public int messageOffset() {
    return index() * fragmentBytes;
  }

  /** Returns the fragment's length. */
  public int length() {
    return Math.min(fragmentBytes, messageLength - messageOffset());
  }

  /** Returns how many pieces the fragment lies in: none if it is empty. */
  public int pieceCount() {
    return length() == 0 ? 0 : chain.pieceAt(start() + length() - 1) - chain.pieceAt(start()) + 1;
  }

  /** Returns the buffer of one of the fragment's pieces. */
  public MemorySegment buffer(int piece) {
    return chain.buffer(inChain(piece));
  }

  /** Returns where one of the fragment's pieces starts in its buffer. */
  public long offset(int piece) {
    int inChain = inChain(piece);
    return chain.offset(inChain) + Math.max(0, start() - chain.start(inChain));
  }

  /** Returns the length of one of the fragment's pieces. */
  public int length(int piece) {
    int inChain = inChain(piece);
    return Math.min(start() + length(), chain.start(inChain + 1))
        - Math.max(start(), chain.start(inChain));
  }

  /** Copies the fragment to {@code target}. */
  public void copyTo(MemorySegment target, long targetOffset) {
    chain.copyTo(start(), length(), target, targetOffset);
  }

  private int start() {
    return base + messageOffset();
  }

  private int inChain(int piece) {
    return chain.pieceAt(start()) + Objects.checkIndex(piece, pieceCount());
  }
}
