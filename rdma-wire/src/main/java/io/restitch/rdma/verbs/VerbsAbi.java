package io.restitch.rdma.verbs;

import io.restitch.rdma.verbs.Field.Be32;
import io.restitch.rdma.verbs.Field.Be64;
import io.restitch.rdma.verbs.Field.Bytes;
import io.restitch.rdma.verbs.Field.I32;
import io.restitch.rdma.verbs.Field.I64;
import io.restitch.rdma.verbs.Field.U16;
import io.restitch.rdma.verbs.Field.U8;

/**
 * The constants and structs of {@code infiniband/verbs.h}.
 *
 * <p>Names are the header's, so that {@code AbiInterop} can have the C compiler check every one: a
 * nested class is a struct, and a double underscore is a dot.
 */
final class VerbsAbi {
  static final int IBV_PORT_ACTIVE = 4;
  static final int IBV_LINK_LAYER_ETHERNET = 2;
  static final int IBV_ACCESS_LOCAL_WRITE = 1;
  static final int IBV_ACCESS_REMOTE_WRITE = 2;
  static final int IBV_ACCESS_REMOTE_READ = 4;
  static final int IBV_ACCESS_REMOTE_ATOMIC = 8;

  static final int IBV_QPT_RC = 2;
  static final int IBV_QPT_UC = 3;
  static final int IBV_QPT_UD = 4;
  static final int IBV_QPS_INIT = 1;
  static final int IBV_QPS_RTR = 2;
  static final int IBV_QPS_RTS = 3;
  static final int IBV_QPS_ERR = 6;

  static final int IBV_QP_STATE = 1;
  static final int IBV_QP_ACCESS_FLAGS = 1 << 3;
  static final int IBV_QP_PKEY_INDEX = 1 << 4;
  static final int IBV_QP_PORT = 1 << 5;
  static final int IBV_QP_QKEY = 1 << 6;
  static final int IBV_QP_AV = 1 << 7;
  static final int IBV_QP_PATH_MTU = 1 << 8;
  static final int IBV_QP_TIMEOUT = 1 << 9;
  static final int IBV_QP_RETRY_CNT = 1 << 10;
  static final int IBV_QP_RNR_RETRY = 1 << 11;
  static final int IBV_QP_RQ_PSN = 1 << 12;
  static final int IBV_QP_MAX_QP_RD_ATOMIC = 1 << 13;
  static final int IBV_QP_MIN_RNR_TIMER = 1 << 15;
  static final int IBV_QP_SQ_PSN = 1 << 16;
  static final int IBV_QP_MAX_DEST_RD_ATOMIC = 1 << 17;
  static final int IBV_QP_DEST_QPN = 1 << 20;

  static final int IBV_WR_RDMA_WRITE = 0;
  static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
  static final int IBV_WR_SEND = 2;
  static final int IBV_WR_SEND_WITH_IMM = 3;
  static final int IBV_WR_RDMA_READ = 4;
  static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
  static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
  static final int IBV_SEND_FENCE = 1;
  static final int IBV_SEND_SIGNALED = 2;
  static final int IBV_SEND_SOLICITED = 4;
  static final int IBV_SEND_INLINE = 8;

  static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;
  static final int IBV_WC_GRH = 1;
  static final int IBV_WC_WITH_IMM = 2;

  private VerbsAbi() {}

  static final class IbvContext {
    static final I64 DEVICE = new I64(0);
    static final I64 OPS__POLL_CQ = new I64(96);
    static final I64 OPS__REQ_NOTIFY_CQ = new I64(104);
    static final I64 OPS__POST_SEND = new I64(208);
    static final I64 OPS__POST_RECV = new I64(216);

    private IbvContext() {}
  }

  static final class IbvDeviceAttr {
    static final int SIZEOF = 232;
    static final Be64 NODE_GUID = new Be64(64);
    static final I32 MAX_QP_WR = new I32(112);
    static final I32 MAX_SGE = new I32(120);
    static final I32 MAX_CQE = new I32(132);
    static final I32 MAX_QP_RD_ATOM = new I32(144);
    static final I32 MAX_QP_INIT_RD_ATOM = new I32(156);
    static final I32 ATOMIC_CAP = new I32(164);
    static final U8 PHYS_PORT_CNT = new U8(227);

    private IbvDeviceAttr() {}
  }

  static final class IbvPortAttr {
    static final int SIZEOF = 52;
    static final I32 STATE = new I32(0);
    static final I32 ACTIVE_MTU = new I32(8);
    static final I32 GID_TBL_LEN = new I32(12);
    static final U16 LID = new U16(34);
    static final U8 LMC = new U8(38);
    static final U8 LINK_LAYER = new U8(46);

    private IbvPortAttr() {}
  }

  static final class IbvGidEntry {
    static final int SIZEOF = 32;
    static final Be64 GID__GLOBAL__SUBNET_PREFIX = new Be64(0);
    static final Be64 GID__GLOBAL__INTERFACE_ID = new Be64(8);
    static final I32 GID_TYPE = new I32(24);

