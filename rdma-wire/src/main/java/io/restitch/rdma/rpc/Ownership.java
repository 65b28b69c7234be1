package io.restitch.rdma.rpc;

import org.jspecify.annotations.Nullable;

/**
 * Judges whether the transfers that fill a message's chunks are its own.
 *
 * <p>A caller may offer the same R_Key and address again as soon as it has a reply. With a
 * message's own transfer late or lost, an earlier or a later exchange's then fits just as well.
 * Three things rule that out:
 *
 * <ol>
 *   <li>The addresses hold the XID, as Linux makes them.
 *   <li>No PSN is missing from the first transfer to the reply. The message's own transfers lie in
 *       there, and being the latest they win.
 *   <li>The transfers followed the call, and no other exchange can have had the memory then.
 * </ol>
 */
final class Ownership {
  /** After this many calls with chunks, those from before the capture are taken to be over. */
  private static final int WARM_UP_CALLS = 16;

  /** After this many, a caller that uses its memory again is expected to have shown it. */
  private static final int CALLS_TO_SHOW_REUSE = 8;

  /** How many unanswered calls are compared with a new one. Any beyond them count as its rivals. */
  private static final int MAX_COMPARED = 64;

  private Ownership() {}

  /** Notes how things stand as a call comes, for the third rule. */
  static void observe(PendingRpc call) {
    Direction caller = call.direction;
    Direction responder = caller.peer();
    call.responderPsnAtCall = responder == null ? PsnHistory.NONE : responder.psns.highest();
    call.cameAfterWarmUp = caller.chunkedMessages > WARM_UP_CALLS;
    call.cameInOrder = call.lastPsn == caller.psns.highest();
    call.cameAlone =
        call.cameInOrder
            && caller.psns.hasAllSendsShortlyBefore(call.lastPsn)
            && !(caller.reusesMemory && hasRival(call));
  }

  /** Tells whether no packet that is still to come could change the message. */
  static boolean isCertain(PendingRpc message, ChunkLayout layout, TransferFinder found) {
    // A READ gives the same bytes each time, but a late WRITE may go over an earlier one.
    if (message.isCall && namesItsXid(message, layout)) {
      return true;
    }
    Direction replier = message.replier();
    if (replier != null) {
      return !message.isRefused
          && replier.psns.hasAllData(found.firstPsn(replier), message.replyPsn, message.isCall);
    }
    return message.cameAfterWarmUp
        && message.responderPsnAtCall != PsnHistory.NONE
        && hadTheMemoryToItself(message, found);
  }

  /** Tells whether the gaps around a message, which will stay, are harmless. */
  static boolean isSufficient(PendingRpc message, ChunkLayout layout, TransferFinder found) {
    if (isCertain(message, layout, found) || namesItsXid(message, layout)) {
      return true;
    }
    // The third rule, once no call from before the capture is likely to be about.
    boolean wouldShowReuse =
        message.replier() != null
            && !reusesMemory(message)
            && message.caller != null
            && message.caller.chunkedMessages >= CALLS_TO_SHOW_REUSE;
    return hadTheMemoryToItself(message, found)
        && (wouldShowReuse || message.cameAfterWarmUp || noCallIsLost(message));
  }

  /** Tells whether the message's connection has been seen to use memory twice. */
  static boolean reusesMemory(PendingRpc message) {
    return message.direction.reusesMemory
        || (message.caller != null && message.caller.reusesMemory);
  }

  /** Tells whether an unanswered call has addresses in common with a new one. */
  private static boolean hasRival(PendingRpc call) {
    var link = call.direction.messages.last();
    for (int left = MAX_COMPARED; link != null && left > 0; link = link.previous(), left--) {
      PendingRpc other = link.member;
      if (other.lowAddress < call.highAddress && call.lowAddress < other.highAddress) {
        return true;
      }
    }
    return link != null;
  }

  private static boolean namesItsXid(PendingRpc message, ChunkLayout layout) {
    int top = message.xid >> 16;
    boolean named = top != 0 && top != -1; // those two are the top of ordinary addresses as well
    for (int segment = 0; named && segment < layout.segments(); segment++) {
      named = (int) (layout.address(segment) >>> 32) == message.xid;
    }
    return named;
  }

  private static boolean hadTheMemoryToItself(PendingRpc message, TransferFinder found) {
    Direction responder = responderOf(message);
    long psnAtCall = message.responderPsnAtCall;
    boolean reused = reusesMemory(message);
    // No earlier exchange had it.
    if (found.firstArrival() < message.callArrival
        || (responder != null && found.firstPsn(responder) <= psnAtCall)
        || (reused && (!message.cameAlone || psnAtCall == PsnHistory.NONE))) {
      return false;
    }
    // No later one had it, since the reply came after the transfers.
    if (message.replier() != null) {
      return true;
    }
    if (responder == null || !message.cameInOrder) {
      return !reused && noCallIsLost(message);
    }
    long last = found.lastPsn(responder);
    return reused
        ? !message.perhapsAnswered && responder.psns.hasAllSendsShortlyBefore(last)
        : responder.psns.hasAllSends(psnAtCall, last);
  }

  private static boolean noCallIsLost(PendingRpc message) {
    Direction caller = message.caller;
    Direction responder = responderOf(message);
    return caller != null
        && caller.psns.hasAllSends(PsnHistory.NONE, caller.psns.highest())
        && (responder == null || responder.unpairedReplies == 0);
  }

  private static @Nullable Direction responderOf(PendingRpc message) {
    return message.isCall ? message.direction.peer() : message.direction;
  }
}
