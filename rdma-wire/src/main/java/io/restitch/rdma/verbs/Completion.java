package io.restitch.rdma.verbs;

import io.restitch.rdma.verbs.VerbsAbi.IbvWc;

/**
 * The outcome of one work request. One instance is reused: it is valid until its handler returns.
 *
 * <p>After a failure only the id, the queue pair, the operation, the status and the vendor's code
 * mean anything, and the queue pair flushes the rest of its work.
 */
public final class Completion {
  /** Receives completions. It may post, and it may close things. */
  @FunctionalInterface
  public interface Handler {
    /** Receives one completion. The request's memory is the caller's again. */
    void onCompletion(Completion completion);
  }

  /** What a work request did. */
  public enum Operation {
    /** A SEND. */
    SEND,
    /** A WRITE. */
    WRITE,
    /** A READ. */
    READ,
    /** An atomic compare and swap. */
    COMPARE_AND_SWAP,
    /** An atomic fetch and add. */
    FETCH_AND_ADD,
    /** A receive, filled by a peer's SEND. */
    RECEIVE,
    /** A receive used up by a peer's WRITE with immediate. Its own memory is untouched. */
    RECEIVE_WRITE
  }

  private long id;
  private int qp;
  private Operation operation = Operation.SEND;
  private int status;
  private int vendorError;
  private int length;
  private int flags;
  private int immediate;
  private int sourceQp;
  private int sourceLid;
  private int pathBits;

  Completion() {}

  /** Copies a {@code struct ibv_wc}, so that a completion kept too long points at nothing. */
  void read(long wc, long id, int qp, Operation posted) {
    this.id = id;
    this.qp = qp;
    status = IbvWc.STATUS.get(wc);
    boolean written = status == 0 && IbvWc.OPCODE.get(wc) == VerbsAbi.IBV_WC_RECV_RDMA_WITH_IMM;
    operation = written ? Operation.RECEIVE_WRITE : posted;
    vendorError = IbvWc.VENDOR_ERR.get(wc);
    length = IbvWc.BYTE_LEN.get(wc);
    flags = status == 0 ? IbvWc.WC_FLAGS.get(wc) : 0;
    immediate = IbvWc.IMM_DATA.get(wc);
    sourceQp = IbvWc.SRC_QP.get(wc);
    sourceLid = IbvWc.SLID.get(wc);
    pathBits = IbvWc.DLID_PATH_BITS.get(wc);
  }

  /** Returns the id that the request was posted with. */
  public long id() {
    return id;
  }

  /** Returns the number of the queue pair that it was posted to. */
  public int qp() {
    return qp;
  }

  /** Returns what the request did, or was to do. */
  public Operation operation() {
    return operation;
  }

  /** Tells whether the request succeeded. */
  public boolean succeeded() {
    return status == 0;
  }

  /** Returns how the request ended. */
  public CompletionStatus status() {
    return CompletionStatus.of(status);
  }

  /** Returns the device's own code for a failure. */
  public int vendorError() {
    return vendorError;
  }

  /** Returns the bytes received or read. On UD this includes 40 bytes of room for the GRH. */
  public int length() {
    return length;
  }

  /** Tells whether the peer sent an immediate. */
  public boolean hasImmediate() {
    return (flags & VerbsAbi.IBV_WC_WITH_IMM) != 0;
  }

  /** Returns the peer's immediate, read as big-endian. */
  public int immediate() {
    return immediate;
  }

  /** Tells whether the first 40 bytes of a UD receive hold the packet's GRH or IP header. */
  public boolean hasGrh() {
    return (flags & VerbsAbi.IBV_WC_GRH) != 0;
  }

  /** Returns the queue pair that sent a datagram. */
  public int sourceQp() {
    return sourceQp;
  }

  /** Returns the LID that sent a datagram, on InfiniBand. */
  public int sourceLid() {
    return sourceLid;
  }

  /** Returns the low bits of the LID that a datagram was sent to, on InfiniBand. */
  public int pathBits() {
    return pathBits;
  }

  /** Returns this completion, or throws {@link VerbsException} if the request failed. */
  public Completion orThrow() {
    if (status != 0) {
      throw new VerbsException(toString(), 0);
    }
    return this;
  }

  @Override
  public String toString() {
    String detail = status == 0 ? length + " bytes" : "vendor error " + vendorError;
    return "%s %d on queue pair %d: %s, %s".formatted(operation, id, qp, status(), detail);
  }
}
