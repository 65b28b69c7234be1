package io.restitch.rdma.ud;

import io.restitch.rdma.value.Hex;
import java.lang.foreign.MemorySegment;

/** A reusable view of what follows the neth in a PUT: a 64-bit remote address, then the data. */
public final class PutHeader {
  /** The encoded length, without the data. */
  public static final int LENGTH = 8;

  private long rva;
  private int dataLength;

  /** Creates a view of nothing. */
  public PutHeader() {}

  /** Reads the {@code length} bytes after a neth. Returns false if they are too few. */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    rva = buffer.get(LittleEndian.LONG, offset);
    dataLength = length - LENGTH;
    return true;
  }

  /** Writes a header, whose only field is {@code rva}. */
  public static void write(MemorySegment buffer, long offset, long rva) {
    buffer.set(LittleEndian.LONG, offset, rva);
  }

  /** Returns the address that the data is for. */
  public long rva() {
    return rva;
  }

  /** Returns how many bytes of data follow the header. */
  public int dataLength() {
    return dataLength;
  }

  /** Tells whether this is a keepalive: no data, for address 0. */
  public boolean isKeepalive() {
    return rva == 0 && dataLength == 0;
  }

  /** Prints the fields, as in {@code PUT: 0x7f00 len 16}. */
  public StringBuilder appendTo(StringBuilder out) {
    return Hex.append(out.append("PUT: "), rva).append(" len ").append(dataLength);
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }
}
