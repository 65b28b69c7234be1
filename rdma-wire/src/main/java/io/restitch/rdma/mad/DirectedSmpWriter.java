package io.restitch.rdma.mad;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/** A reusable writer of a {@link DirectedSmp}. Each setter keeps the low bits of its value. */
public final class DirectedSmpWriter extends Cursor {
  /** Creates a writer aimed at nothing. */
  public DirectedSmpWriter() {}

  /** Zeroes all that follows the common header in the MAD at {@code offset}. Write that first. */
  public DirectedSmpWriter wrap(MemorySegment buffer, long offset) {
    aim(buffer, offset);
    Fields.zero(buffer, offset + MadHeader.LENGTH, Mad.LENGTH - MadHeader.LENGTH);
    return this;
  }

  /** Sets whether the packet is on its way back: the D bit. */
  public DirectedSmpWriter returning(boolean returning) {
    Fields.putBits16(buffer, offset + DirectedSmp.STATUS, 0x8000, returning ? 0x8000 : 0);
    return this;
  }

  /** Sets the status, without the D bit. */
  public DirectedSmpWriter status(int status) {
    Fields.putBits16(buffer, offset + DirectedSmp.STATUS, 0x7FFF, status);
    return this;
  }

  /** Sets the hop that the packet is at. */
  public DirectedSmpWriter hopPointer(int hopPointer) {
    BigEndian.put8(buffer, offset + DirectedSmp.HOP_POINTER, hopPointer);
    return this;
  }

  /** Sets the number of hops in the path. */
  public DirectedSmpWriter hopCount(int hopCount) {
    BigEndian.put8(buffer, offset + DirectedSmp.HOP_COUNT, hopCount);
    return this;
  }

  /** Sets the management key. */
  public DirectedSmpWriter mKey(long mKey) {
    BigEndian.put64(buffer, offset + DirectedSmp.M_KEY, mKey);
    return this;
  }

  /** Sets the LID where the directed part starts, or 0xFFFF. */
  public DirectedSmpWriter drSlid(int drSlid) {
    BigEndian.put16(buffer, offset + DirectedSmp.DR_SLID, drSlid);
    return this;
  }

  /** Sets the LID where the directed part ends, or 0xFFFF. */
  public DirectedSmpWriter drDlid(int drDlid) {
    BigEndian.put16(buffer, offset + DirectedSmp.DR_DLID, drDlid);
    return this;
  }

  /** Copies in the attribute: at most 64 bytes. */
  public DirectedSmpWriter data(MemorySegment source, long sourceOffset, int length) {
    Arguments.within("length", length, 0, 64);
    MemorySegment.copy(source, sourceOffset, buffer, offset + DirectedSmp.DATA, length);
    return this;
  }

  /** Sets the port that the packet leaves by at a hop on its way out. */
  public DirectedSmpWriter initialPath(int hop, int port) {
    BigEndian.put8(buffer, offset + DirectedSmp.INITIAL_PATH + DirectedSmp.checkHop(hop), port);
    return this;
  }

  /** Sets the port that the packet came in by at a hop on its way out. */
  public DirectedSmpWriter returnPath(int hop, int port) {
    BigEndian.put8(buffer, offset + DirectedSmp.RETURN_PATH + DirectedSmp.checkHop(hop), port);
    return this;
  }
}
