package io.restitch.rdma.mad;

import java.lang.foreign.MemorySegment;

/**
 * A reusable view of one header or record. It reads the buffer at each call, and copies nothing.
 *
 * <p>The view of a header is aimed at the start of its MAD, and that of a record at the record.
 */
public abstract class MadView extends Cursor {
  private final int leastLength;

  MadView(int leastLength) {
    this.leastLength = leastLength;
  }

  /**
   * Aims at the MAD or record that starts at {@code offset}.
   *
   * @param length how many of its bytes are there
   * @return false, with the view unchanged, if those are too few
   */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < leastLength) {
      return false;
    }
    aim(buffer, offset);
    return true;
  }

  /** Prints the fields, and returns {@code text}. */
  public abstract StringBuilder appendTo(StringBuilder text);

  @Override
  public final String toString() {
    return buffer.byteSize() == 0 ? "unwrapped" : appendTo(new StringBuilder()).toString();
  }
}
