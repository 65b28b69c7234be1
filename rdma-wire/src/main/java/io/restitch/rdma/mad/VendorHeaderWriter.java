package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** A reusable writer of a {@link VendorHeader}. Each setter keeps the low bits of its value. */
public final class VendorHeaderWriter extends Cursor {
  /** Creates a writer aimed at nothing. */
  public VendorHeaderWriter() {}

  /** Starts the header in the MAD at {@code offset}: zeros, in the RMPP header too. */
  public VendorHeaderWriter wrap(MemorySegment buffer, long offset) {
    aim(buffer, offset);
    Fields.zero(buffer, offset + MadHeader.LENGTH, VendorHeader.LENGTH - MadHeader.LENGTH);
    return this;
  }

  /** Sets the IEEE identifier of the vendor that defines the class. */
  public VendorHeaderWriter oui(int oui) {
    BigEndian.put24(buffer, offset + VendorHeader.OUI, oui);
    return this;
  }
}
