package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** A reusable writer of an {@link SaHeader}. Each setter keeps the low bits of its value. */
public final class SaHeaderWriter extends Cursor {
  /** Creates a writer aimed at nothing. */
  public SaHeaderWriter() {}

  /** Starts the header in the MAD at {@code offset}: zeros, in the RMPP header too. */
  public SaHeaderWriter wrap(MemorySegment buffer, long offset) {
    aim(buffer, offset);
    Fields.zero(buffer, offset + MadHeader.LENGTH, SaHeader.LENGTH - MadHeader.LENGTH);
    return this;
  }

  /** Sets the key that shows a trusted requester. */
  public SaHeaderWriter smKey(long smKey) {
    BigEndian.put64(buffer, offset + SaHeader.SM_KEY, smKey);
    return this;
  }

  /** Sets the distance between the records of a table, in units of eight bytes. */
  public SaHeaderWriter attributeOffset(int attributeOffset) {
    BigEndian.put16(buffer, offset + SaHeader.ATTRIBUTE_OFFSET, attributeOffset);
    return this;
  }

  /** Sets the mask of the record fields that a query matches on. */
  public SaHeaderWriter componentMask(long componentMask) {
    BigEndian.put64(buffer, offset + SaHeader.COMPONENT_MASK, componentMask);
    return this;
  }

  /** Makes the message a table, to go by RMPP, of records that are each padded to eight bytes. */
  public SaHeaderWriter table(int recordLength) {
    Fields.putBits8(buffer, offset + RmppHeader.FLAGS, RmppHeader.ACTIVE, RmppHeader.ACTIVE);
    return attributeOffset(Math.ceilDiv(recordLength, Long.BYTES));
  }
}
