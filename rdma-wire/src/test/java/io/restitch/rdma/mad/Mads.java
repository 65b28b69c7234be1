package io.restitch.rdma.mad;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Builds MADs for tests from literal offsets, without the writers under test. */
final class Mads {
  static final int VENDOR = 0x34;
  static final int ACTIVE = 1;
  static final int FIRST = 2;
  static final int LAST = 4;

  private Mads() {}

  static MemorySegment of(byte[] bytes) {
    return MemorySegment.ofArray(bytes);
  }

  static MadHeader header(byte[] mad) {
    var header = new MadHeader();
    header.wrap(of(mad), 0, mad.length);
    return header;
  }

  static byte[] single(int mgmtClass, int method, long tid) {
    return ByteBuffer.allocate(256)
        .put(new byte[] {1, (byte) mgmtClass, 1, (byte) method})
        .putLong(8, tid)
        .array();
  }

  /** Returns a message for RMPP, whose data depends on the TID. */
  static byte[] transfer(int mgmtClass, int method, long tid, int dataLength) {
    int start = MgmtClass.dataOffset(mgmtClass);
    byte[] data = new byte[dataLength];
    new Random(tid).nextBytes(data);
    return ByteBuffer.allocate(start + dataLength)
        .put(single(mgmtClass, method, tid), 0, 24)
        .put(26, (byte) ACTIVE)
        .put(start, data)
        .array();
  }

  static byte[] data(byte[] message) {
    return Arrays.copyOfRange(message, MgmtClass.dataOffset(message[1] & 0xFF), message.length);
  }

  /** Returns a copy of a MAD with another RMPP header. */
  static byte[] rmpp(byte[] mad, int type, int flags, int status, long data1, long data2) {
    return ByteBuffer.wrap(Arrays.copyOf(mad, 256))
        .put(24, new byte[] {1, (byte) type, (byte) flags, (byte) status})
        .putInt(28, (int) data1)
        .putInt(32, (int) data2)
        .array();
  }

  /** Returns an ACK, STOP or ABORT that answers a message. */
  static byte[] reply(byte[] message, int type, int status, long segment, long window) {
    byte[] reply = rmpp(Arrays.copyOf(message, 36), type, ACTIVE, status, segment, window);
    reply[3] ^= (byte) 0x80;
    return reply;
  }

  static byte[] ack(byte[] message, long segment, long window) {
    return reply(message, 2, 0, segment, window);
  }

  /** Cuts a message into segments by the specification's formulas. Segment n is at index n - 1. */
  static List<byte[]> segments(byte[] message) {
    int start = MgmtClass.dataOffset(message[1] & 0xFF);
    int size = 256 - start;
    byte[] data = data(message);
    int count = Math.max(1, (data.length + size - 1) / size);
    int pad = count * size - data.length;
    var segments = new ArrayList<byte[]>();
    for (int n = 1; n <= count; n++) {
      int flags = ACTIVE | (n == 1 ? FIRST : 0) | (n == count ? LAST : 0);
      int length = n == count ? 220 - pad : n == 1 ? 220 * count - pad : 0;
      byte[] segment = rmpp(Arrays.copyOf(message, start), 1, flags, 0, n, length);
      System.arraycopy(data, (n - 1) * size, segment, start, n == count ? size - pad : size);
      segments.add(segment);
    }
    return segments;
  }

  /** Describes a MAD briefly, as in {@code DATA 2}, {@code ACK 1/65} or {@code ABORT 118}. */
  static String brief(byte[] mad) {
    var bytes = ByteBuffer.wrap(mad);
    return switch ((mad[26] & ACTIVE) == 0 ? 0 : mad[25]) {
      case 1 -> "DATA " + bytes.getInt(28);
      case 2 -> "ACK " + bytes.getInt(28) + "/" + bytes.getInt(32);
      case 3 -> "STOP " + mad[27];
      case 4 -> "ABORT " + mad[27];
      default -> "MAD";
    };
  }
}
