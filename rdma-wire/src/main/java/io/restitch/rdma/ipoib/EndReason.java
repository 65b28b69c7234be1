package io.restitch.rdma.ipoib;

/** Why a {@link Coalescer} delivered a unit when it did. */
public enum EndReason {
  /** Its last segment has PSH or FIN. */
  PUSHED,
  /** Its last segment is shorter than its first. */
  SHORT_SEGMENT,
  /** The connection's next segment does not start where the unit ends. */
  OUT_OF_SEQUENCE,
  /** The connection's next segment has other headers, is longer, or cannot be merged at all. */
  MISMATCH,
  /** The connection's next segment would take it past {@link Coalescer.Builder#maxUnitBytes}. */
  FULL,
  /** It was held for {@link Coalescer.Builder#maxHoldNs}. */
  EXPIRED,
  /** It was the oldest when a connection past {@link Coalescer.Builder#maxFlows} came. */
  EVICTED,
  /** The caller asked for everything held. */
  FLUSHED,
  /**
   * The frame was passed on as it came, because its kind never merges: anything but a whole TCP
   * segment with data, or one with IPv4 options, an IP length of 0, SYN, RST or URG.
   */
  NOT_MERGEABLE,
  /** The frame was passed on as it came, because its IPv4 or TCP checksum is wrong. */
  BAD_CHECKSUM
}
