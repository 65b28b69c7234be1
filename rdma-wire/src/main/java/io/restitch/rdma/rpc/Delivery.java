package io.restitch.rdma.rpc;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Takes each message from its SEND to its handler.
 *
 * <p>A message waits for up to three things in turn: the bytes of its chunks, {@link Evidence} that
 * they are its own, and for a reply its call. When it can wait no longer, it is delivered if only
 * the last two are lacking and what is known suffices.
 */
final class Delivery {
  /** How many waiting messages one event may wake. Any others are looked at when they expire. */
  private static final int MAX_WOKEN = 1024;

  private static final int MAX_DOUBTERS = 64;
  private static final int MAX_FALSE_ALARMS = 16;

  final Plan plan;
  final Survey survey = new Survey();

  private final RpcHandler handler;
  private final Holdings holdings;
  private final RpcCounters counters;
  private final Restorer restorer;
  private final RpcMessage whole;
  private final IncompleteRpc incomplete = new IncompleteRpc();
  private final Rpc bare = new Rpc();
  private final Index<Pending> wantingBytes = new Index<>();
  private final ArrayList<Pending> woken = new ArrayList<>();

  Delivery(RpcTracker.Builder settings, Holdings holdings, RpcCounters counters) {
    this.holdings = holdings;
    this.counters = counters;
    handler = settings.handler;
    plan = new Plan(settings.maxMessageBytes());
    restorer = new Restorer(settings.binding, holdings.buffers, plan, survey);
    whole = new RpcMessage(plan.header);
  }

  /** Delivers a message if it lacks nothing, and otherwise makes it wait for what it lacks. */
  void advance(Pending message) {
    if (message.arrival != 0 && !message.settled) {
      wrapHeader(message);
      advanceWrapped(message);
    }
  }

  /** Does as {@link #advance} for a new message, which the plan's header is on already. */
  void advanceWrapped(Pending message) {
    message.waiting.unlink();
    plan.wrap(message);
    RpcDropReason fault = plan.fault();
    if (fault != null) {
      if (message.isCall || !awaitsCall(message)) {
        report(message, fault);
      }
    } else if (hasBytes(message) && isCertain(message) && !awaitsCall(message)) {
      deliver(message);
    }
  }

  /** Wakes the messages that a new piece may have completed. */
  void onPiece(Piece piece, boolean isRead, int handle) {
    Chain<Pending> chain = wantingBytes.find(piece.direction.flow.id(), handle);
    var link = chain == null ? null : chain.last();
    woken.clear();
    for (int left = MAX_WOKEN; link != null && left > 0; link = link.previous(), left--) {
      Pending message = link.member;
      long overlap =
          piece.endIn(message.wantedAddress, message.wantedLength)
              - piece.startIn(message.wantedAddress, message.wantedLength);
      if (message.isCall == isRead && (message.wantedBytes -= overlap) <= 0) {
        woken.add(message);
      }
    }
    advanceWoken();
  }

  /** Wakes the messages whose gap a direction's latest request has closed. */
  void onRequest(Direction direction) {
    var link = direction.doubters.last();
    if (link == null) {
      return;
    }
    woken.clear();
    for (int left = MAX_DOUBTERS; link != null && left > 0; link = link.previous(), left--) {
      Pending message = link.member;
      if (direction.isGapless(message.firstPiecePsn, message.replyPsn, message.isCall)) {
        woken.add(message);
      }
    }
    advanceWoken();
  }

  /** Delivers a message on what is known, or reports it. A call may then still get its reply. */
  void settle(Pending message, RpcDropReason reason) {
    Pending call = message.isCall ? null : message.partner;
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
  void end(Pending message, RpcDropReason cause) {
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
      holdings.release(message);
    }
  }

  /** Lets go of a piece, after a message that needed nothing but time has had the use of it. */
  void end(Piece piece, RpcDropReason reason) {
    Pending claimant = piece.claimant;
    if (claimant != null
        && claimant.arrival == piece.claimantArrival
        && !claimant.settled
        && (claimant.isCall || claimant.partner == null)) {
      deliverOnWhatIsKnown(claimant, reason);
    }
    if (piece.arrival != 0) {
      counters.unclaimed += holdings.isProven(piece.direction) ? 1 : 0;
      holdings.release(piece);
    }
  }

