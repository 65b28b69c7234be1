package io.restitch.rdma.mad;

/** Why a message that a {@link MadAgent} had accepted came to nothing. */
public enum SendFailure {
  /** The retries ran out with no ACK, or no response. */
  TIMED_OUT,
  /** The peer sent a STOP, for lack of room. */
  STOPPED,
  /** The peer sent an ABORT. */
  ABORTED,
  /** The peer broke a rule of RMPP, and was sent an ABORT. */
  PROTOCOL_ERROR,
  /** The response began to arrive, and was given up. */
  RESPONSE_INCOMPLETE,
  /** It was the oldest response with no ACK when the agent needed room for a new message. */
  EVICTED,
  /** The agent was closed. */
  CLOSED
}
