package io.restitch.examples.rdmadump;

/** The kinds of message that {@code messages} prints. */
enum Kind {
  SEND,
  WRITE,
  READ,
  /** PSNs between two messages of which no packet came: lost messages of unknown kind. */
  GAP,
  RPC,
  RMPP,
  CM,
  MAD,
  UCX;

  @Override
  public String toString() {
    return Words.of(this);
  }
}
