package io.restitch.rdma.mad;

import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Message;
import io.restitch.reassembly.Missing;
import io.restitch.reassembly.Outcome;
import io.restitch.reassembly.Position;
import io.restitch.reassembly.ReassemblyTable;
import io.restitch.sequencing.Deadlines;
import io.restitch.sequencing.DuplicateSessionDetector;
import io.restitch.sequencing.DuplicateSessionDetector.Result;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the segments of RMPP transfers, for a receiver and for a tracker alike.
 *
 * <p>A {@link DuplicateSessionDetector} maps each key to its open transfer, or to the memo that the
 * owner left when it ended, and a {@link ReassemblyTable} holds the bytes. The first segment goes
 * in with its headers and the others without, so the table's message is the finished one.
 *
 * @param <P> what the owner knows of a transfer's sender
 */
final class RmppAssembler<P> {
  /** More segments than the longest message allowed has. */
  static final int MAX_SEGMENTS = 1 << 23;

  /** The memo of a key that is not remembered. */
  static final long NO_MEMO = Long.MIN_VALUE;

  private static final long LINGER_NS = TimeUnit.SECONDS.toNanos(10);

  /** Hears exactly once of each transfer's end. It may leave a memo, and do nothing else here. */
  interface Owner<P> {
    P newPeer();

    void onWhole(Transfer<P> transfer, MadMessage message);

    void onGivenUp(Transfer<P> transfer, IncompleteTransfer incomplete);

    /** Hears that a memo made room for a newer session before its time. */
    void onForgottenEarly();
  }

  private final Owner<P> owner;
  private final DuplicateSessionDetector sessions; // a value is a memo, or an open transfer's ~flow
  private final ReassemblyTable table;
  private final List<Transfer<P>> transfers = new ArrayList<>();
  private final ArrayDeque<Transfer<P>> spares = new ArrayDeque<>();
  private final MadMessage message = new MadMessage();
  private final IncompleteTransfer incomplete = new IncompleteTransfer();

  // What a callback of the detector or the table learns is acted on once that call has returned.
  private final ArrayDeque<Transfer<P>> overdue = new ArrayDeque<>();
  private final ArrayDeque<Transfer<P>> ended = new ArrayDeque<>();

  private @Nullable Transfer<P> recent;
  private long nowNs = Long.MIN_VALUE;
  private boolean closed;

  /** Gives a transfer {@code totalNs} in all, and {@code idleNs} after each new segment. */
  RmppAssembler(Owner<P> owner, TransferLimits limits, long totalNs, long idleNs) {
    this.owner = owner;
    var callbacks = new Callbacks();
    sessions =
        DuplicateSessionDetector.builder()
            .maxSessions(limits.maxSessions())
            .timeoutNs(totalNs)
            .lingerNs(LINGER_NS)
            .onExpiry(callbacks)
            .build();
    table =
        ReassemblyTable.builder(SerialSpace.BITS_32)
            .repeatWindow(2 * MAX_SEGMENTS)
            .maxFlows(limits.maxTransfers())
            .maxBytes(limits.maxBytes())
            .maxFragments(limits.maxFragments())
            .maxMessageBytes(limits.maxMessageBytes())
            .maxAgeNs(idleNs)
            .onMessage(callbacks)
            .onDrop(callbacks)
            .build();
  }

  /** Sets the time for the calls that follow, and gives up what has run out of it. */
  void advance(long timeNs) {
    if (timeNs <= nowNs && overdue.isEmpty()) {
      return;
    }
    nowNs = Math.clamp(timeNs, nowNs, Deadlines.NEVER - 1);
    sessions.expire(nowNs);
    for (Transfer<P> transfer; (transfer = overdue.poll()) != null; ) {
      giveUp(transfer, DropReason.AGED);
    }
    try {
      table.expire(nowNs);
    } finally {
      recycle();
    }
  }

  /** Returns the open transfer with this key. */
  @Nullable Transfer<P> find(SessionKey key) {
    if (recent != null && recent.open && recent.key.matches(key)) {
      return recent;
    }
    long value = key.valueIn(sessions, 0);
    recent = value < 0 ? transfers.get((int) ~value) : null;
    return recent;
  }

  /** Returns the memo of a key whose transfer has ended, or {@link #NO_MEMO}. */
  long memo(SessionKey key) {
    long value = key.valueIn(sessions, NO_MEMO);
    return value < 0 ? NO_MEMO : value;
  }

