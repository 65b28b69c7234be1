package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Hex;

/**
 * A reusable view of the header that every MAD starts with.
 *
 * <pre>
 *  0  BaseVersion | MgmtClass | ClassVersion | R, Method
 *  4  Status                  | ClassSpecific
 *  8  TransactionID (8)
 * 16  AttributeID             | reserved
 * 20  AttributeModifier
 * </pre>
 */
public final class MadHeader extends MadView {
  /** The encoded length. */
  public static final int LENGTH = 24;

  static final int MGMT_CLASS = 1;
  static final int CLASS_VERSION = 2;
  static final int METHOD = 3;
  static final int STATUS = 4;
  static final int CLASS_SPECIFIC = 6;
  static final int TID = 8;
  static final int ATTRIBUTE_ID = 16;
  static final int ATTRIBUTE_MODIFIER = 20;

  /** Creates a view of nothing. */
  public MadHeader() {
    super(LENGTH);
  }

  /** Returns the version of this layout, which is {@link Mad#BASE_VERSION} on InfiniBand. */
  public int baseVersion() {
    return BigEndian.u8(buffer, offset);
  }

  /** Returns the class: see {@link MgmtClass}. */
  public int mgmtClass() {
    return BigEndian.u8(buffer, offset + MGMT_CLASS);
  }

  /** Returns the version of the class. */
  public int classVersion() {
    return BigEndian.u8(buffer, offset + CLASS_VERSION);
  }

  /** Returns the method with its R bit: see {@link MadMethod}. */
  public int method() {
    return BigEndian.u8(buffer, offset + METHOD);
  }

  /** Returns the status. In a directed SMP the top bit is the direction. */
  public int status() {
    return BigEndian.u16(buffer, offset + STATUS);
  }

  /** Returns the 16 bits whose meaning is up to the class. */
  public int classSpecific() {
    return BigEndian.u16(buffer, offset + CLASS_SPECIFIC);
  }

  /** Returns the transaction id, which a response repeats. */
  public long tid() {
    return BigEndian.i64(buffer, offset + TID);
  }

  /** Returns the attribute that the MAD is about. */
  public int attributeId() {
    return BigEndian.u16(buffer, offset + ATTRIBUTE_ID);
  }

  /** Returns the attribute modifier, as its bit pattern. */
  public int attributeModifier() {
    return BigEndian.i32(buffer, offset + ATTRIBUTE_MODIFIER);
  }

  /** Tells a response: R is set, or it is a TrapRepress, or a baseboard MAD with modifier bit 0. */
  public boolean isResponse() {
    int method = method();
    return (method & MadMethod.RESPONSE) != 0
        || method == MadMethod.TRAP_REPRESS
        || (mgmtClass() == MgmtClass.BASEBOARD && (attributeModifier() & 1) != 0);
  }

  /** Prints the fields, as in {@code SA GetTable PathRecord tid=0x2a}, leaving out zeros. */
  @Override
  public StringBuilder appendTo(StringBuilder text) {
    int mgmtClass = mgmtClass();
    MadNames.appendClass(text, mgmtClass).append(' ');
    MadNames.appendMethod(text, mgmtClass, method()).append(' ');
    MadNames.appendAttribute(text, mgmtClass, attributeId());
    Hex.append(text.append(" tid="), tid());
    if (attributeModifier() != 0) {
      Hex.append(text.append(" modifier="), Integer.toUnsignedLong(attributeModifier()));
    }
    int status = mgmtClass == MgmtClass.SMP_DIRECTED ? status() & 0x7FFF : status();
    return status == 0 ? text : Hex.append(text.append(" status="), status, 4);
  }
}
