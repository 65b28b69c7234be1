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

  Direction direction;
  boolean isCall;
  boolean isError;
  int xid;

  /** Whether the handler has had it. A call stays after that, without its bytes. */
  boolean settled;

  /** Stands for the write chunk and the reply chunk, which a reply echoes; 0 for none. */
  long writeEcho;

  long replyEcho;

  // The call's fields, which a reply gets when it is paired.
  final CallHeader procedure = new CallHeader();
  @Nullable Direction caller;
  long callPsn;
  long callArrival;
  long callTimeNs;

  // The reply's fields, which a call gets when it is paired.
  @Nullable Direction replier;
  long replyPsn;

  /** Whether a reply has come that may be this call's or another's. */
  boolean perhapsAnswered;

  /** Links a long call that lacks its bytes and the reply that waits for its procedure. */
  @Nullable PendingRpc partner;

  // The addresses that its chunks span, and whether another unfinished exchange uses any of them.
  long lowAddress;
  long highAddress;
  boolean sharesWithEarlier;
  boolean sharesWithLater;

  // The segment that it waits for, how many of its bytes, and how often that count has misled.
  int wantedSegment;
  long wantedAddress;
  long wantedLength;
  long wantedBytes;
  int falseAlarms;

  /** The PSN of its first transfer, while it waits for the gap between that and the reply to close. */
  long firstTransferPsn;

  PendingRpc(Direction direction) {
    this.direction = direction;
  }

  void begin(RpcHeader header, boolean isCall, long unwrappedPsn) {
    this.isCall = isCall;
    isError = header.proc() == RpcHeader.Proc.ERROR;
    xid = header.xid();
    writeEcho = header.writeChunks() == 0 ? 0 : echoOf(header.writeChunk(0));
    replyEcho = echoOf(header.replyChunk());
    settled = false;
    procedure.known = false;
    caller = isCall ? direction : null;
    callPsn = isCall ? unwrappedPsn : Long.MIN_VALUE;
    callArrival = isCall ? arrival : Long.MAX_VALUE;
    callTimeNs = timeNs;
    replier = isCall ? null : direction;
    replyPsn = unwrappedPsn;
    perhapsAnswered = false;
    partner = null;
    lowAddress = Long.MAX_VALUE;
    highAddress = Long.MIN_VALUE;
    sharesWithEarlier = false;
    sharesWithLater = false;
    wantedSegment = Integer.MAX_VALUE;
    falseAlarms = 0;
  }

  /** Returns the direction of the reply if it is known, and whose PSNs the transfers have. */
  @Nullable Direction fence() {
    return !isCall || replier == direction.peer() ? replier : null;
  }

  private static long echoOf(Segments chunk) {
    return chunk.count() == 0
        ? 0
        : (Long.rotateLeft(chunk.offset(0), 17) * 0x9E37_79B9_7F4A_7C15L + chunk.handle(0)) << 1
            | 1;
  }
}
