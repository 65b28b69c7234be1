package io.restitch.rdma.rpc;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Takes each message from its SEND to its handler.
 *
 * <p>A message waits for up to three things in turn: the bytes of its chunks, proof of their {@link
 * Ownership}, and for a reply its call. When it can wait no longer, it is delivered if only the
 * last two are lacking and what is known suffices.
 */
final class Delivery {
  /** How many waiting messages one event may wake. Any others are looked at when they expire. */
  private static final int MAX_WOKEN = 1024;

  /** How many of the messages that wait for a gap each request looks at, the newest first. */
  private static final int MAX_GAPS_CHECKED = 64;

  /** How often a message may be woken in vain, by repeated data, before it waits for its end. */
  private static final int MAX_FALSE_ALARMS = 16;

  private final ChunkLayout layout;
  private final TransferFinder finder = new TransferFinder();
  private final RpcHandler handler;
  private final Backlog backlog;
  private final RpcCounters counters;
  private final ChunkJoiner joiner;
  private final RpcMessage whole;
  private final IncompleteRpc incomplete = new IncompleteRpc();
  private final Rpc bare = new Rpc();
  private final ChainIndex<PendingRpc> wantingBytes = new ChainIndex<>();
  private final ArrayList<PendingRpc> woken = new ArrayList<>();

  Delivery(RpcTracker.Builder settings, RpcHeader header, Backlog backlog, RpcCounters counters) {
    this.backlog = backlog;
    this.counters = counters;
    handler = settings.handler;
    layout = new ChunkLayout(header, settings.maxMessageBytes());
    joiner = new ChunkJoiner(settings.binding, backlog.buffers, layout, finder);
    whole = new RpcMessage(header);
  }

  /** Delivers a message if it lacks nothing, and otherwise makes it wait for what it lacks. */
  void advance(PendingRpc message) {
    if (message.arrival != 0 && !message.settled) {
      wrapHeader(message);
      advanceWrapped(message);
    }
  }

  /** Does as {@link #advance} for a new message, which the layout's header is on already. */
  void advanceWrapped(PendingRpc message) {
    message.waiting.unlink();
    layout.wrap(message);
    RpcDropReason fault = layout.fault();
    if (fault != null) {
      if (message.isCall || !awaitsCall(message)) {
        report(message, fault);
      }
    } else if (hasBytes(message) && isCertain(message) && !awaitsCall(message)) {
      deliver(message);
    }
  }

  /** Files a new transfer, and wakes the messages that it may have completed. */
  void onTransfer(Transfer transfer, boolean isRead, int handle) {
    if (!finder.file(transfer, isRead, handle)) {
      end(transfer, RpcDropReason.BYTE_LIMIT);
      return;
    }
    Chain<PendingRpc> chain = wantingBytes.find(transfer.direction.flow.id(), handle);
    var link = chain == null ? null : chain.last();
    woken.clear();
    for (int left = MAX_WOKEN; link != null && left > 0; link = link.previous(), left--) {
      PendingRpc message = link.member;
      long overlap =
          transfer.endIn(message.wantedAddress, message.wantedLength)
              - transfer.startIn(message.wantedAddress, message.wantedLength);
      if (message.isCall == isRead && (message.wantedBytes -= overlap) <= 0) {
        woken.add(message);
      }
    }
    advanceWoken();
  }

  /** Wakes the messages whose gap a direction's latest request has closed. */
  void onRequest(Direction direction) {
    var link = direction.waitingForGaps.last();
    if (link == null) {
      return;
    }
    woken.clear();
    for (int left = MAX_GAPS_CHECKED; link != null && left > 0; link = link.previous(), left--) {
      PendingRpc message = link.member;
      if (direction.psns.hasAllData(message.firstTransferPsn, message.replyPsn, message.isCall)) {
        woken.add(message);
      }
    }
    advanceWoken();
  }

  /** Delivers a message on what is known, or reports it. A call may then still get its reply. */
  void settle(PendingRpc message, RpcDropReason reason) {
    PendingRpc call = message.isCall ? null : message.partner;
    if (call != null) {
      settle(call, reason);
    }
    if (message.arrival != 0 && !message.settled) {
      RpcDropReason obstacle = deliverOnWhatIsKnown(message, reason);
      if (obstacle != null) {
        report(message, obstacle);
      }
    }
  }

  /** Settles a message, and stops waiting for the other half of its exchange. */
  void end(PendingRpc message, RpcDropReason cause) {
    RpcDropReason reason = message.direction.disconnected ? RpcDropReason.DISCONNECTED : cause;
    settle(message, reason);
    if (message.arrival == 0) {
      return;
    }
    try {
      if (!message.perhapsAnswered) {
        counters.unanswered++;
        bare.wrap(message);
        handler.onUnanswered(bare, reason);
      }
    } finally {
      backlog.release(message);
    }
  }

  /** Lets go of a transfer, after a message that needed nothing but time has had the use of it. */
  void end(Transfer transfer, RpcDropReason reason) {
    PendingRpc claimant = transfer.claimant;
    if (claimant != null
        && claimant.arrival == transfer.claimantArrival
        && !claimant.settled
        && (claimant.isCall || claimant.partner == null)) {
      deliverOnWhatIsKnown(claimant, reason);
    }
    if (transfer.arrival != 0) {
      counters.unclaimed += backlog.isProven(transfer.direction) ? 1 : 0;
      boolean atLimit = reason == RpcDropReason.BYTE_LIMIT || reason == RpcDropReason.AGED;
      if (atLimit && transfer.responder != null) {
        transfer.responder.psns.markDropped(transfer.unwrappedPsn);
      }
      backlog.release(transfer);
    }
  }

