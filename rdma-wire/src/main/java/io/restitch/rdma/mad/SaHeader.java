package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A reusable view of a subnet administration message, single or reassembled: its class header, and
 * where its records lie.
 *
 * <pre>
 * 36  SM_Key (8)
 * 44  AttributeOffset | reserved
 * 48  ComponentMask (8)
 * 56  records
 * </pre>
 */
public final class SaHeader extends MadView {
  /** The length of a MAD up to the end of this header. */
  public static final int LENGTH = 56;

  /** The version of the SA class. */
  public static final int CLASS_VERSION = 2;

  static final int SM_KEY = 36;
  static final int ATTRIBUTE_OFFSET = 44;
  static final int COMPONENT_MASK = 48;

  private int dataLength;

  /** Creates a view of nothing. */
  public SaHeader() {
    super(LENGTH);
  }

  /**
   * Aims at the whole message that starts at {@code offset}, or returns false if it is too short.
   */
  @Override
  public boolean wrap(MemorySegment buffer, long offset, int length) {
    boolean fits = super.wrap(buffer, offset, length);
    dataLength = fits ? length - LENGTH : dataLength;
    return fits;
  }

  /** Returns the key that shows a trusted requester. */
  public long smKey() {
    return BigEndian.i64(buffer, offset + SM_KEY);
  }

  /** Returns the distance between the records of a table, in units of eight bytes. */
  public int attributeOffset() {
    return BigEndian.u16(buffer, offset + ATTRIBUTE_OFFSET);
  }

  /** Returns the mask of the record fields that a query matches on. */
  public long componentMask() {
    return BigEndian.i64(buffer, offset + COMPONENT_MASK);
  }

  /**
   * Returns how many whole records there are. A MAD outside RMPP has one, whatever its
   * AttributeOffset says, and a message with an error status has none.
   */
  public int recordCount() {
    int recordLength = recordLength();
    if (recordLength == 0 || BigEndian.u16(buffer, offset + MadHeader.STATUS) != 0) {
      return 0;
    }
    return Math.min(dataLength / recordLength, isTable() ? Integer.MAX_VALUE : 1);
  }

  /**
   * Returns the bytes that each record takes: in a table with its padding, and outside RMPP the
   * attribute's own length, or all of the data for an attribute not known here.
   */
  public int recordLength() {
    if (isTable()) {
      return attributeOffset() * Long.BYTES;
    }
    return switch (BigEndian.u16(buffer, offset + MadHeader.ATTRIBUTE_ID)) {
      case PathRecord.ATTRIBUTE_ID -> PathRecord.LENGTH;
      case NodeRecord.ATTRIBUTE_ID -> NodeRecord.LENGTH;
      default -> dataLength;
    };
  }

  /** Returns where a record starts in the buffer. */
  public long recordOffset(int index) {
    return offset + LENGTH + (long) Objects.checkIndex(index, recordCount()) * recordLength();
  }

  /** Prints the fields but the key, as in {@code attributeOffset=8 componentMask=0xc}. */
  @Override
  public StringBuilder appendTo(StringBuilder text) {
    text.append("attributeOffset=").append(attributeOffset());
    return Hex.append(text.append(" componentMask="), componentMask());
  }

  private boolean isTable() {
    return RmppHeader.isActive(buffer, offset);
  }
}
