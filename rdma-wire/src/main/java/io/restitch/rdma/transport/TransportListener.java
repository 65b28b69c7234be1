package io.restitch.rdma.transport;

/**
 * Hears what a {@link TransportTracker} finds. Every method does nothing by default.
 *
 * <p>Packets and messages are views that are valid until the method returns; a {@link Flow} may be
 * kept. Only {@link #onDatagram} and {@link #onPacket} may call the tracker's {@code connect} and
 * {@code disconnect}, and no method may feed or finish it.
 */
public interface TransportListener {
  /** Receives a whole SEND, WRITE or READ once. Datagrams to QPs above 1 count as SENDs. */
  default void onMessage(TransportMessage message) {}

  /** Hears of a message that was given up, or of a gap between messages. */
  default void onIncomplete(IncompleteMessage message) {}

  /** Receives every UD packet whose ICRC is not wrong, those to QPs 0 and 1 included. */
  default void onDatagram(Flow flow, Packet packet) {}

  /** Receives the first request for a READ unless its RETH was cut, and none of its retries. */
  default void onReadRequest(Flow flow, Packet packet) {}

  /** Receives every packet, after whatever it completed. */
  default void onPacket(Flow flow, Packet packet, Arrival arrival) {}

  /** Hears that a flow goes on as a new connection, before any message of that connection. */
  default void onRestart(Flow flow) {}

  /** Hears that a flow's connection was closed. Packets still on their way may follow. */
  default void onDisconnect(Flow flow) {}

  /**
   * Hears once of each flow that had a packet, when its counters are final.
   *
   * @param evicted true at the limit on flows, and false when the tracker finishes
   */
  default void onFlowEnd(Flow flow, boolean evicted) {}

  /** Hears that the tracker has finished, after everything else. */
  default void onFinish() {}
}
