package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;

/**
 * A reusable view of the class header of {@linkplain MgmtClass#isVendorRange2 vendor range 2}.
 *
 * <pre>
 * 36  reserved | OUI (3)
 * </pre>
 */
public final class VendorHeader extends MadView {
  /** The length of a MAD up to the end of this header. */
  public static final int LENGTH = 40;

  static final int OUI = 37;

  /** Creates a view of nothing. */
  public VendorHeader() {
    super(LENGTH);
  }

  /** Returns the IEEE identifier of the vendor that defines the class. */
  public int oui() {
    return BigEndian.u24(buffer, offset + OUI);
  }

  /** Prints the field, as in {@code oui=0x1405}. */
  @Override
  public StringBuilder appendTo(StringBuilder text) {
    return Hex.append(text.append("oui="), oui());
  }
}
