package io.restitch.rdma.transport;

import io.restitch.rdma.value.Hex;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/**
 * A reusable view of one fixed-size header.
 *
 * <p>{@link #wrap} loads the header's few words, so the view stays valid when its buffer is reused.
 * Each header has a nested {@code Writer}, whose setters throw for a value too wide for its field.
 */
public abstract class Header {
  Header() {}

  /**
   * Reads the header at {@code offset}.
   *
   * @param length how many bytes of the packet are there
   * @return false, with the view unchanged, if those are too few
   */
  public abstract boolean wrap(MemorySegment buffer, long offset, int length);

  /** Reads a header that is known to be there, from an array: see {@code BigEndian} for why. */
  abstract void read(byte[] bytes, int at);

  /** Prints the header's name and fields, and returns {@code out}. */
  public abstract StringBuilder appendTo(StringBuilder out);

  @Override
  public final String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  static int with(int word, int shift, int mask, int value) {
    return (word & ~(mask << shift)) | (value << shift);
  }

  /** Replaces a field, or throws if the value is too wide for it. */
  static int with(int word, int shift, int mask, String name, int value) {
    return with(word, shift, mask, Arguments.within(name, value, 0, mask));
  }

  static void hex(StringBuilder out, String label, int value) {
    hex(out, label, Integer.toUnsignedLong(value));
  }

  static void hex(StringBuilder out, String label, long value) {
    Hex.append(out.append(label), value);
  }

  static void flag(StringBuilder out, String label, boolean set) {
    if (set) {
      out.append(label);
    }
  }
}
