package io.restitch.rdma.cm;

import io.restitch.rdma.transport.Packet;

/**
 * Hears what a {@link CmTracker} learns. The records may be kept; a packet is valid only until the
 * method returns.
 */
public interface CmListener {
  /** Receives every CM message, before what follows from it. The MAD is the packet's payload. */
  default void onMessage(Packet packet, CmMad mad, CmVerdict verdict) {}

  /** Receives a MAD of the CM class that is no message. */
  default void onMalformed(Packet packet, CmMad.Fault fault) {}

  /** Receives a connection once, when both its REQ and its REP have been seen. */
  default void onConnect(CmConnection connection) {}

  /** Receives each connection once more, when the tracker is done with it. */
  default void onDisconnect(CmConnection connection, CmEnd end) {}

  /** Receives an attempt that never became a connection. */
  default void onFailure(CmAttempt attempt, CmEnd end) {}
}
