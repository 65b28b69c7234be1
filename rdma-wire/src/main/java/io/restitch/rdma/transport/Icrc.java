package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import java.util.zip.CRC32;

/**
 * The invariant CRC: a CRC-32 of a packet with the fields that routers may change set to ones.
 *
 * <p>{@link Packet#icrc()} checks one and {@link PacketWriter} writes one; this class is for those
 * who build packets themselves. IPv4 options and IPv6 extension headers are covered as they are. An
 * instance belongs to one thread, and makes no garbage per packet.
 */
public final class Icrc {
  /** The encoded length in bytes. */
  public static final int LENGTH = 4;

  private static final byte ONES = (byte) 0xFF;
  private static final int PREFIX = 8;
  private static final byte[] MASKED_LRH = {ONES, ONES, ONES, ONES, ONES, ONES, ONES, ONES};

  /** The CRC-32 of any bytes that are followed by their own. */
  private static final int RESIDUE = 0x2144DF1C;

  /** Up to this length, one pass over a copy of the packet is faster than two passes. */
  private static final int SHORT_PACKET = 256;

  private final CRC32 crc = new CRC32();
  private byte[] scratch = new byte[PREFIX + SHORT_PACKET];

  private final Backing backing = new Backing();

  /** Creates a calculator. */
  public Icrc() {}

  /** Reads the ICRC stored at {@code offset}, low byte first. */
  public static int read(MemorySegment buffer, long offset) {
    return Integer.reverseBytes(BigEndian.i32(buffer, offset));
  }

  /** Stores an ICRC at {@code offset}, low byte first. */
  public static void write(MemorySegment buffer, long offset, int icrc) {
    BigEndian.put32(buffer, offset, Integer.reverseBytes(icrc));
  }

  /**
   * Computes a packet's ICRC.
   *
   * @param offset where the LRH, the GRH or the IP header starts, as the fabric has it
   * @param bthStart how many bytes after that the BTH starts
   * @param length how many bytes there are up to the ICRC, the pad included
   */
  public int compute(Fabric fabric, MemorySegment buffer, long offset, int bthStart, int length) {
    Objects.checkFromIndexSize(bthStart, Bth.LENGTH, length);
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    boolean covered = backing.covers(buffer, offset, length);
    byte[] array = covered ? backing.array : null;
    int copied = covered && length > SHORT_PACKET ? bthStart + Bth.LENGTH : length;
    if (scratch.length < PREFIX + copied) {
      scratch = new byte[Math.max(2 * scratch.length, PREFIX + copied)];
    }
    if (array != null) {
      System.arraycopy(array, backing.index(offset), scratch, PREFIX, copied);
    } else {
      MemorySegment.copy(buffer, ValueLayout.JAVA_BYTE, offset, scratch, PREFIX, copied);
    }
    int start = mask(fabric, PREFIX + bthStart);
    crc.reset();
    crc.update(scratch, start, PREFIX + copied - start);
    if (copied < length && array != null) {
      crc.update(array, backing.index(offset + copied), length - copied);
    } else if (copied < length) {
      crc.update(backing.direct(offset + copied, length - copied));
    }
    return (int) crc.getValue();
  }

  /** Tells whether the {@code length} bytes of a packet end with its ICRC. */
  boolean check(Fabric fabric, MemorySegment buffer, long offset, int bthStart, int length) {
    return compute(fabric, buffer, offset, bthStart, length) == RESIDUE;
  }

  /** Masks the copied headers, and returns where in the scratch array the CRC starts. */
  private int mask(Fabric fabric, int bth) {
    scratch[bth + 4] = ONES;
    int network = fabric == Fabric.INFINIBAND ? PREFIX + Lrh.LENGTH : PREFIX;
    if (network == bth) {
      scratch[PREFIX] |= (byte) 0xF0; // The virtual lane.
      return PREFIX;
    }
    System.arraycopy(MASKED_LRH, 0, scratch, network - PREFIX, PREFIX);
    scratch[network + 1] = ONES;
    if (scratch[network] >> 4 == 4) {
      scratch[network + 8] = ONES; // The time to live; the type of service is masked above.
      maskShort(network + 10);
    } else {
      scratch[network] |= 0x0F; // The traffic class, the flow label and the hop limit.
      maskShort(network + 2);
      scratch[network + 7] = ONES;
    }
    if (fabric == Fabric.ROCE_V2) {
      maskShort(bth - 2); // The UDP checksum.
    }
    return network - PREFIX;
  }

  private void maskShort(int index) {
    scratch[index] = ONES;
    scratch[index + 1] = ONES;
  }
}
