package io.restitch.reassembly;

import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A whole message, as a view that is valid only until its handler returns.
 *
 * <p>From a copying table it is one range: {@link #buffer()}, {@link #offset()} and {@link
 * #length()}. From a borrowing table it is gathered from the offered buffers: read each fragment by
 * its index, or {@link #copyTo} them all. Fragments can be read by index in both modes.
 */
public final class Message {
  private final SerialSpace space;
  private final boolean borrowing;

  private int count;
  private long first;
  private int length;
  private int wireLength;

  /** Where a message of several fragments is read from. */
  private @Nullable Fragments several;

  // A message of one fragment is never stored.
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private long tag;

  Message(SerialSpace space, boolean borrowing) {
    this.space = space;
    this.borrowing = borrowing;
  }

  // References are stored only when they change, which saves the collector's write barrier.

  void wrap(long first, MemorySegment buffer, long offset, int length, int wireLength, long tag) {
    wrap(several, first, 1, length, wireLength);
    if (this.buffer != buffer) {
      this.buffer = buffer;
    }
    this.offset = offset;
    this.tag = tag;
  }

  void wrap(@Nullable Fragments fragments, long first, int count, int length, int wireLength) {
    if (several != fragments) {
      several = fragments;
    }
    this.first = first;
    this.count = count;
    this.length = length;
    this.wireLength = wireLength;
  }

  /** Makes a read after the handler has returned throw. */
  void clear() {
    count = 0;
  }

  boolean shows(Fragments fragments) {
    return count > 1 && several == fragments;
  }

  void forget() {
    several = null;
    buffer = MemorySegment.NULL;
  }

  /** Returns how many bytes are here: fewer than {@link #wireLength()} if a fragment was cut. */
  public int length() {
    return length;
  }

  /** Returns how long the message was when it was sent. */
  public int wireLength() {
    return wireLength;
  }

  /** Returns how many leading bytes are the message's own, before a cut leaves some out. */
  public int intactLength() {
    int intact = 0;
    for (int i = 0; length < wireLength; i++) {
      intact += length(i);
      if (length(i) < wireLength(i)) {
        return intact;
      }
    }
    return length;
  }

  /** Tells whether the bytes are one range, as they always are from a copying table. */
  public boolean isContiguous() {
    return !borrowing || count == 1;
  }

  /** Returns the buffer of a contiguous message, and throws for a gathered one. */
  public MemorySegment buffer() {
    checkContiguous();
    return buffer(0);
  }

  /** Returns where a contiguous message starts in its buffer, and throws for a gathered one. */
  public long offset() {
    checkContiguous();
    return offset(0);
  }

  /** Returns the sequence number of the first fragment. */
  public int firstSequence() {
    return space.wrap(first);
  }

  /** Returns the sequence number of the last fragment. */
  public int lastSequence() {
    return space.wrap(first + fragmentCount() - 1);
  }

  /** Returns how many fragments the message came in. */
  public int fragmentCount() {
    return count;
  }

  /** Returns the tag that a fragment was offered with. */
  public long tag(int fragment) {
    return isSingle(fragment) ? tag : several().tagOf(fragment);
  }

  /** Returns the buffer that holds a fragment. */
  public MemorySegment buffer(int fragment) {
    return isSingle(fragment) ? buffer : several().bufferOf(fragment);
  }

  /** Returns where a fragment starts in {@link #buffer(int)}. */
  public long offset(int fragment) {
    return isSingle(fragment) ? offset : several().offsetOf(fragment);
  }

  /** Returns how many of a fragment's bytes are here. */
  public int length(int fragment) {
    return isSingle(fragment) ? length : several().lengthOf(fragment);
  }

  /** Returns how long a fragment was when it was sent. */
  public int wireLength(int fragment) {
    return isSingle(fragment) ? wireLength : several().wireLengthOf(fragment);
  }

  /** Copies all {@link #length()} bytes to {@code target}. */
  public void copyTo(MemorySegment target, long targetOffset) {
    if (isContiguous()) {
      MemorySegment.copy(buffer(), offset(), target, targetOffset, length);
      return;
    }
    Objects.checkFromIndexSize(targetOffset, length, target.byteSize());
    for (int i = 0; i < fragmentCount(); i++) {
      MemorySegment.copy(buffer(i), offset(i), target, targetOffset, length(i));
      targetOffset += length(i);
    }
  }

  /** Returns a copy of the bytes that outlives the handler. */
  public byte[] toByteArray() {
    var bytes = new byte[length];
    copyTo(MemorySegment.ofArray(bytes), 0);
    return bytes;
  }

  /** Prints the numbers and the length, as in {@code [41..43] 2500 bytes}. */
  @Override
  public String toString() {
    return "[" + space.format(firstSequence(), fragmentCount()) + "] " + wireLength + " bytes";
  }

  private boolean isSingle(int fragment) {
    Objects.checkIndex(fragment, count);
    return count == 1;
  }

  private Fragments several() {
    return Objects.requireNonNull(several);
  }

  private void checkContiguous() {
    if (!isContiguous()) {
      throw new IllegalStateException("a borrowed message is read by fragment, or with copyTo");
    }
  }
}
