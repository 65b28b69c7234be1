package io.restitch.rdma.ud;

import io.restitch.rdma.link.Address;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HexFormat;
import java.util.function.UnaryOperator;

/** Whole packets as arrays, for tests. */
final class Packets {
  private static final DeviceAddress PORT = DeviceAddress.of(new Address().lid(9), 4096);

  private Packets() {}

  static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }

  static MemorySegment segment(byte[] bytes) {
    return MemorySegment.ofArray(bytes);
  }

  static byte[] bytes(MemorySegment buffer, long offset, int length) {
    return buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
  }

  static String trace(byte[] packet) {
    return new UdTrace()
        .appendTo(new StringBuilder(), segment(packet), 0, packet.length)
        .toString();
  }

  /** An active message with id 3, whose one byte is the low byte of its PSN. */
  static byte[] message(int destId, int psn, int ackPsn, int flags) {
    byte[] packet = packet(1, psn, ackPsn, writer -> writer.activeMessage(destId, 3, flags));
    packet[Neth.LENGTH] = (byte) psn;
    return packet;
  }

  static byte[] ack(int destId, int psn, int ackPsn, int flags) {
    return packet(0, psn, ackPsn, writer -> writer.ack(destId, flags));
  }

  static byte[] put(int destId, int psn, long rva, byte[] data) {
    byte[] packet = packet(PutHeader.LENGTH + data.length, psn, 0, w -> w.put(destId, 0));
    PutHeader.write(segment(packet), Neth.LENGTH, rva);
    System.arraycopy(data, 0, packet, Neth.LENGTH + PutHeader.LENGTH, data.length);
    return packet;
  }

  static byte[] creq(int epId, int connSn) {
    return creq(epId, connSn, 77);
  }

  static byte[] creq(int epId, int connSn, int pid) {
    byte[] packet =
        packet(ControlHeader.LENGTH + PORT.length(), 1, 0, w -> w.control(Neth.NULL_ID, 0));
    control(packet, pid).request(PORT, 1, epId).connSn(connSn);
    return packet;
  }

  static byte[] crep(int destId, int srcEpId, int psn) {
    byte[] packet = packet(ControlHeader.LENGTH, psn, 1, w -> w.control(destId, Neth.ACK_REQ));
    control(packet, 78).reply(srcEpId);
    return packet;
  }

  private static ControlHeaderWriter control(byte[] packet, int pid) {
    return new ControlHeaderWriter().wrap(segment(packet), Neth.LENGTH).sender("peer", pid);
  }

  private static byte[] packet(
      int bodyLength, int psn, int ackPsn, UnaryOperator<NethWriter> kind) {
    byte[] packet = new byte[Neth.LENGTH + bodyLength];
    kind.apply(new NethWriter().wrap(segment(packet), 0)).psn(psn).ackPsn(ackPsn);
    return packet;
  }
}