    private IbvGidEntry() {}
  }

  static final class IbvMr {
    static final I32 LKEY = new I32(36);
    static final I32 RKEY = new I32(40);

    private IbvMr() {}
  }

  static final class IbvCompChannel {
    static final I32 FD = new I32(8);

    private IbvCompChannel() {}
  }

  static final class IbvWc {
    static final int SIZEOF = 48;
    static final I64 WR_ID = new I64(0);
    static final I32 STATUS = new I32(8);
    static final I32 OPCODE = new I32(12);
    static final I32 VENDOR_ERR = new I32(16);
    static final I32 BYTE_LEN = new I32(20);
    static final Be32 IMM_DATA = new Be32(24);
    static final I32 SRC_QP = new I32(32);
    static final I32 WC_FLAGS = new I32(36);
    static final U16 SLID = new U16(42);
    static final U8 DLID_PATH_BITS = new U8(45);

    private IbvWc() {}
  }

  static final class IbvAhAttr {
    static final int SIZEOF = 32;
    static final Be64 GRH__DGID__GLOBAL__SUBNET_PREFIX = new Be64(0);
    static final Be64 GRH__DGID__GLOBAL__INTERFACE_ID = new Be64(8);
    static final U8 GRH__SGID_INDEX = new U8(20);
    static final U8 GRH__HOP_LIMIT = new U8(21);
    static final U16 DLID = new U16(24);
    static final U8 SRC_PATH_BITS = new U8(27);
    static final U8 IS_GLOBAL = new U8(29);
    static final U8 PORT_NUM = new U8(30);

    private IbvAhAttr() {}
  }

  static final class IbvQpInitAttr {
    static final int SIZEOF = 64;
    static final I64 SEND_CQ = new I64(8);
    static final I64 RECV_CQ = new I64(16);
    static final I32 CAP__MAX_SEND_WR = new I32(32);
    static final I32 CAP__MAX_RECV_WR = new I32(36);
    static final I32 CAP__MAX_SEND_SGE = new I32(40);
    static final I32 CAP__MAX_RECV_SGE = new I32(44);
    static final I32 CAP__MAX_INLINE_DATA = new I32(48);
    static final I32 QP_TYPE = new I32(52);

    private IbvQpInitAttr() {}
  }

  static final class IbvQp {
    static final I32 QP_NUM = new I32(52);

    private IbvQp() {}
  }

  static final class IbvQpAttr {
    static final int SIZEOF = 144;
    static final I32 QP_STATE = new I32(0);
    static final I32 PATH_MTU = new I32(8);
    static final I32 QKEY = new I32(16);
    static final I32 RQ_PSN = new I32(20);
    static final I32 SQ_PSN = new I32(24);
    static final I32 DEST_QP_NUM = new I32(28);
    static final I32 QP_ACCESS_FLAGS = new I32(32);
    static final Bytes AH_ATTR = new Bytes(56, 32);
    static final U8 MAX_RD_ATOMIC = new U8(126);
    static final U8 MAX_DEST_RD_ATOMIC = new U8(127);
    static final U8 MIN_RNR_TIMER = new U8(128);
    static final U8 PORT_NUM = new U8(129);
    static final U8 TIMEOUT = new U8(130);
    static final U8 RETRY_CNT = new U8(131);
    static final U8 RNR_RETRY = new U8(132);

    private IbvQpAttr() {}
  }

  static final class IbvSge {
    static final int SIZEOF = 16;
    static final I64 ADDR = new I64(0);
    static final I32 LENGTH = new I32(8);
    static final I32 LKEY = new I32(12);

    private IbvSge() {}
  }

  static final class IbvRecvWr {
    static final int SIZEOF = 32;
    static final I64 WR_ID = new I64(0);
    static final I64 NEXT = new I64(8);
    static final I64 SG_LIST = new I64(16);
    static final I32 NUM_SGE = new I32(24);

    private IbvRecvWr() {}
  }

  static final class IbvSendWr {
    static final int SIZEOF = 128;
    static final I64 WR_ID = new I64(0);
    static final I64 NEXT = new I64(8);
    static final I64 SG_LIST = new I64(16);
    static final I32 NUM_SGE = new I32(24);
    static final I32 OPCODE = new I32(28);
    static final I32 SEND_FLAGS = new I32(32);
    static final Be32 IMM_DATA = new Be32(36);
    static final I64 WR__RDMA__REMOTE_ADDR = new I64(40);
    static final I32 WR__RDMA__RKEY = new I32(48);
    static final I64 WR__ATOMIC__REMOTE_ADDR = new I64(40);
    static final I64 WR__ATOMIC__COMPARE_ADD = new I64(48);
    static final I64 WR__ATOMIC__SWAP = new I64(56);
    static final I32 WR__ATOMIC__RKEY = new I32(64);
    static final I64 WR__UD__AH = new I64(40);
    static final I32 WR__UD__REMOTE_QPN = new I32(48);
    static final I32 WR__UD__REMOTE_QKEY = new I32(52);

    private IbvSendWr() {}
  }
}