  private @Nullable RpcDropReason deliverOnWhatIsKnown(PendingRpc message, RpcDropReason reason) {
    wrapHeader(message);
    layout.wrap(message);
    if (layout.fault() != null) {
      return layout.fault();
    }
    if (finder.lookFrom(layout.segments() - 1, message, layout) >= 0) {
      return reason;
    }
    if (layout.segments() > 0 && !Ownership.isSufficient(message, layout, finder)) {
      return RpcDropReason.UNCERTAIN;
    }
    deliver(message);
    return null;
  }

  private void advanceWoken() {
    for (int i = woken.size() - 1; i >= 0; i--) {
      advance(woken.get(i));
    }
  }

  private void wrapHeader(PendingRpc message) {
    layout.header.wrap(message.buffer, message.offset, message.length);
  }

  private boolean hasBytes(PendingRpc message) {
    // Segments are looked at last first, so that those which come in order wake a message once.
    int last = layout.segments() - 1;
    int from = Math.min(last, message.wantedSegment);
    int lacking = finder.lookFrom(from, message, layout);
    if (lacking < 0 && from < last) {
      lacking = finder.lookFrom(last, message, layout);
    }
    if (lacking < 0) {
      return true;
    }
    message.falseAlarms += lacking >= message.wantedSegment ? 1 : 0;
    message.wantedSegment = lacking;
    message.wantedAddress = layout.address(lacking);
    message.wantedLength = layout.length(lacking);
    if (message.falseAlarms <= MAX_FALSE_ALARMS) {
      wantingBytes
          .open(message.direction.flow.id(), layout.handle(lacking))
          .append(message.waiting);
    }
    return false;
  }

  private boolean isCertain(PendingRpc message) {
    if (layout.segments() == 0) {
      return true;
    }
    for (int i = 0; i < finder.transfers.size(); i++) {
      finder.transfers.get(i).claimant = message;
      finder.transfers.get(i).claimantArrival = message.arrival;
    }
    if (Ownership.isCertain(message, layout, finder)) {
      return true;
    }
    Direction replier = message.replier();
    if (replier != null) { // otherwise its reply wakes it
      message.firstTransferPsn = finder.firstPsn(replier);
      replier.waitingForGaps.append(message.waiting);
    }
    return false;
  }

  private static boolean awaitsCall(PendingRpc message) {
    Direction direction = message.direction;
    return !message.isCall
        && (message.partner != null
            || (message.byXid.isLinked() && (direction.hasPairedReply || !direction.callsUnseen)));
  }

  private void deliver(PendingRpc message) {
    boolean restored = true;
    try {
      if (message.isError) {
        counters.errors++;
        bare.wrap(message);
        handler.onError(bare, layout.header);
      } else if (joiner.restore(message, whole)) {
        handOver(message);
      } else {
        restored = false;
      }
    } finally {
      joiner.release();
      whole.wrapBytes(MemorySegment.NULL, 0, 0, 0, false);
      if (restored) {
        releaseTransfers();
        retire(message);
      }
    }
    if (restored) {
      advancePartner(message);
    } else {
      report(message, RpcDropReason.MALFORMED);
    }
  }

  private void handOver(PendingRpc message) {
    whole.wrap(message);
    for (int i = 0; i < finder.transfers.size(); i++) {
      whole.include(finder.transfers.get(i));
    }
    if (message.isCall) {
      counters.calls++;
      if (layout.segments() > 0) {
        message.procedure.read(whole.buffer(), whole.offset(), whole.length());
      }
    } else {
      counters.replies++;
      counters.unpaired += whole.isPaired() ? 0 : 1;
      counters.withLooseChunks += whole.looseChunks() > 0 ? 1 : 0;
    }
    handler.onMessage(whole);
  }

  private void report(PendingRpc message, RpcDropReason reason) {
    incomplete.wrap(message, reason, layout.restoredLength());
    finder.begin();
    long start = 0;
    for (int segment = 0; segment < layout.segments() && layout.fault() == null; segment++) {
      finder.look(message, layout, segment);
      incomplete.addSegment(start, layout.length(segment), finder.filled);
      start += layout.length(segment);
    }
    if (!Ownership.reusesMemory(message)) {
      releaseTransfers();
    }
    counters.incomplete++;
    try {
      handler.onIncomplete(incomplete);
    } finally {
      retire(message);
    }
    advancePartner(message);
  }

  private void releaseTransfers() {
    for (int i = 0; i < finder.transfers.size(); i++) {
      Transfer transfer = finder.transfers.get(i);
      if (transfer.arrival != 0) {
        backlog.release(transfer);
      }
    }
  }

  /** Frees a message that its handler has had, but for what a call's reply will need. */
  private void retire(PendingRpc message) {
    message.settled = true;
    PendingRpc reply = message.partner;
    if (reply != null) {
      reply.procedure.set(message.procedure);
      reply.partner = null;
    }
    if (message.isCall && message.byXid.isLinked()) {
      message.waiting.unlink();
      backlog.releaseBytes(message);
    } else {
      backlog.release(message);
    }
  }

  private void advancePartner(PendingRpc call) {
    PendingRpc reply = call.partner;
    if (reply != null) {
      call.partner = null;
      advance(reply);
    }
  }
}
