package io.restitch.rdma.rpc;

/** Why an {@link RpcTracker} gave up a message, or stopped waiting for a call's reply. */
public enum RpcDropReason {
  /** The age limit passed. */
  AGED,
  /** It was the stalest when the tracker held too many bytes. */
  BYTE_LIMIT,
  /** The transport tracker gave up its flow, to stay within its own limit. */
  FLOW_LIMIT,
  /** Its connection was closed, and nothing more came for it. */
  DISCONNECTED,
  /** Its queue pair went on as a new connection. */
  RESTARTED,
  /** The input ended. */
  CLOSED,
  /** The responder answered with an RDMA_ERROR. */
  REFUSED,
  /** It claims more bytes than the limit on a message, or more than 4,096 segments. */
  TOO_LARGE,
  /** The snap length cut its chunk lists, so that its length and its chunks are unknown. */
  SNAP_LENGTH,
  /** A read chunk's position is outside the call, or a chunk holds some other message. */
  MALFORMED,
  /**
   * Data came for all its chunks, but may be another message's: packets are missing, and among them
   * may be its own data and another exchange that used the same memory.
   */
  UNCERTAIN
}
