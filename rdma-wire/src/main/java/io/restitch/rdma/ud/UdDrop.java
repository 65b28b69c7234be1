package io.restitch.rdma.ud;

/** Why a {@link UdInterface} left a packet, or its ack, unused. */
public enum UdDrop {
  /** It was too short for its kind, longer than the MTU, or had bytes that its kind cannot have. */
  MALFORMED,
  /** Its control type was unknown, or did not fit its destination or connection. */
  WRONG_CONTROL,
  /** No endpoint has its destination id. */
  UNKNOWN_ENDPOINT,
  /** It came from another address than its endpoint's peer. */
  WRONG_SOURCE,
  /** Its endpoint was not connected yet. The peer sends it again. */
  NOT_CONNECTED,
  /** It had been received before, or was a repeated CREQ. */
  DUPLICATE,
  /** It was out of order, and holding is off or does not reach so far. The peer sends it again. */
  OUT_OF_ORDER,
  /** It was out of order while the memory for holding was used up. The peer sends it again. */
  HOLD_LIMIT,
  /** Its ack was older than the latest one. Data that it carried still counts. */
  STALE_ACK,
  /** Its ack was for a packet that was never sent. Data that it carried still counts. */
  UNSENT_ACK,
  /** It was a CREQ while no more connections could be taken. The peer sends it again. */
  CONNECTION_LIMIT,
  /** It was an active message whose id has no handler. It is acknowledged all the same. */
  NO_HANDLER,
  /** It was a PUT that lay in no exposed region. It is acknowledged all the same. */
  PUT_REFUSED
}
