package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** A reusable writer of a {@link MadHeader}. Each setter keeps the low bits of its value. */
public final class MadHeaderWriter extends Cursor {
  /** Creates a writer aimed at nothing. */
  public MadHeaderWriter() {}

  /** Starts a header at {@code offset}: base version 1, and zero in its other 23 bytes. */
  public MadHeaderWriter wrap(MemorySegment buffer, long offset) {
    return wrap(buffer, offset, 0, 0, 0, 0, 0);
  }

  /** Starts a header with the fields that every MAD needs, which is faster than setting each. */
  public MadHeaderWriter wrap(
      MemorySegment buffer,
      long offset,
      int mgmtClass,
      int classVersion,
      int method,
      long tid,
      int attributeId) {
    aim(buffer, offset);
    int kind = (mgmtClass & 0xFF) << 16 | (classVersion & 0xFF) << 8 | (method & 0xFF);
    BigEndian.put64(buffer, offset + MadHeader.ATTRIBUTE_ID, (long) attributeId << 48);
    BigEndian.put64(buffer, offset + MadHeader.TID, tid);
    BigEndian.put64(buffer, offset, (long) (Mad.BASE_VERSION << 24 | kind) << 32);
    return this;
  }

  /** Sets the class: see {@link MgmtClass}. */
  public MadHeaderWriter mgmtClass(int mgmtClass) {
    BigEndian.put8(buffer, offset + MadHeader.MGMT_CLASS, mgmtClass);
    return this;
  }

  /** Sets the version of the class. */
  public MadHeaderWriter classVersion(int classVersion) {
    BigEndian.put8(buffer, offset + MadHeader.CLASS_VERSION, classVersion);
    return this;
  }

  /** Sets the method with its R bit: see {@link MadMethod}. */
  public MadHeaderWriter method(int method) {
    BigEndian.put8(buffer, offset + MadHeader.METHOD, method);
    return this;
  }

  /** Sets the status. */
  public MadHeaderWriter status(int status) {
    BigEndian.put16(buffer, offset + MadHeader.STATUS, status);
    return this;
  }

  /** Sets the 16 bits whose meaning is up to the class. */
  public MadHeaderWriter classSpecific(int classSpecific) {
    BigEndian.put16(buffer, offset + MadHeader.CLASS_SPECIFIC, classSpecific);
    return this;
  }

  /** Sets the transaction id. */
  public MadHeaderWriter tid(long tid) {
    BigEndian.put64(buffer, offset + MadHeader.TID, tid);
    return this;
  }

  /** Sets the attribute. */
  public MadHeaderWriter attributeId(int attributeId) {
    BigEndian.put16(buffer, offset + MadHeader.ATTRIBUTE_ID, attributeId);
    return this;
  }

  /** Sets the attribute modifier. */
  public MadHeaderWriter attributeModifier(int attributeModifier) {
    BigEndian.put32(buffer, offset + MadHeader.ATTRIBUTE_MODIFIER, attributeModifier);
    return this;
  }
}
