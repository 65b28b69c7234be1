package io.restitch.rdma.transport;

/** The operations that move a message's bytes. */
public enum MessageKind {
  /** A SEND, into a buffer that the receiver chose. */
  SEND,
  /** An RDMA WRITE, to memory that the sender names. */
  WRITE,
  /** An RDMA READ, whose bytes come in the responses. */
  READ
}
