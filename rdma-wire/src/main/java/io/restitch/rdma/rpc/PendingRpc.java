package io.restitch.rdma.rpc;

import org.jspecify.annotations.Nullable;

/** The SEND of a call, reply or error, until it is delivered and, for a call, answered. */
final class PendingRpc extends HeldMessage {
  final Chain.Link<PendingRpc> byAge = new Chain.Link<>(this);
  final Chain.Link<PendingRpc> byDirection = new Chain.Link<>(this);

  /** Linked while the other half of the exchange is looked for. */
  final Chain.Link<PendingRpc> byXid = new Chain.Link<>(this);

  /** Linked while it waits for a segment's bytes, or for a gap in the PSNs to close. */
  final Chain.Link<PendingRpc> waiting = new Chain.Link<>(this);

  boolean isCall;
  boolean isError;
  int xid;

  /** The unwrapped PSN of the SEND's last packet. */
  long lastPsn;

  /** Whether the snap length cut its chunk lists. */
  boolean isHeaderCut;

  /** Whether the handler has had it. A call stays after that, without its bytes. */
  boolean settled;

  // Stand for the write chunk and the reply chunk, which a reply echoes; 0 for none.
  long writeEcho;
  long replyEcho;

  // The call's fields, which a reply gets when it is paired. Ownership explains the last four.
  final CallHeader procedure = new CallHeader();
  @Nullable Direction caller;
  long callArrival;
  long callTimeNs;
  long responderPsnAtCall;
  boolean cameAfterWarmUp;
  boolean cameInOrder;
  boolean cameAlone;

  // The reply's fields, which a call gets when it is paired.
  private @Nullable Direction replier;
  long replyPsn;
  boolean isRefused;

  /** Whether a reply has come that may be this call's or another's. */
  boolean perhapsAnswered;

  /** Links a long call that lacks its bytes and the reply that waits for its procedure. */
  @Nullable PendingRpc partner;

  // The addresses that its chunks span.
  long lowAddress;
  long highAddress;

  // The segment that it waits for, how many of its bytes, and how often that count has misled.
  int wantedSegment;
  long wantedAddress;
  long wantedLength;
  long wantedBytes;
  int falseAlarms;

  /** The PSN of its first transfer, while it waits for a gap between that and the reply. */
  long firstTransferPsn;

  PendingRpc(Direction direction) {
    super(direction);
  }

  /** Starts afresh with a SEND that begins at an unwrapped PSN. */
  void begin(RpcHeader header, boolean isCall, boolean isHeaderCut, long firstPsn) {
    this.isCall = isCall;
    this.isHeaderCut = isHeaderCut;
    isError = header.proc() == RpcHeader.Proc.ERROR;
    xid = header.xid();
    lastPsn = firstPsn + psnCount - 1;
    settled = false;
    writeEcho = isHeaderCut || header.writeChunks() == 0 ? 0 : echoOf(header.writeChunk(0));
    replyEcho = isHeaderCut ? 0 : echoOf(header.replyChunk());
    procedure.known = false;
    caller = isCall ? direction : null;
    callArrival = isCall ? arrival : Long.MAX_VALUE;
    callTimeNs = timeNs;
    responderPsnAtCall = PsnHistory.NONE;
    cameAfterWarmUp = false;
    cameInOrder = false;
    cameAlone = false;
    replier = isCall ? null : direction;
    replyPsn = firstPsn;
    isRefused = false;
    perhapsAnswered = false;
    partner = null;
    lowAddress = Long.MAX_VALUE;
    highAddress = Long.MIN_VALUE;
    wantedSegment = Integer.MAX_VALUE;
    falseAlarms = 0;
  }

  /** Gives this call and its reply each other's fields. */
  void pairWith(PendingRpc reply) {
    replier = reply.direction;
    replyPsn = reply.replyPsn;
    isRefused = reply.isError;
    reply.procedure.set(procedure);
    reply.caller = direction;
    reply.callArrival = arrival;
    reply.callTimeNs = timeNs;
    reply.responderPsnAtCall = responderPsnAtCall;
    reply.cameAfterWarmUp = cameAfterWarmUp;
    reply.cameAlone = cameAlone;
    if (!settled && !procedure.known) {
      partner = reply;
      reply.partner = this;
    }
  }

  /** Returns the direction of the reply, if that has come and surely shares PSNs with the data. */
  @Nullable Direction replier() {
    return !isCall || replier == direction.peer() ? replier : null;
  }

  private static long echoOf(Segments chunk) {
    if (chunk.count() == 0) {
      return 0;
    }
    long mixed = Long.rotateLeft(chunk.offset(0), 17) * 0x9E37_79B9_7F4A_7C15L + chunk.handle(0);
    return mixed << 1 | 1;
  }
}
