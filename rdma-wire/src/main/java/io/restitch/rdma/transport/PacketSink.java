package io.restitch.rdma.transport;

import java.lang.foreign.MemorySegment;

/** Receives the bytes of each packet that a {@link PacketWriter} makes. */
@FunctionalInterface
public interface PacketSink {
  /** Receives one packet, whose bytes are valid until this method returns. */
  void accept(MemorySegment buffer, long offset, int length);

  /**
   * Returns a sink that hands packets without an Ethernet header to {@code handler}, as frames
   * numbered from 1 and a microsecond apart. Several writers may share it.
   */
  static PacketSink parsing(Fabric fabric, PacketHandler handler) {
    return new PacketSink() {
      private final Packet packet = new Packet();
      private long frame;

      @Override
      public void accept(MemorySegment buffer, long offset, int length) {
        frame++;
        var result = packet.wrap(fabric, buffer, offset, length, length, frame, frame * 1000);
        if (result != Packet.Result.OK) {
          throw new IllegalArgumentException("no " + fabric + " packet: " + result);
        }
        handler.onPacket(packet);
      }
    };
  }
}
