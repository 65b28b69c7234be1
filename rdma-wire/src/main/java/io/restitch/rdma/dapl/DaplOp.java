package io.restitch.rdma.dapl;

import org.jspecify.annotations.Nullable;

/** What a message is for. */
public enum DaplOp {
  /** Asks for a connection. */
  REQ(1),
  /** Accepts a request. */
  REP(2),
  /** Rejects a request, by the application's choice. */
  REJ_USER(3),
  /** Rejects a request, by the connection manager's choice. */
  REJ_CM(4),
  /** Ready to use: completes the handshake. */
  RTU(5),
  /** Asks to disconnect (ucm). */
  DREQ(6),
  /** Confirms a disconnect (ucm). */
  DREP(7);

  private static final DaplOp[] ALL = values();

  private final int code;

  DaplOp(int code) {
    this.code = code;
  }

  /** Returns the number on the wire. */
  public int code() {
    return code;
  }

  boolean rejects() {
    return this == REJ_USER || this == REJ_CM;
  }

  static @Nullable DaplOp of(int code) {
    return code >= 1 && code <= ALL.length ? ALL[code - 1] : null;
  }
}
