package io.restitch.rdma.mad;

/** What a {@link MadAgent} did with a message that it was asked to send. */
public enum SendResult {
  /** It is on its way, and the caller has its buffer back. */
  ACCEPTED,
  /** It would be a second RMPP session with the same TID, class and requester. Nothing was sent. */
  DUPLICATE,
  /** The link or the agent has no room now. Nothing was sent. */
  BACK_PRESSURED
}
