package io.restitch.rdma.rpc;

import org.jspecify.annotations.Nullable;

/** The data of one RDMA READ or WRITE, until a chunk claims it. Its PSN is the responder's. */
final class Transfer extends HeldMessage {
  final Chain.Link<Transfer> byAge = new Chain.Link<>(this);
  final Chain.Link<Transfer> byHandle = new Chain.Link<>(this);
  final Chain.Link<Transfer> byDirection = new Chain.Link<>(this);

  Direction direction;
  long address;

  /** How many packets it came in, kept only while its READ request is awaited. */
  int psnCount;

  /** A message that has all its bytes, these among them, and waits for something else. */
  @Nullable PendingRpc claimant;

  long claimantArrival;

  // Within one finder, the bytes that no segment has used yet.
  long finder;
  long unspent;

  Transfer(Direction direction) {
    this.direction = direction;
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
