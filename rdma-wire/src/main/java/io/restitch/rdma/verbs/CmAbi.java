package io.restitch.rdma.verbs;

import io.restitch.rdma.verbs.Field.Bytes;
import io.restitch.rdma.verbs.Field.I32;
import io.restitch.rdma.verbs.Field.I64;
import io.restitch.rdma.verbs.Field.U8;

/** The constants and structs of {@code rdma/rdma_cma.h}, named as in {@link VerbsAbi}. */
final class CmAbi {
  static final int RDMA_PS_TCP = 0x106;
  static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
  static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
  static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
  static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
  static final int RDMA_CM_EVENT_REJECTED = 8;
  static final int RDMA_CM_EVENT_ESTABLISHED = 9;
  static final int RDMA_CM_EVENT_DISCONNECTED = 10;
  static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;

  private CmAbi() {}

  static final class RdmaEventChannel {
    static final I32 FD = new I32(0);

    private RdmaEventChannel() {}
  }

  static final class RdmaCmId {
    static final I64 VERBS = new I64(0);
    static final Bytes ROUTE__ADDR__SRC_STORAGE = new Bytes(32, 128);
    static final Bytes ROUTE__ADDR__DST_STORAGE = new Bytes(160, 128);
    static final U8 PORT_NUM = new U8(348);

    private RdmaCmId() {}
  }

  static final class RdmaConnParam {
    static final int SIZEOF = 24;
    static final I64 PRIVATE_DATA = new I64(0);
    static final U8 PRIVATE_DATA_LEN = new U8(8);
    static final U8 RESPONDER_RESOURCES = new U8(9);
    static final U8 INITIATOR_DEPTH = new U8(10);
    static final U8 RETRY_COUNT = new U8(12);
    static final U8 RNR_RETRY_COUNT = new U8(13);
    static final I32 QP_NUM = new I32(16);

    private RdmaConnParam() {}
  }

  static final class RdmaCmEvent {
    static final I64 ID = new I64(0);
    static final I32 EVENT = new I32(16);
    static final I32 STATUS = new I32(20);
    static final Bytes PARAM__CONN = new Bytes(24, 24);

    private RdmaCmEvent() {}
  }
}
