package io.restitch.rdma.mad;

import io.restitch.reassembly.DropReason;
import java.lang.foreign.MemorySegment;

/**
 * An incoming RMPP transfer that is under way. The object and its flow in the reassembly table are
 * used again by later transfers, whose numbers carry on from this one's.
 *
 * @param <P> what the owner knows of the sender
 */
final class Transfer<P> {
  static final int MAX_HEADER_BYTES = 64;

  final int flow;
  final P peer;
  final SessionKey key = new SessionKey();
  final MemorySegment headers = MemorySegment.ofArray(new byte[MAX_HEADER_BYTES]);

  boolean open;
  int dataOffset;

  /** The table's number for segment 0. */
  int base;

  int highest;
  int announcedSegments;

  /** Whether the flow holds nothing more, as after a delivery with no stray segment. */
  boolean drained;

  /** What to report if the flow is reset while the transfer is open. */
  DropReason resetReason = DropReason.RESET;

  // A receiver's state.
  int acked;
  int windowLast;

  // A tracker's state.
  int abortStatus;

  Transfer(int flow, P peer) {
    this.flow = flow;
    this.peer = peer;
  }

  void start(SessionKey key, int dataOffset, MemorySegment buffer, long offset, int length) {
    this.key.set(key);
    this.dataOffset = dataOffset;
    MemorySegment.copy(buffer, offset, headers, 0, Math.min(length, dataOffset));
    open = true;
    base += highest;
    highest = 0;
    announcedSegments = 0;
    drained = false;
    acked = 0;
    windowLast = 1;
    abortStatus = 0;
  }
}
