package io.restitch.rdma.rpc;

import io.restitch.reassembly.OffsetAssembler;
import java.lang.foreign.MemorySegment;
import org.agrona.collections.IntArrayList;

/**
 * Joins a message's body and chunks, once a search has found every byte.
 *
 * <p>The result is built from its start, and stops growing at the first byte that a snap length cut
 * off.
 */
final class ChunkJoiner {
  private static final MemorySegment PADDING = MemorySegment.ofArray(new byte[3]);

  private final OffsetAssembler assembler =
      new OffsetAssembler(OffsetAssembler.Overlap.FIRST_WINS, 1 << 24);
  private final ResultReader results = new ResultReader();
  private final Binding binding;
  private final BufferPool buffers;
  private final ChunkLayout layout;
  private final TransferFinder finder;

  private MemorySegment longBody = MemorySegment.NULL;
  private MemorySegment whole = MemorySegment.NULL;
  private MemorySegment target = MemorySegment.NULL;
  private int written;
  private boolean cut;

  /** The search went from the last segment to the first, so its finds are taken from the end. */
  private int findsLeft;

  ChunkJoiner(Binding binding, BufferPool buffers, ChunkLayout layout, TransferFinder finder) {
    this.binding = binding;
    this.buffers = buffers;
    this.layout = layout;
    this.finder = finder;
  }

  /** Aims a view at the restored message, or returns false if its body is not that message's. */
  boolean restore(PendingRpc message, RpcMessage view) {
    MemorySegment body = message.buffer;
    long offset = message.offset + layout.header.encodedLength();
    int length = message.length - layout.header.encodedLength();
    findsLeft = finder.transfers.size();
    if (layout.isLong()) {
      longBody = start(Math.min(layout.bodyLength(), bytesFound()));
      appendSegments(0, layout.firstSegment(0));
      body = longBody;
      offset = 0;
      length = written;
      if (!Recognizer.isBodyOf(message.xid, message.isCall, body, length)) {
        return false;
      }
    }
    view.wrapBytes(
        body, offset, length, (int) layout.restoredLength(), length < layout.bodyLength());
    if (layout.firstSegment(0) < layout.segments()) {
      whole = start(Math.min(layout.restoredLength(), length + bytesFound() + 3L * chunks()));
      if (message.isCall) {
        join(body, offset, length, layout.readPlaces, view);
      } else if (placeResults(message.procedure, body, offset, length)) {
        join(body, offset, length, results.places(), view);
      } else {
        keepApart(body, offset, length, view);
      }
    }
    return true;
  }

  /** Takes back the buffers, after the handler has returned. */
  void release() {
    if (target != MemorySegment.NULL) {
      buffers.give(longBody);
      buffers.give(whole);
      longBody = MemorySegment.NULL;
      whole = MemorySegment.NULL;
      target = MemorySegment.NULL;
      assembler.wrap(target, 0, 0);
    }
  }

  /** Tells whether every chunk has a place, or lies beyond a cut in the body. */
  private boolean placeResults(CallHeader procedure, MemorySegment body, long offset, int length) {
    if (results.wrap(body, offset, length, layout.chunkLengths)) {
      if (!procedure.known || procedure.sealed) {
        return false;
      }
      binding.walk(procedure.program, procedure.version, procedure.number, results);
    }
    return results.placedAll() || (length < layout.bodyLength() && results.ranOut());
  }

  private void join(
      MemorySegment body, long offset, int length, IntArrayList places, RpcMessage view) {
    int from = 0;
    for (int chunk = 0; chunk < places.size() && places.getInt(chunk) <= length; chunk++) {
      append(body, offset + from, places.getInt(chunk) - from);
      from = places.getInt(chunk);
      appendSegments(layout.firstSegment(chunk), layout.firstSegment(chunk + 1));
      append(PADDING, 0, -layout.chunkLengths.getInt(chunk) & 3);
    }
    append(body, offset + from, length - from);
    view.wrapBytes(
        whole, 0, written, (int) layout.restoredLength(), written < layout.restoredLength());
  }

  private void keepApart(MemorySegment body, long offset, int length, RpcMessage view) {
    append(body, offset, length);
    view.wrapBytes(whole, 0, length, (int) layout.restoredLength(), length < layout.bodyLength());
    for (int chunk = 0; chunk < chunks(); chunk++) {
      int start = written;
      cut = false;
      appendSegments(layout.firstSegment(chunk), layout.firstSegment(chunk + 1));
      view.addLooseChunk(start, written - start, cut);
    }
  }

  private MemorySegment start(long capacity) {
    target = buffers.take((int) capacity);
    written = 0;
    cut = false;
    return target;
  }

  private void append(MemorySegment source, long offset, int length) {
    if (!cut) {
      MemorySegment.copy(source, offset, target, written, length);
      written += length;
    }
  }

  private void appendSegments(int first, int end) {
    for (int segment = first; segment < end; segment++) {
      int endFind = findsLeft;
      while (findsLeft > 0 && finder.segments.getInt(findsLeft - 1) == segment) {
        findsLeft--;
      }
      if (!cut) {
        appendSegment(layout.address(segment), layout.length(segment), findsLeft, endFind);
      }
    }
  }

  private void appendSegment(long address, long length, int firstFind, int endFind) {
    long intact = length;
    for (int i = firstFind; i < endFind; i++) {
      Transfer transfer = finder.transfers.get(i);
      if (transfer.length < transfer.wireLength) {
        intact = Math.clamp(transfer.address - address + transfer.length, 0, intact);
      }
    }
    assembler.wrap(target, written, (int) intact);
    for (int i = firstFind; i < endFind; i++) {
      Transfer transfer = finder.transfers.get(i);
      long start = transfer.startIn(address, intact);
      int count = (int) (transfer.endIn(address, intact) - start);
      if (count > 0) {
        assembler.place(
            start, transfer.buffer, transfer.offset + address + start - transfer.address, count);
      }
    }
    written += (int) intact;
    cut = intact < length;
  }

  /** Returns at least as many bytes as the transfers can give. */
  private long bytesFound() {
    long bytes = 0;
    for (int i = 0; i < finder.transfers.size(); i++) {
      bytes += finder.transfers.get(i).length;
    }
    return bytes;
  }

  private int chunks() {
    return layout.chunkLengths.size();
  }
}
