package io.restitch.rdma.verbs;

import io.restitch.rdma.value.Bytes;

/** The peer, or its connection manager, answered a connection request with a REJ. */
public final class RejectedException extends VerbsException {
  private static final long serialVersionUID = 1;

  /** The REJ's reason. */
  private final int reason;

  /** The REJ's private data. */
  private final byte[] privateData;

  RejectedException(String peer, int reason, Bytes privateData) {
    super(peer + " rejected the connection: " + explain(reason), LibcAbi.ECONNREFUSED);
    this.reason = reason;
    this.privateData = privateData.toArray();
  }

  /** Returns the REJ's reason: 8 if nobody listens on the port, 28 if the listener said no. */
  public int reason() {
    return reason;
  }

  /** Returns the REJ's private data, padded with zeros to the size of its field. */
  public Bytes privateData() {
    return Bytes.of(privateData);
  }

  private static String explain(int reason) {
    return reason == 8 ? "nobody listens there (reason 8)" : "reason " + reason;
  }
}
