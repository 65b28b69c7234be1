package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** The variant CRC of native InfiniBand: a CRC-16 of everything from the LRH through the ICRC. */
public final class Vcrc {
  /** The encoded length in bytes. */
  public static final int LENGTH = 2;

  private static final int REFLECTED_POLYNOMIAL = 0xD008;
  private static final char[] TABLE = table();

  private Vcrc() {}

  /** Computes the VCRC of {@code length} bytes. */
  public static int compute(MemorySegment buffer, long offset, int length) {
    int crc = 0xFFFF;
    for (int i = 0; i < length; i++) {
      crc = (crc >>> 8) ^ TABLE[(crc ^ BigEndian.u8(buffer, offset + i)) & 0xFF];
    }
    return crc ^ 0xFFFF;
  }

  /** Reads the VCRC stored at {@code offset}, low byte first. */
  public static int read(MemorySegment buffer, long offset) {
    return Character.reverseBytes((char) BigEndian.u16(buffer, offset));
  }

  /** Stores a VCRC at {@code offset}, low byte first. */
  public static void write(MemorySegment buffer, long offset, int vcrc) {
    BigEndian.put16(buffer, offset, Character.reverseBytes((char) vcrc));
  }

  private static char[] table() {
    var table = new char[256];
    for (int value = 0; value < table.length; value++) {
      int crc = value;
      for (int bit = 0; bit < Byte.SIZE; bit++) {
        crc = (crc >>> 1) ^ ((crc & 1) * REFLECTED_POLYNOMIAL);
      }
      table[value] = (char) crc;
    }
    return table;
  }
}
