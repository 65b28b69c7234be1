package io.restitch.rdma.rpc;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;
import org.agrona.BitUtil;
import org.agrona.collections.IntArrayList;

/**
 * An XDR reader over the results of a reply whose write chunks are still out of it, for a {@link
 * Binding}.
 *
 * <p>No step throws. Once the bytes run out, a length disagrees or every chunk has its place,
 * {@link #hasMore()} is false, words read as 0 and the other steps do nothing. A loop over a count
 * from the reply must test {@code hasMore()}, as the count may be anything.
 */
public final class ResultReader {
  private static final int ACCEPTED = 0;
  private static final int SUCCESS = 0;

  private final IntArrayList places = new IntArrayList();
  private IntArrayList chunkLengths = new IntArrayList();
  private MemorySegment buffer = MemorySegment.NULL;
  private long start;
  private long at;
  private long end;
  private int chunksWanted;
  private boolean stopped;

  ResultReader() {}

  /**
   * Aims at the results of the RPC reply in a range, and tells whether it has any.
   *
   * @param chunkLengths the returned length of each write chunk
   */
  boolean wrap(MemorySegment buffer, long offset, int length, IntArrayList chunkLengths) {
    this.buffer = buffer;
    this.chunkLengths = chunkLengths;
    start = offset;
    at = offset;
    end = offset + length;
    stopped = false;
    places.clear();
    chunksWanted = chunkLengths.size();
    while (chunksWanted > 0 && chunkLengths.getInt(chunksWanted - 1) == 0) {
      chunksWanted--;
    }
    skip(8); // the XID and the message type
    if (word() != ACCEPTED) {
      return false;
    }
    skip(4); // the verifier's flavor
    skipOpaque();
    return word() == SUCCESS && hasMore();
  }

  /** Returns, for each leading chunk that has a place, how many bytes of the reply precede it. */
  IntArrayList places() {
    return places;
  }

  boolean placedAll() {
    return places.size() == chunksWanted;
  }

  /** Tells whether the walk ended for want of bytes. */
  boolean ranOut() {
    return end - at < 4 && !stopped;
  }

  /** Tells whether bytes are left to read, and chunks to place. */
  public boolean hasMore() {
    return end - at >= 4 && places.size() < chunksWanted;
  }

  /** Reads a 32-bit word. */
  public int word() {
    if (!hasMore()) {
      return 0;
    }
    at += 4;
    return BigEndian.i32(buffer, at - 4);
  }

  /** Skips {@code bytes} and their XDR padding. */
  public void skip(long bytes) {
    at = bytes < 0 || bytes > end - at ? end : Math.min(end, at + BitUtil.align(bytes, 4L));
  }

  /** Skips a variable-length opaque or string that is never in a chunk. */
  public void skipOpaque() {
    skipArray(1);
  }

  /** Skips a counted array whose elements have a fixed length. */
  public void skipArray(int elementBytes) {
    skip(Integer.toUnsignedLong(word()) * elementBytes);
  }

  /**
   * Passes an opaque or string that may be in a write chunk, from its length word on. It takes the
   * next chunk; if that has no bytes, the result is inline.
   */
  public void eligibleOpaque() {
    if (!hasMore()) {
      return;
    }
    int chunkLength = chunkLengths.getInt(places.size());
    if (chunkLength == 0) {
      skipOpaque();
    } else if (word() != chunkLength) {
      stopped = true;
      at = end;
      return;
    }
    places.addInt((int) (at - start));
  }

  /** Ends the walk at something unknown, so that nothing after it is misread. */
  public void stop() {
    stopped |= hasMore();
    at = end;
  }
}
