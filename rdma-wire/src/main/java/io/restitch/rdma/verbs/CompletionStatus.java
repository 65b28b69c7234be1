package io.restitch.rdma.verbs;

/** How a work request ended, with the names and the order of {@code enum ibv_wc_status}. */
public enum CompletionStatus {
  /** The request did its work. */
  SUCCESS,
  /** A message is too long for the port, or for the receive that it arrived in. */
  LOC_LEN_ERR,
  /** The request does not suit the queue pair. */
  LOC_QP_OP_ERR,
  /** The request does not suit the end-to-end context (RD only). */
  LOC_EEC_OP_ERR,
  /** The local region does not allow the operation. */
  LOC_PROT_ERR,
  /** The queue pair failed or was flushed before the request was done. */
  WR_FLUSH_ERR,
  /** A memory window could not be bound. */
  MW_BIND_ERR,
  /** The peer answered with the wrong opcode. */
  BAD_RESP_ERR,
  /** A peer's WRITE with immediate broke a local region's rules. */
  LOC_ACCESS_ERR,
  /** The peer found the request invalid: too long for its receive, for example. */
  REM_INV_REQ_ERR,
  /** The R_Key, the range or the remote region's permissions are wrong. */
  REM_ACCESS_ERR,
  /** The peer could not carry the request out. */
  REM_OP_ERR,
  /** The peer did not answer, however often the request was sent. */
  RETRY_EXC_ERR,
  /** The peer had no receive posted, however often the request was sent. */
  RNR_RETRY_EXC_ERR,
  /** The reliable datagram domain is wrong (RD only). */
  LOC_RDD_VIOL_ERR,
  /** The peer found the request invalid (RD only). */
  REM_INV_RD_REQ_ERR,
  /** The peer gave the operation up. */
  REM_ABORT_ERR,
  /** The end-to-end context does not exist (RD only). */
  INV_EECN_ERR,
  /** The end-to-end context is in the wrong state (RD only). */
  INV_EEC_STATE_ERR,
  /** The device failed. */
  FATAL_ERR,
  /** A response did not come in time. */
  RESP_TIMEOUT_ERR,
  /** Any other failure. */
  GENERAL_ERR;

  private static final CompletionStatus[] ALL = values();

  static CompletionStatus of(int code) {
    return code >= 0 && code < ALL.length ? ALL[code] : GENERAL_ERR;
  }
}
