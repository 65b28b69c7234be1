package io.restitch.rdma.rpc;

import org.jspecify.annotations.Nullable;

/** The data of one RDMA READ or WRITE, until a chunk claims it. Its PSN is the responder's. */
final class Piece extends Held {
  final Chain.Link<Piece> byAge = new Chain.Link<>(this);
  final Chain.Link<Piece> byHandle = new Chain.Link<>(this);
  final Chain.Link<Piece> byDirection = new Chain.Link<>(this);

  Direction direction;
  long address;

  /** How many packets it came in, kept only while its READ request is awaited. */
  int psnCount;

  /** A message that has all its bytes, these among them, and waits for something else. */
  @Nullable Pending claimant;

  long claimantArrival;

  // Within one survey, the bytes that no segment has used yet.
  long survey;
  long unspent;

  Piece(Direction direction) {
    this.direction = direction;
  }

  /** Returns where this piece starts within a segment, or the segment's length if beyond it. */
  long startIn(long segmentAddress, long segmentLength) {
    return Math.clamp(address - segmentAddress, 0, segmentLength);
  }

  /** Returns where this piece ends within a segment: at its start there, if they do not meet. */
  long endIn(long segmentAddress, long segmentLength) {
    long start = Math.min(address - segmentAddress, segmentLength);
    return Math.clamp(start + wireLength, 0, segmentLength);
  }
}
