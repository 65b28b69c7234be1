package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/** A reusable writer of a {@link LidRoutedSmp}. Each setter keeps the low bits of its value. */
public final class LidRoutedSmpWriter extends Cursor {
  /** Creates a writer aimed at nothing. */
  public LidRoutedSmpWriter() {}

  /** Zeroes all that follows the common header in the MAD at {@code offset}. */
  public LidRoutedSmpWriter wrap(MemorySegment buffer, long offset) {
    aim(buffer, offset);
    Fields.zero(buffer, offset + MadHeader.LENGTH, Mad.LENGTH - MadHeader.LENGTH);
    return this;
  }

  /** Sets the management key. */
  public LidRoutedSmpWriter mKey(long mKey) {
    BigEndian.put64(buffer, offset + LidRoutedSmp.M_KEY, mKey);
    return this;
  }

  /** Copies in the attribute: at most 64 bytes. */
  public LidRoutedSmpWriter data(MemorySegment source, long sourceOffset, int length) {
    Arguments.within("length", length, 0, 64);
    MemorySegment.copy(source, sourceOffset, buffer, offset + LidRoutedSmp.DATA, length);
    return this;
  }
}