  /** Keeps a memo, which is not negative, for ten seconds under a key that is not open. */
  void remember(SessionKey key, long memo) {
    register(key, memo);
    key.finishIn(sessions, nowNs);
  }

  /** Opens a transfer for a key that is not open. Its first arrival must be offered next. */
  Transfer<P> open(SessionKey key, int dataOffset, MemorySegment buffer, long offset, int length) {
    Transfer<P> transfer = spares.pollLast();
    if (transfer == null) {
      transfer = new Transfer<>(transfers.size(), owner.newPeer());
      transfers.add(transfer);
    }
    transfer.start(key, dataOffset, buffer, offset, length);
    register(key, ~transfer.flow);
    recent = transfer;
    return transfer;
  }

  /**
   * Takes a segment that has no {@linkplain RmppHeader#fault fault} and a number from 1 to {@link
   * #MAX_SEGMENTS}. A capture may have cut the MAD to {@code length} bytes.
   */
  Outcome offer(
      Transfer<P> transfer, RmppHeader rmpp, MemorySegment buffer, long offset, int length) {
    int segment = (int) rmpp.segmentNumber();
    int start = transfer.dataOffset;
    if (segment == 1) {
      start = 0;
      transfer.announcedSegments =
          (int) Math.ceilDiv(rmpp.payloadLength(), RmppHeader.PAYLOAD_BYTES);
    }
    transfer.highest = Math.max(transfer.highest, segment);
    int end = rmpp.dataEnd();
    int from = Math.min(start, length);
    try {
      return table.offer(
          transfer.flow,
          transfer.base + segment,
          Position.of(segment == 1, rmpp.isLast()),
          buffer,
          offset + from,
          Math.min(end, length) - from,
          end - start,
          0,
          nowNs);
    } finally {
      recycle();
    }
  }

  /** Returns the highest segment of an open transfer that has no gap before it. */
  int gaplessPrefix(Transfer<P> transfer) {
    return table.gaplessPrefix(transfer.flow, transfer.base + 1);
  }

  void giveUp(Transfer<P> transfer, DropReason reason) {
    transfer.resetReason = reason;
    try {
      table.reset(transfer.flow);
    } finally {
      recycle();
    }
  }

  /** Gives up every open transfer. */
  void close() {
    closed = true;
    table.close();
  }

  int openCount() {
    return sessions.active();
  }

  private void register(SessionKey key, long value) {
    for (Result result; (result = key.openIn(sessions, value, nowNs)) != Result.NEW; ) {
      if (result == Result.FULL) {
        // Open transfers take an eighth of the sessions, so there is always a finished one.
        sessions.forgetOldestFinished();
        owner.onForgottenEarly();
      } else {
        key.cancelIn(sessions);
      }
    }
  }

  private void end(Transfer<P> transfer) {
    transfer.open = false;
    transfer.key.cancelIn(sessions);
    ended.add(transfer);
  }

  private void recycle() {
    while (!ended.isEmpty() && !closed) {
      Transfer<P> transfer = ended.remove();
      if (!transfer.drained) {
        table.reset(transfer.flow);
      }
      spares.addLast(transfer);
    }
  }

  private final class Callbacks
      implements ReassemblyTable.MessageHandler,
          ReassemblyTable.DropHandler,
          DuplicateSessionDetector.ExpiryHandler {
    @Override
    public void onMessage(long flow, Message whole) {
      Transfer<P> transfer = transfers.get((int) flow);
      if (transfer.open) {
        end(transfer);
        int segments = whole.fragmentCount();
        transfer.drained = segments == transfer.highest;
        message.wrap(
            whole.buffer(), whole.offset(), whole.intactLength(), whole.wireLength(), segments);
        try {
          owner.onWhole(transfer, message);
        } finally {
          message.unwrap();
        }
      }
    }

    @Override
    public void onDrop(long flow, DropReason reason, Missing missing) {
      Transfer<P> transfer = transfers.get((int) flow);
      if (transfer.open) { // else these are strays past the Last of a transfer that has ended
        end(transfer);
        DropReason cause = reason == DropReason.RESET ? transfer.resetReason : reason;
        owner.onGivenUp(transfer, incomplete.wrap(transfer, cause, missing));
      }
    }

    @Override
    public void onExpiry(long value, boolean finished) {
      if (!finished) {
        overdue.add(transfers.get((int) ~value));
      }
    }
  }
}
