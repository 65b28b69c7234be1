package io.restitch.rdma.rpc;

import io.restitch.reassembly.OffsetAssembler;
import java.lang.foreign.MemorySegment;
import org.agrona.collections.IntArrayList;

/**
 * Joins a message's body and chunks, once a survey has found every byte.
 *
 * <p>The result is built from its start, and stops growing at the first byte that a snap length cut
 * off.
 */
final class Restorer {
  private static final MemorySegment PADDING = MemorySegment.ofArray(new byte[3]);

  private final OffsetAssembler assembler =
      new OffsetAssembler(OffsetAssembler.Overlap.FIRST_WINS, 1 << 24);
  private final Results results = new Results();
  private final Binding binding;
  private final Buffers buffers;
  private final Plan plan;
  private final Survey survey;

  private MemorySegment longBody = MemorySegment.NULL;
  private MemorySegment whole = MemorySegment.NULL;
  private MemorySegment target = MemorySegment.NULL;
  private int written;
  private boolean cut;

  /** The survey went from the last segment to the first, so its finds are taken from the end. */
  private int findsLeft;

  Restorer(Binding binding, Buffers buffers, Plan plan, Survey survey) {
    this.binding = binding;
    this.buffers = buffers;
    this.plan = plan;
    this.survey = survey;
  }

  /** Aims a view at the restored message, or returns false if its body is not that message's. */
  boolean restore(Pending message, RpcMessage view) {
    MemorySegment body = message.buffer;
    long offset = message.offset + plan.header.encodedLength();
    int length = message.length - plan.header.encodedLength();
    findsLeft = survey.pieces.size();
    if (plan.isLong()) {
      longBody = start(Math.min(plan.bodyLength(), bytesFound()));
      appendSegments(0, plan.firstSegment(0));
      body = longBody;
      offset = 0;
      length = written;
      if (!Recognizer.isBodyOf(message.xid, message.isCall, body, length)) {
        return false;
      }
    }
    view.wrapBytes(body, offset, length, (int) plan.restoredLength(), length < plan.bodyLength());
    if (plan.firstSegment(0) < plan.segments()) {
      whole = start(Math.min(plan.restoredLength(), length + bytesFound() + 3L * chunks()));
      if (message.isCall) {
        join(body, offset, length, plan.readPlaces, view);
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
  private boolean placeResults(Procedure procedure, MemorySegment body, long offset, int length) {
    if (!procedure.known || procedure.sealed) {
      return false;
    }
    if (results.wrap(body, offset, length, plan.chunkLengths)) {
      binding.walk(procedure.program, procedure.version, procedure.number, results);
    }
    return results.placedAll() || (length < plan.bodyLength() && results.ranOut());
  }

  private void join(
      MemorySegment body, long offset, int length, IntArrayList places, RpcMessage view) {
    int from = 0;
    for (int chunk = 0; chunk < places.size() && places.getInt(chunk) <= length; chunk++) {
      append(body, offset + from, places.getInt(chunk) - from);
      from = places.getInt(chunk);
      appendSegments(plan.firstSegment(chunk), plan.firstSegment(chunk + 1));
      append(PADDING, 0, -plan.chunkLengths.getInt(chunk) & 3);
    }
    append(body, offset + from, length - from);
    view.wrapBytes(whole, 0, written, (int) plan.restoredLength(), written < plan.restoredLength());
  }

  private void keepApart(MemorySegment body, long offset, int length, RpcMessage view) {
    append(body, offset, length);
    view.wrapBytes(whole, 0, length, (int) plan.restoredLength(), length < plan.bodyLength());
    for (int chunk = 0; chunk < chunks(); chunk++) {
      int start = written;
      cut = false;
      appendSegments(plan.firstSegment(chunk), plan.firstSegment(chunk + 1));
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
      while (findsLeft > 0 && survey.segments.getInt(findsLeft - 1) == segment) {
        findsLeft--;
      }
      if (!cut) {
        appendSegment(plan.address(segment), plan.length(segment), findsLeft, endFind);
      }
    }
  }

  private void appendSegment(long address, long length, int firstFind, int endFind) {
    long intact = length;
    for (int i = firstFind; i < endFind; i++) {
      Piece piece = survey.pieces.get(i);
      if (piece.length < piece.wireLength) {
        intact = Math.clamp(piece.address - address + piece.length, 0, intact);
      }
    }
    assembler.wrap(target, written, (int) intact);
    for (int i = firstFind; i < endFind; i++) {
      Piece piece = survey.pieces.get(i);
      long start = piece.startIn(address, intact);
      int count = (int) (piece.endIn(address, intact) - start);
      if (count > 0) {
        assembler.place(start, piece.buffer, piece.offset + address + start - piece.address, count);
      }
    }
    written += (int) intact;
    cut = intact < length;
  }

  /** Returns at least as many bytes as the pieces can give. */
  private long bytesFound() {
    long bytes = 0;
    for (int i = 0; i < survey.pieces.size(); i++) {
      bytes += survey.pieces.get(i).length;
    }
    return bytes;
  }

  private int chunks() {
    return plan.chunkLengths.size();
  }
}
