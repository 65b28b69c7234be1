package io.restitch.rdma.capture;

import io.restitch.rdma.bytes.BigEndian;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The unread bytes of a stream, in one reused array that is small enough to stay in the processor's
 * cache. It grows only for a longer record, and only as that record's bytes arrive.
 */
final class Window implements Closeable {
  private static final int USUAL_BYTES = 128 * 1024;

  private final InputStream source;
  private byte[] bytes = new byte[USUAL_BYTES];
  private MemorySegment segment = MemorySegment.ofArray(bytes);
  private boolean bigEndian = true;
  private int start;
  private int end;
  private long bytesRead;

  Window(InputStream source) {
    this.source = source;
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

  /** Returns the array that holds the unread bytes until the next {@link #require}. */
  byte[] array() {
    return bytes;
  }

  /** Returns {@link #array()} as a segment. */
  MemorySegment segment() {
    return segment;
  }

  /** Returns where in {@link #array()} the unread bytes start. */
  int start() {
    return start;
  }

  /** Sets the byte order of the field readers, which count from the first unread byte. */
  void order(ByteOrder order) {
    bigEndian = order.equals(ByteOrder.BIG_ENDIAN);
  }

  int u8(int at) {
    return bytes[start + at] & 0xFF;
  }

  int u16(int at) {
    int field = BigEndian.u16(bytes, start + at);
    return bigEndian ? field : Character.reverseBytes((char) field);
  }

  int i32(int at) {
    byte[] b = bytes;
    int i = start + at;
    return bigEndian
        ? BigEndian.i32(b, i)
        : b[i + 3] << 24 | (b[i + 2] & 0xFF) << 16 | (b[i + 1] & 0xFF) << 8 | (b[i] & 0xFF);
  }

  long u32(int at) {
    return i32(at) & 0xFFFF_FFFFL;
  }

  long i64(int at) {
    long field = BigEndian.i64(bytes, start + at);
    return bigEndian ? field : Long.reverseBytes(field);
  }

  /** Moves at most {@code length} unread bytes out, and returns how many, or -1 at the end. */
  int drain(byte[] into, int offset, int length) throws IOException {
    if (!require(1)) {
      return -1;
    }
    int count = Math.min(length, available());
    System.arraycopy(bytes, start, into, offset, count);
    start += count;
    return count;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }

  private boolean refill(int length) throws IOException {
    System.arraycopy(bytes, start, bytes, 0, end - start);
    end -= start;
    start = 0;
    while (end < length) {
      if (end == bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.min(2 * end, Format.MAX_RECORD_BYTES));
        segment = MemorySegment.ofArray(bytes);
      }
      int count = source.read(bytes, end, Math.min(bytes.length - end, USUAL_BYTES));
      if (count < 0) {
        return false;
      }
      end += count;
      bytesRead += count;
    }
    return true;
  }
}
