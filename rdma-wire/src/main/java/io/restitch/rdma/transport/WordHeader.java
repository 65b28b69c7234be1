package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** A header that is one 32-bit word. */
public abstract class WordHeader extends Header {
  /** The encoded length in bytes. */
  public static final int LENGTH = 4;

  int word;

  WordHeader() {}

  @Override
  public final boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    word = BigEndian.i32(buffer, offset);
    return true;
  }

  @Override
  final void read(byte[] bytes, int at) {
    word = BigEndian.i32(bytes, at);
  }

  /** What the writers of these headers share. */
  public abstract static class WordWriter {
    int word;

    WordWriter() {}

    /** Writes the header with its reserved bits zero, and returns the offset after it. */
    public final long writeTo(MemorySegment buffer, long offset) {
      BigEndian.put32(buffer, offset, word);
      return offset + LENGTH;
    }
  }
}
