package io.restitch.rdma.transport;

/** What a {@link TransportTracker} made of one packet. */
public enum Arrival {
  /** Its PSN is the highest so far, or it has no place in a sequence, like an ACK or a datagram. */
  NEW,
  /** It was not seen before, but a higher PSN was: it was overtaken, or lost and sent again. */
  REORDERED,
  /** Its PSN was seen before. */
  RETRANSMITTED,
  /** Its ICRC is wrong, so it was left out. */
  BAD_ICRC
}
