package io.restitch.rdma.capture;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The unread bytes of a source, in one reused buffer that is small enough to stay in the
 * processor's cache. It grows only for a longer record, and only as that record's bytes arrive.
 */
final class Window implements Closeable {
  private static final int LEAST_BYTES = 4096;
  private static final int USUAL_BYTES = 256 * 1024;

  private final Source source;
  private ByteBuffer bytes;
  private ByteBuffer bigEndian;
  private MemorySegment segment;
  private int start;
  private int end;
  private long bytesRead;

  Window(Source source) throws IOException {
    this.source = source;
    // Native memory waits for the collector, so many small files must not take much each.
    this.bytes = source.allocate(Math.clamp(source.expectedBytes(), LEAST_BYTES, USUAL_BYTES));
    this.bigEndian = bytes.duplicate();
    this.segment = MemorySegment.ofBuffer(bytes);
  }

  /** Makes {@code length} bytes available, or returns false if the source ends before. */
  boolean require(int length) throws IOException {
    return end - start >= length || refill(length);
  }

  void advance(int length) {
    start += length;
  }

  int available() {
    return end - start;
  }

  /** Returns the place in the source of the first unread byte. */
  long position() {
    return bytesRead - available();
  }

  /** Returns the memory that holds the unread bytes until the next {@link #require}. */
  MemorySegment segment() {
    return segment;
  }

  /** Returns the same memory as {@link #segment()}, in network byte order. */
  ByteBuffer bigEndian() {
    return bigEndian;
  }

  /** Returns where in {@link #segment()} the unread bytes start. */
  int start() {
    return start;
  }

  /** Sets the byte order of the field readers, which count from the first unread byte. */
  void order(ByteOrder order) {
    bytes.order(order);
  }

  int u8(int at) {
    return bytes.get(start + at) & 0xFF;
  }

  int u16(int at) {
    return bytes.getShort(start + at) & 0xFFFF;
  }

  int i32(int at) {
    return bytes.getInt(start + at);
  }

  long u32(int at) {
    return Integer.toUnsignedLong(i32(at));
  }

  long i64(int at) {
    return bytes.getLong(start + at);
  }

  /** Moves at most {@code length} unread bytes out, and returns how many, or -1 at the end. */
  int drain(byte[] into, int offset, int length) throws IOException {
    if (!require(1)) {
      return -1;
    }
    int count = Math.min(length, available());
    bytes.get(start, into, offset, count);
    start += count;
    return count;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }

  private boolean refill(int length) throws IOException {
    if (start > 0) {
      bytes.limit(end).position(start).compact();
      end -= start;
      start = 0;
    }
    while (end < length) {
      if (end == bytes.capacity()) {
        grow();
      }
      int count = source.read(bytes.position(end));
      if (count < 0) {
        return false;
      }
      end += count;
      bytesRead += count;
    }
    return true;
  }

  private void grow() {
    ByteBuffer larger =
        source.allocate(Math.min(2 * end, Format.MAX_RECORD_BYTES)).order(bytes.order());
    bigEndian = larger.duplicate();
    segment = MemorySegment.ofBuffer(larger);
    bytes = larger.put(0, bytes, 0, end);
  }
}
