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

  // A message of one fragment is never stored, and has no partial.
  private @Nullable Partial partial;
  private @Nullable MemorySegment buffer;
  private long offset;
  private int length;
  private int wireLength;
  private long first;
  private long tag;

  Message(SerialSpace space, boolean borrowing) {
    this.space = space;
    this.borrowing = borrowing;
  }

  void wrap(long first, MemorySegment buffer, long offset, int length, int wireLength, long tag) {
    this.first = first;
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    this.wireLength = wireLength;
    this.tag = tag;
  }

  void wrap(Partial whole) {
    partial = whole;
    first = whole.from;
    length = whole.bytes();
    wireLength = (int) whole.wireBytes;
  }

  void clear() {
    partial = null;
    buffer = null;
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
    return !borrowing || partial == null;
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
    return partial == null ? 1 : partial.count();
  }

  /** Returns the tag that a fragment was offered with. */
  public long tag(int fragment) {
    int entry = entry(fragment);
    return partial == null ? tag : partial.tag(entry);
  }

  /** Returns the buffer that holds a fragment. */
  public MemorySegment buffer(int fragment) {
    int entry = entry(fragment);
    return partial != null
        ? partial.buffer(entry)
        : Objects.requireNonNull(buffer, "the handler has returned");
  }

  /** Returns where a fragment starts in {@link #buffer(int)}. */
  public long offset(int fragment) {
    int entry = entry(fragment);
    return partial == null ? offset : partial.offset(entry);
  }

  /** Returns how many of a fragment's bytes are here. */
  public int length(int fragment) {
    int entry = entry(fragment);
    return partial == null ? length : partial.length(entry);
  }

  /** Returns how long a fragment was when it was sent. */
  public int wireLength(int fragment) {
    int entry = entry(fragment);
    return partial == null ? wireLength : partial.wireLength(entry);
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

  private int entry(int fragment) {
    Objects.checkIndex(fragment, fragmentCount());
    return partial == null ? Partial.ABSENT : partial.find(first + fragment);
  }

  private void checkContiguous() {
    if (!isContiguous()) {
      throw new IllegalStateException("a borrowed message is read by fragment, or with copyTo");
    }
  }
}
