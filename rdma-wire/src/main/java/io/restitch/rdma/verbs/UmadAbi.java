package io.restitch.rdma.verbs;

import io.restitch.rdma.verbs.Field.Be16;
import io.restitch.rdma.verbs.Field.Be32;
import io.restitch.rdma.verbs.Field.Be64;
import io.restitch.rdma.verbs.Field.Bytes;
import io.restitch.rdma.verbs.Field.I32;
import io.restitch.rdma.verbs.Field.U8;

/** The constants and structs of {@code infiniband/umad.h}, named as in {@link VerbsAbi}. */
final class UmadAbi {
  static final int UMAD_USER_RMPP = 1;

  private UmadAbi() {}

  static final class IbUserMad {
    static final int SIZEOF = 64;
    static final I32 STATUS = new I32(4);
    static final Be32 ADDR__QPN = new Be32(20);
    static final Be32 ADDR__QKEY = new Be32(24);
    static final Be16 ADDR__LID = new Be16(28);
    static final U8 ADDR__PATH_BITS = new U8(31);
    static final U8 ADDR__GRH_PRESENT = new U8(32);
    static final U8 ADDR__GID_INDEX = new U8(33);
    static final U8 ADDR__HOP_LIMIT = new U8(34);
    static final Be64 ADDR__IB_GID__GLOBAL__SUBNET_PREFIX = new Be64(36);
    static final Be64 ADDR__IB_GID__GLOBAL__INTERFACE_ID = new Be64(44);

    private IbUserMad() {}
  }

  static final class UmadRegAttr {
    static final int SIZEOF = 32;
    static final U8 MGMT_CLASS = new U8(0);
    static final U8 MGMT_CLASS_VERSION = new U8(1);
    static final I32 FLAGS = new I32(4);
    static final Bytes METHOD_MASK = new Bytes(8, 16);
    static final I32 OUI = new I32(24);

    private UmadRegAttr() {}
  }
}
