package io.restitch.rdma.dapl;

/** Why a message was not decoded, or a connection not made. */
public enum DaplRefusal {
  /** The bytes end before the message does. */
  TRUNCATED,
  /** The peer's version is below 6. */
  VERSION_TOO_OLD,
  /** The operation code is none of the seven. */
  UNKNOWN_OP,
  /** The private data is longer than the sender's version allows. */
  PRIVATE_DATA_TOO_LONG,
  /** The peer's MTU code is not from 1 to 5. */
  MTU_OUT_OF_RANGE,
  /** The message has no place at this step of the handshake. */
  UNEXPECTED_OP,
  /** The peer rejected the request. */
  REJECTED,
  /** The peer closed or reset the socket. */
  CLOSED,
  /** The peer's whole message did not come in time. */
  TIMED_OUT
}
