package io.restitch.rdma.cm;

/** Why the tracker is done with a connection or an attempt at one. */
public enum CmEnd {
  /** A DREP came, or a DREQ that was never seen to be answered. */
  DISCONNECTED,
  /** One side sent a REJ. */
  REJECTED,
  /** A later handshake took over one of its queue pairs, or its comm id. */
  STALE,
  /** The other half of the handshake did not come in time. */
  TIMED_OUT,
  /** It was the oldest when a limit was reached. The connection itself may go on. */
  EVICTED,
  /** The packets ended. The connection itself may go on. */
  FINISHED
}