  private @Nullable RpcDropReason deliverOnWhatIsKnown(Pending message, RpcDropReason reason) {
    wrapHeader(message);
    plan.wrap(message);
    if (plan.fault() != null) {
      return plan.fault();
    }
    if (survey.lookFrom(plan.segments() - 1, message, plan) >= 0) {
      return reason;
    }
    if (plan.segments() > 0 && !Evidence.isSufficient(message, survey)) {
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

  private void wrapHeader(Pending message) {
    plan.header.wrap(message.buffer, message.offset, message.length);
  }

  private boolean hasBytes(Pending message) {
    // Segments are looked at last first, so that those which come in order wake a message once.
    int last = plan.segments() - 1;
    int from = Math.min(last, message.wantedSegment);
    int lacking = survey.lookFrom(from, message, plan);
    if (lacking < 0 && from < last) {
      lacking = survey.lookFrom(last, message, plan);
    }
    if (lacking < 0) {
      return true;
    }
    message.falseAlarms += lacking >= message.wantedSegment ? 1 : 0;
    message.wantedSegment = lacking;
    message.wantedAddress = plan.address(lacking);
    message.wantedLength = plan.length(lacking);
    if (message.falseAlarms <= MAX_FALSE_ALARMS) {
      wantingBytes.open(message.direction.flow.id(), plan.handle(lacking)).append(message.waiting);
    }
    return false;
  }

  private boolean isCertain(Pending message) {
    if (plan.segments() == 0) {
      return true;
    }
    for (int i = 0; i < survey.pieces.size(); i++) {
      survey.pieces.get(i).claimant = message;
      survey.pieces.get(i).claimantArrival = message.arrival;
    }
    if (Evidence.isCertain(message, survey)) {
      return true;
    }
    Direction fence = message.fence();
    if (fence != null) { // otherwise its reply wakes it
      message.firstPiecePsn = Evidence.firstPiecePsn(message, survey);
      fence.doubters.append(message.waiting);
    }
    return false;
  }

  private static boolean awaitsCall(Pending message) {
    Direction direction = message.direction;
    return !message.isCall
        && (message.partner != null
            || (message.byXid.isLinked() && (direction.hasPaired || !direction.callsUnseen)));
  }

  private void deliver(Pending message) {
    boolean restored = true;
    try {
      if (message.isError) {
        counters.errors++;
        bare.wrap(message);
        handler.onError(bare, plan.header);
      } else if (restorer.restore(message, whole)) {
        handOver(message);
      } else {
        restored = false;
      }
    } finally {
      restorer.release();
      whole.wrapBytes(MemorySegment.NULL, 0, 0, 0, false);
      if (restored) {
        releasePieces();
        retire(message);
      }
    }
    if (restored) {
      advancePartner(message);
    } else {
      report(message, RpcDropReason.MALFORMED);
    }
  }

  private void handOver(Pending message) {
    whole.wrap(message);
    for (int i = 0; i < survey.pieces.size(); i++) {
      whole.include(survey.pieces.get(i));
    }
    if (message.isCall) {
      counters.calls++;
      if (plan.segments() > 0) {
        message.procedure.read(whole.buffer(), whole.offset(), whole.length());
      }
    } else {
      counters.replies++;
      counters.unpaired += whole.isPaired() ? 0 : 1;
      counters.withLooseChunks += whole.looseChunks() > 0 ? 1 : 0;
    }
    handler.onMessage(whole);
  }

  private void report(Pending message, RpcDropReason reason) {
    incomplete.wrap(message, reason, plan.restoredLength());
    survey.begin();
    long start = 0;
    for (int segment = 0; segment < plan.segments() && plan.fault() == null; segment++) {
      survey.look(message, plan, segment);
      incomplete.addSegment(start, plan.length(segment), survey.filled);
      start += plan.length(segment);
    }
    if (!Evidence.mayBeShared(message)) {
      releasePieces();
    }
    counters.incomplete++;
    try {
      handler.onIncomplete(incomplete);
    } finally {
      retire(message);
    }
    advancePartner(message);
  }

  private void releasePieces() {
    for (int i = 0; i < survey.pieces.size(); i++) {
      Piece piece = survey.pieces.get(i);
      if (piece.arrival != 0) {
        holdings.release(piece);
      }
    }
  }

  /** Frees a message that its handler has had, but for what a call's reply will need. */
  private void retire(Pending message) {
    message.settled = true;
    Pending reply = message.partner;
    if (reply != null) {
      reply.procedure.set(message.procedure);
      reply.partner = null;
    }
    if (message.isCall && message.byXid.isLinked()) {
      message.waiting.unlink();
      holdings.releaseBytes(message);
    } else {
      holdings.release(message);
    }
  }

  private void advancePartner(Pending call) {
    Pending reply = call.partner;
    if (reply != null) {
      call.partner = null;
      advance(reply);
    }
  }
}
