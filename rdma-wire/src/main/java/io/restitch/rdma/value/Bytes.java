package io.restitch.rdma.value;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An immutable string of bytes, equal to any other with the same content. */
public final class Bytes {
  /** No bytes. */
  public static final Bytes EMPTY = new Bytes(new byte[0]);

  private final byte[] bytes;

  private Bytes(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Copies an array. */
  public static Bytes of(byte[] bytes) {
    return new Bytes(bytes.clone());
  }

  /** Copies a range of a buffer. */
  public static Bytes copyOf(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    byte[] bytes = new byte[length];
    MemorySegment.copy(buffer, ValueLayout.JAVA_BYTE, offset, bytes, 0, length);
    return new Bytes(bytes);
  }

  /** Returns how many bytes there are. */
  public int length() {
    return bytes.length;
  }

  /** Returns the bytes from {@code start} on. */
  public Bytes from(int start) {
    return new Bytes(Arrays.copyOfRange(bytes, start, bytes.length));
  }

  /**
   * Returns these bytes followed by zeros, {@code length} in all.
   *
   * @throws IllegalArgumentException if there are more than that already
   */
  public Bytes paddedTo(int length) {
    if (bytes.length > length) {
      throw new IllegalArgumentException(bytes.length + " bytes do not fit in " + length);
    }
    return bytes.length == length ? this : new Bytes(Arrays.copyOf(bytes, length));
  }

  /** Writes the bytes into a buffer. */
  public void copyTo(MemorySegment buffer, long offset) {
    MemorySegment.copy(bytes, 0, buffer, ValueLayout.JAVA_BYTE, offset, bytes.length);
  }

  /** Returns a copy as an array. */
  public byte[] toArray() {
    return bytes.clone();
  }

  /** Returns a copy as a segment. */
  public MemorySegment toSegment() {
    return MemorySegment.ofArray(toArray());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  /** Prints the bytes in hex. */
  @Override
  public String toString() {
    return HexFormat.of().formatHex(bytes);
  }
}
