package io.restitch.rdma.mad;

import io.restitch.rdma.link.Address;
import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Outcome;
import io.restitch.sequencing.Deadlines;
import java.lang.foreign.MemorySegment;

/** The receiving side of RMPP: what to keep and when to acknowledge, by the rules of Linux. */
final class RmppReceiver implements RmppAssembler.Owner<Address> {
  static final int MAX_WINDOW = (1 << 16) - 1;

  /** The agent's part. */
  interface Handler {
    /** Tells whether a transfer that starts with this header has a taker. */
    boolean admit(Address from, MadHeader header);

    void deliver(Address from, MadMessage message);

    void giveUp(Address from, IncompleteTransfer incomplete);
  }

  private final Handler handler;
  private final Replies replies;
  private final AgentCounters counters;
  private final int window;
  private final RmppAssembler<Address> assembler;
  private final SessionKey key = new SessionKey();

  RmppReceiver(MadAgentBuilder settings, Handler handler, Replies replies, AgentCounters counters) {
    this.handler = handler;
    this.replies = replies;
    this.counters = counters;
    window = settings.window;
    assembler =
        new RmppAssembler<>(this, settings.limits, settings.transferTimeoutNs, Deadlines.NEVER);
  }

  RmppAssembler<Address> assembler() {
    return assembler;
  }

  /** Takes a DATA segment that has no fault. */
  void onData(Address from, MadHeader header, RmppHeader rmpp, MemorySegment buffer, long offset) {
    long segment = rmpp.segmentNumber();
    Transfer<Address> transfer = assembler.find(keyOf(from, header, header.method()));
    if (transfer == null) {
      long memo = assembler.memo(key);
      if (memo != RmppAssembler.NO_MEMO) {
        answerRepeat(from, buffer, offset, segment, segments(memo), windowLast(memo));
        return;
      }
      if (segment != 1 || !handler.admit(from, header)) {
        counters.unmatched++;
        return;
      }
      transfer =
          assembler.open(key, MgmtClass.dataOffset(header.mgmtClass()), buffer, offset, Mad.LENGTH);
      transfer.peer.set(from);
    } else if (segment <= transfer.acked || segment > transfer.windowLast) {
      transfer.acked =
          segment <= transfer.acked ? assembler.gaplessPrefix(transfer) : transfer.acked;
      answerRepeat(from, buffer, offset, segment, transfer.acked, transfer.windowLast);
      return;
    }
    Outcome outcome = assembler.offer(transfer, rmpp, buffer, offset, Mad.LENGTH);
    if (outcome == Outcome.DUPLICATE || outcome == Outcome.CONFLICT) {
      counters.repeats++;
    } else if (transfer.open
        && transfer.highest == transfer.windowLast
        && assembler.gaplessPrefix(transfer) == transfer.windowLast) {
      transfer.acked = transfer.windowLast;
      transfer.windowLast += window;
      replies.ack(from, buffer, offset, transfer.acked, transfer.windowLast);
    }
  }

  /** Notes the window of a turnaround ACK on its finished request, or returns false. */
  boolean onTurnaround(Address from, MadHeader header, long replyWindow) {
    long memo = assembler.memo(keyOf(from, header, header.method()));
    if (memo == RmppAssembler.NO_MEMO) {
      return false;
    }
    int first = Math.clamp(replyWindow, 1, MAX_WINDOW);
    if (first != replyWindow(memo)) {
      assembler.remember(key, memo(segments(memo), windowLast(memo), first));
    }
    return true;
  }

  /** Returns the window that a response starts with: 1, unless its requester gave another. */
  int replyWindow(Address to, MadHeader response) {
    // Set is answered like Get and GetTraceTable like GetTable, each the method before it.
    int plain = response.method() & ~MadMethod.RESPONSE;
    for (int method = plain; method <= plain + 1; method++) {
      if (MadMethod.responseTo(method) == response.method()) {
        long memo = assembler.memo(keyOf(to, response, method));
        if (memo != RmppAssembler.NO_MEMO) {
          return replyWindow(memo);
        }
      }
    }
    return 1;
  }

  @Override
  public Address newPeer() {
    return new Address();
  }

  @Override
  public void onWhole(Transfer<Address> transfer, MadMessage message) {
    assembler.remember(transfer.key, memo(message.segmentCount(), transfer.windowLast, 1));
    replies.ack(transfer.peer, transfer.headers, 0, message.segmentCount(), transfer.windowLast);
    handler.deliver(transfer.peer, message);
  }

  @Override
  public void onGivenUp(Transfer<Address> transfer, IncompleteTransfer incomplete) {
    counters.incomplete++;
    if (incomplete.reason() != DropReason.CLOSED) { // the link may be closed by now
      int status =
          incomplete.reason() == DropReason.AGED
              ? RmppStatus.TOTAL_TIME_TOO_LONG
              : RmppStatus.RESOURCES_EXHAUSTED;
      replies.refuse(transfer.peer, transfer.headers, 0, status);
    }
    handler.giveUp(transfer.peer, incomplete);
  }

  @Override
  public void onForgottenEarly() {
    counters.forgottenEarly++;
  }

  private void answerRepeat(
      Address from, MemorySegment buffer, long offset, long segment, int acked, int windowLast) {
    if (segment > windowLast) {
      counters.unmatched++;
    } else {
      counters.repeats++;
      replies.ack(from, buffer, offset, acked, windowLast);
    }
  }

  private SessionKey keyOf(Address peer, MadHeader header, int method) {
    return key.transfer(header, method, peer.gidHigh(), peer.gidLow(), peer.lid(), peer.qp());
  }

  // A finished transfer's memo: its last ACK, and the first window of the response to it.
  private static long memo(int segments, int windowLast, int replyWindow) {
    return (long) segments << 32 | (long) (windowLast - segments) << 16 | replyWindow;
  }

  private static int segments(long memo) {
    return (int) (memo >>> 32);
  }

  private static int windowLast(long memo) {
    return segments(memo) + ((int) memo >>> 16);
  }

  private static int replyWindow(long memo) {
    return (int) memo & MAX_WINDOW;
  }
}
