package io.restitch.rdma.dapl;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Gid;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;

/**
 * The queue pair that will carry a connection's data.
 *
 * @param lid the port's LID, which is 0 on RoCE
 * @param gid the port's GID
 * @param qp the queue pair number
 * @param qpType the host's verbs value: on Linux 2 is RC, 3 UC and 4 UD
 */
public record DaplAddress(int lid, Gid gid, int qp, int qpType) {
  static final int LENGTH = 28;

  private static final int LINUX_RC = 2;
  private static final int QP_MASK = 0xFFFFFF;

  /** Checks that each field fits its place. */
  public DaplAddress {
    Arguments.within("lid", lid, 0, 0xFFFF);
    Arguments.within("qp", qp, 0, QP_MASK);
    Arguments.within("qpType", qpType, 0, 0xFF);
  }

  /** Returns the address of a reliable connected queue pair on Linux. */
  public static DaplAddress rc(int lid, Gid gid, int qp) {
    return new DaplAddress(lid, gid, qp, LINUX_RC);
  }

  static DaplAddress read(MemorySegment buffer, long offset) {
    long word = BigEndian.i64(buffer, offset);
    int qpType = BigEndian.u8(buffer, offset + 27);
    Gid gid = Gid.read(buffer, offset + 8);
    return new DaplAddress((int) (word >>> 32) & 0xFFFF, gid, (int) word & QP_MASK, qpType);
  }

  /** Writes all 28 bytes, with zero as the family, the port and the service level. */
  void write(MemorySegment buffer, long offset) {
    BigEndian.put64(buffer, offset, (long) lid << 32 | qp);
    gid.write(buffer, offset + 8);
    BigEndian.put32(buffer, offset + 24, qpType);
  }
}
