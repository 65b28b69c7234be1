package io.restitch.rdma.rpc;

import org.jspecify.annotations.Nullable;

/** The data of one RDMA READ or WRITE, until a chunk claims it. Its PSN is the responder's. */
final class Transfer extends HeldMessage {
  final Chain.Link<Transfer> byAge = new Chain.Link<>(this);
  final Chain.Link<Transfer> byHandle = new Chain.Link<>(this);
  final Chain.Link<Transfer> byDirection = new Chain.Link<>(this);

  long address;

  /** The direction that made the request, if that is known, and the PSN as it unwraps there. */
  @Nullable Direction responder;

  long unwrappedPsn;

  /** A message that has all its bytes, these among them, and waits for something else. */
  @Nullable PendingRpc claimant;

  long claimantArrival;

  // Within one search, the bytes that no segment has used yet.
  long search;
  long unspent;

  Transfer(Direction direction) {
    super(direction);
  }

  /** Returns where this transfer starts within a segment, or the segment's length if beyond it. */
  long startIn(long segmentAddress, long segmentLength) {
    return Math.clamp(address - segmentAddress, 0, segmentLength);
  }

  /** Returns where this transfer ends within a segment: at its start there, if they do not meet. */
  long endIn(long segmentAddress, long segmentLength) {
    long start = Math.min(address - segmentAddress, segmentLength);
    return Math.clamp(start + wireLength, 0, segmentLength);
  }
}
