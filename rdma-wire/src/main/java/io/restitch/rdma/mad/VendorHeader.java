package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/**
 * A reusable view of the class header of {@linkplain MgmtClass#isVendorRange2 vendor range 2}.
 *
 * <pre>
 * 36  reserved | OUI (3)
 * </pre>
 */
public final class VendorHeader {
  /** The length of a MAD up to the end of this header. */
  public static final int LENGTH = 40;

  static final int OUI = 37;

  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;

  /** Creates a view of nothing. */
  public VendorHeader() {}

  /** Aims at the MAD that starts at {@code offset}, or returns false if it is too short. */
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    if (length < LENGTH) {
      return false;
    }
    this.buffer = buffer;
    this.offset = offset;
    return true;
  }

  /** Returns the IEEE identifier of the vendor that defines the class. */
  public int oui() {
    return BigEndian.u24(buffer, offset + OUI);
  }

  /** Prints the field, as in {@code oui=0x1405}. */
  public StringBuilder appendTo(StringBuilder text) {
    return Fields.appendHex(text.append("oui="), oui());
  }

  @Override
  public String toString() {
    return buffer.byteSize() == 0 ? "unwrapped" : appendTo(new StringBuilder()).toString();
  }
}
