package io.restitch.rdma.rpc;

import static io.restitch.rdma.bytes.BigEndian.words;
import static io.restitch.rdma.rpc.Segments.READ_ENTRY_BYTES;
import static io.restitch.rdma.rpc.Segments.SEGMENT_BYTES;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/**
 * Writes an {@link RpcHeader}, its lists in the order that they have on the wire.
 *
 * <p>A list that is left out is empty. A step out of order throws, as does running past the end of
 * the buffer. Nothing is allocated. An instance belongs to one thread.
 *
 * {@snippet :
 * int length = writer.wrap(buffer, 0).msg(xid, 32)
 *     .readSegment(128, rkey, 4096, address)
 *     .writeChunk().segment(rkey, 8192, resultAddress)
 *     .end();
 * }
 */
public final class RpcHeaderWriter {
  private static final long MAX_WORD = 0xFFFF_FFFFL;

  // The parts of a header, in order.
  private static final int READ_LIST = 0;
  private static final int WRITE_LIST = 1;
  private static final int REPLY_CHUNK = 2;
  private static final int NOT_BEGUN = 3;

  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private long at;
  private int part = NOT_BEGUN;
  private long chunkAt;

  /** Creates a writer with no buffer. */
  public RpcHeaderWriter() {}

  /** Aims the writer at where the header starts. */
  public RpcHeaderWriter wrap(MemorySegment buffer, long offset) {
    if (this.buffer != buffer) { // saves the collector's write barrier
      this.buffer = buffer;
    }
    this.offset = offset;
    part = NOT_BEGUN;
    return this;
  }

  /** Begins an RDMA_MSG, after which the caller puts the RPC message. */
  public RpcHeaderWriter msg(int xid, int credits) {
    return begin(xid, RpcHeader.VERSION, credits, 0, READ_LIST);
  }

  /** Begins an RDMA_NOMSG, whose RPC message is in a position-zero read chunk or a reply chunk. */
  public RpcHeaderWriter nomsg(int xid, int credits) {
    return begin(xid, RpcHeader.VERSION, credits, 1, READ_LIST);
  }

  /** Adds a read segment. The position is a multiple of 4, counted in the restored message. */
  public RpcHeaderWriter readSegment(long position, int handle, long length, long address) {
    check(part == READ_LIST, "read segments come first, after msg or nomsg");
    if ((position & ~(MAX_WORD - 3)) != 0) {
      throw new IllegalArgumentException("position must be a 32-bit multiple of 4: " + position);
    }
    BigEndian.put64(buffer, at, words(1, (int) position));
    putSegment(at + 8, handle, length, address);
    at += READ_ENTRY_BYTES;
    return this;
  }

  /** Begins a write chunk, to which {@link #segment} adds. */
  public RpcHeaderWriter writeChunk() {
    return beginChunk(WRITE_LIST);
  }

  /** Begins the reply chunk, to which {@link #segment} adds. */
  public RpcHeaderWriter replyChunk() {
    return beginChunk(REPLY_CHUNK);
  }

  /** Adds a segment to the chunk that was begun last. */
  public RpcHeaderWriter segment(int handle, long length, long address) {
    check(part == WRITE_LIST || part == REPLY_CHUNK, "a segment needs a writeChunk or replyChunk");
    long to = at;
    at = to + SEGMENT_BYTES;
    putSegment(to, handle, length, address);
    return this;
  }

  /**
   * Adds the segments that a call offered, as a reply returns them: filled in order with {@code
   * bytes} in all. For a write chunk that is the result's length without its XDR padding.
   */
  public RpcHeaderWriter returned(Segments offered, long bytes) {
    long left = Arguments.within("bytes", bytes, 0, offered.totalLength());
    for (int i = 0; i < offered.count(); i++) {
      long used = Math.min(left, offered.length(i));
      segment(offered.handle(i), used, offered.offset(i));
      left -= used;
    }
    return this;
  }

  /** Closes the lists, and returns the header's length. */
  public int end() {
    check(part != NOT_BEGUN, "a header begins with msg or nomsg");
    return (int) (closeBefore(NOT_BEGUN) - offset);
  }

  /** Writes a whole RDMA_ERROR with ERR_CHUNK, and returns its length. */
  public int chunkError(int xid, int credits) {
    begin(xid, RpcHeader.VERSION, credits, 4, NOT_BEGUN);
    BigEndian.put32(buffer, at, RpcHeader.ERR_CHUNK);
    return RpcHeader.FIXED_LENGTH + 4;
  }

  /**
   * Writes a whole RDMA_ERROR with ERR_VERS, and returns its length.
   *
   * @param version the version of the call that is refused
   */
  public int versionError(int xid, int version, int credits, int lowest, int highest) {
    begin(xid, version, credits, 4, NOT_BEGUN);
    BigEndian.put32(buffer, at, RpcHeader.ERR_VERS);
    BigEndian.put64(buffer, at + 4, words(lowest, highest));
    return RpcHeader.FIXED_LENGTH + 12;
  }

  private RpcHeaderWriter begin(int xid, int version, int credits, int proc, int nextPart) {
    MemorySegment out = buffer;
    long start = offset;
    BigEndian.put64(out, start, words(xid, version));
    BigEndian.put64(out, start + 8, words(credits, proc));
    at = start + RpcHeader.FIXED_LENGTH;
    part = nextPart;
    return this;
  }

  private RpcHeaderWriter beginChunk(int list) {
    check(part < REPLY_CHUNK, "chunks follow msg or nomsg, and the reply chunk is the last");
    chunkAt = closeBefore(list);
    at = chunkAt + 8;
    return this;
  }

  /**
   * Gives any open chunk its count, ends each list before {@code next} with a zero, and returns
   * where that leaves off. A reply chunk that is present needs no zero.
   */
  private long closeBefore(int next) {
    MemorySegment out = buffer;
    long end = at;
    int open = part;
    part = next;
    if (open != READ_LIST) {
      BigEndian.put64(out, chunkAt, words(1, (int) (end - chunkAt - 8) / SEGMENT_BYTES));
    }
    int zeros = open == REPLY_CHUNK ? 0 : next - open;
    if ((zeros & 1) != 0) {
      BigEndian.put32(out, end, 0);
    }
    if (zeros >= 2) {
      BigEndian.put64(out, end + 4L * zeros - 8, 0);
    }
    return end + 4L * zeros;
  }

  private void putSegment(long to, int handle, long length, long address) {
    MemorySegment out = buffer;
    BigEndian.put64(out, to, words(handle, (int) Arguments.within("length", length, 0, MAX_WORD)));
    BigEndian.put64(out, to + 8, address);
  }

  private static void check(boolean inOrder, String rule) {
    if (!inOrder) {
      throw new IllegalStateException(rule);
    }
  }
}
