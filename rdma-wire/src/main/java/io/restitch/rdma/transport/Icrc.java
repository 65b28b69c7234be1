package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32;

/**
 * The invariant CRC: a CRC-32 of a packet with the fields that routers may change set to ones.
 *
 * <p>{@link Packet#icrc()} checks one and {@link PacketWriter} writes one; this class is for those
 * who build packets themselves. IPv4 options and IPv6 extension headers are covered as they are. An
 * instance belongs to one thread, and allocates nothing while packets come from one or two buffers.
 */
public final class Icrc {
  /** The encoded length in bytes. */
  public static final int LENGTH = 4;

  private static final byte ONES = (byte) 0xFF;
  private static final int PREFIX = 8;

  /** Up to this length, one pass over a copy of the packet is faster than two passes. */
  private static final int SHORT_PACKET = 256;

  private final CRC32 crc = new CRC32();
  private byte[] scratch = new byte[PREFIX + SHORT_PACKET];

  // CRC32 reads a ByteBuffer, and making one allocates, so those of the latest two segments stay.
  private Window window = new Window();
  private Window otherWindow = new Window();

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
    int copied =
        length > SHORT_PACKET && aim(buffer, offset, length) ? bthStart + Bth.LENGTH : length;
    if (scratch.length < PREFIX + copied) {
      scratch = new byte[Math.max(2 * scratch.length, PREFIX + copied)];
    }
    MemorySegment.copy(buffer, ValueLayout.JAVA_BYTE, offset, scratch, PREFIX, copied);
    int start = mask(fabric, PREFIX + bthStart);
    crc.reset();
    crc.update(scratch, start, PREFIX + copied - start);
    if (copied < length) {
      int inWindow = (int) (offset - window.start);
      crc.update(window.bytes.limit(inWindow + length).position(inWindow + copied));
    }
    return (int) crc.getValue();
  }

  /** Masks the copied headers, and returns where in the scratch array the CRC starts. */
  private int mask(Fabric fabric, int bth) {
    scratch[bth + 4] = ONES;
    int network = fabric == Fabric.INFINIBAND ? PREFIX + Lrh.LENGTH : PREFIX;
    if (network == bth) {
      scratch[PREFIX] |= (byte) 0xF0; // The virtual lane.
      return PREFIX;
    }
    Arrays.fill(scratch, network - PREFIX, network, ONES);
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

  /** Makes the window cover a range, or returns false if the range has to be copied instead. */
  private boolean aim(MemorySegment buffer, long offset, int length) {
    if (buffer != window.source) {
      Window latest = window;
      window = otherWindow;
      otherWindow = latest;
    }
    if (buffer != window.source) {
      // A window is worth making only for a buffer that comes again.
      window.source = buffer;
      window.start = Long.MAX_VALUE;
      return false;
    }
    return window.covers(offset, length) || window.open(offset);
  }

  /** As much of a segment as a ByteBuffer can hold. */
  private static final class Window {
    private static final long MOST_BYTES = Integer.MAX_VALUE - 16;

    MemorySegment source = MemorySegment.NULL;
    ByteBuffer bytes = ByteBuffer.allocate(0);
    long start;

    boolean covers(long offset, int length) {
      return offset >= start && offset - start <= bytes.capacity() - length;
    }

    /** Fails for a read-only or non-byte array, which CRC32 could not read without garbage. */
    boolean open(long offset) {
      if (!source.isNative() && !(source.heapBase().orElse(null) instanceof byte[])) {
        return false;
      }
      start = source.byteSize() <= MOST_BYTES ? 0 : offset;
      bytes = source.asSlice(start, Math.min(MOST_BYTES, source.byteSize() - start)).asByteBuffer();
      return true;
    }
  }
}
