package io.restitch.rdma.transport;

/** Receives packets that have a BTH. */
@FunctionalInterface
public interface PacketHandler {
  /** Receives a packet, which is valid until this method returns. */
  void onPacket(Packet packet);
}
