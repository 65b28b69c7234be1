package io.restitch.rdma.rpc;

import java.util.Arrays;
import org.agrona.BitUtil;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The memory that one message's bytes are in: a body, inline or in a chunk, and the data chunks
 * that go into it. For a call those are its read chunks, and for a reply its write chunks.
 */
final class ChunkLayout {
  private static final int MAX_SEGMENTS = 4096;

  final RpcHeader header;

  /** The length of each data chunk, without the padding that restoring adds. */
  final IntArrayList chunkLengths = new IntArrayList();

  /** For each read chunk, how many bytes of the body precede it. */
  final IntArrayList readPlaces = new IntArrayList();

  // The segments that have any bytes: the body's, then each data chunk's.
  private final IntArrayList handles = new IntArrayList();
  private final LongArrayList addresses = new LongArrayList();
  private final LongArrayList lengths = new LongArrayList();
  private final IntArrayList chunkStarts = new IntArrayList();
  private long[] readOrder = {};

  private final long maxBytes;
  private long bodyLength;
  private long restoredLength;
  private @Nullable RpcDropReason fault;

  ChunkLayout(RpcHeader header, long maxBytes) {
    this.header = header;
    this.maxBytes = maxBytes;
  }

  /** Lays out the message whose header this layout's view is on. */
  void wrap(PendingRpc message) {
    chunkLengths.clear();
    readPlaces.clear();
    handles.clear();
    addresses.clear();
    lengths.clear();
    chunkStarts.clear();
    fault = null;
    restoredLength = 0;
    if (message.isHeaderCut) {
      fault = RpcDropReason.SNAP_LENGTH;
      return;
    }
    bodyLength = (long) message.wireLength - header.encodedLength();
    if (message.isCall) {
      layOutCall();
    } else {
      layOutReply();
    }
    restoredLength += bodyLength;
    if (restoredLength > maxBytes || handles.size() > MAX_SEGMENTS) {
      fault = RpcDropReason.TOO_LARGE;
    }
  }

  /** Returns why the message can never be restored, or null. */
  @Nullable RpcDropReason fault() {
    return fault;
  }

  boolean isLong() {
    return header.proc() == RpcHeader.Proc.NOMSG;
  }

  long bodyLength() {
    return bodyLength;
  }

  long restoredLength() {
    return restoredLength;
  }

  int segments() {
    return handles.size();
  }

  /** Returns a data chunk's first segment, which is also where the one before it ends. */
  int firstSegment(int chunk) {
    return chunk == chunkStarts.size() ? segments() : chunkStarts.getInt(chunk);
  }

  int handle(int segment) {
    return handles.getInt(segment);
  }

  long address(int segment) {
    return addresses.getLong(segment);
  }

  long length(int segment) {
    return lengths.getLong(segment);
  }

  private void layOutReply() {
    if (isLong()) {
      bodyLength = addAll(header.replyChunk());
    }
    for (int chunk = 0; chunk < header.writeChunks(); chunk++) {
      chunkStarts.addInt(segments());
      endChunk(addAll(header.writeChunk(chunk)));
    }
  }

  private void layOutCall() {
    Segments reads = header.readList();
    sortByPosition(reads);
    long lastPlace = 0;
    for (int i = 0; i < reads.count(); ) {
      long position = positionOf(readOrder[i]);
      int first = segments();
      long length = 0;
      for (; i < reads.count() && positionOf(readOrder[i]) == position; i++) {
        length += add(reads, (int) readOrder[i]);
      }
      if (position == 0) {
        bodyLength = length;
        continue;
      }
      // RFC 8166 3.4.5: a position counts the chunks before it, with their padding.
      long place = position - restoredLength;
      if (place < lastPlace || place > bodyLength) {
        fault = RpcDropReason.MALFORMED;
      }
      lastPlace = place;
      readPlaces.addInt((int) place);
      chunkStarts.addInt(first);
      endChunk(length);
    }
  }

  /** Fills {@link #readOrder} with each entry's position in words, then its index. */
  private void sortByPosition(Segments reads) {
    if (readOrder.length < reads.count()) {
      readOrder = new long[2 * reads.count()];
    }
    for (int i = 0; i < reads.count(); i++) {
      readOrder[i] = reads.position(i) << 30 | i;
    }
    if (reads.count() > 1) {
      Arrays.sort(readOrder, 0, reads.count());
    }
  }

  private static long positionOf(long order) {
    return order >>> 32 << 2;
  }

  private void endChunk(long length) {
    chunkLengths.addInt((int) length);
    restoredLength += BitUtil.align(length, 4L);
  }

  private long addAll(Segments chunk) {
    long length = 0;
    for (int i = 0; i < chunk.count(); i++) {
      length += add(chunk, i);
    }
    return length;
  }

  private long add(Segments list, int index) {
    long length = list.length(index);
    if (length > 0 && segments() <= MAX_SEGMENTS) {
      handles.addInt(list.handle(index));
      addresses.addLong(list.offset(index));
      lengths.addLong(length);
    }
    return length;
  }
}
