package io.restitch.rdma.ipoib;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/** A reusable writer of the {@link IpoibHeader}. */
public final class IpoibHeaderWriter {
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;

  /** Creates a writer with no place to write. */
  public IpoibHeaderWriter() {}

  /** Starts a header of zeros. */
  public IpoibHeaderWriter wrap(MemorySegment buffer, long offset) {
    BigEndian.put32(buffer, offset, 0);
    this.buffer = buffer;
    this.offset = offset;
    return this;
  }

  /** Sets the type of the packet that follows. */
  public IpoibHeaderWriter etherType(int etherType) {
    BigEndian.put16(buffer, offset, Arguments.within("etherType", etherType, 0, 0xFFFF));
    return this;
  }
}
