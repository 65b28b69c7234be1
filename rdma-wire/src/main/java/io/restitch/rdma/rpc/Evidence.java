package io.restitch.rdma.rpc;

import io.restitch.sequencing.SerialSpace;

/**
 * Judges whether the pieces that fill a message's chunks are its own.
 *
 * <p>A requester may offer the same R_Key and address again as soon as it has a reply. With a
 * message's own piece late or lost, a neighbour's then fits just as well, and only the PSNs tell.
 */
final class Evidence {
  /** How many messages with memory of their own show that a direction does not reuse it. */
  private static final int ENOUGH_MESSAGES = 4;

  private Evidence() {}

  /** Tells whether no packet that is still to come could change the message. */
  static boolean isCertain(Pending message, Survey survey) {
    Direction fence = message.fence();
    if (fence != null) {
      return fence.isGapless(firstPiecePsn(message, survey), message.replyPsn, message.isCall);
    }
    Direction caller = message.direction;
    Direction server = caller.peer();
    return isAloneWithItsMemory(message, survey, caller.highestPsn())
        && !message.sharesWithLater
        && (server == null
            || server.isOrderly(
                server.unwrap(survey.firstPsn), server.unwrap(survey.lastPsn), true));
  }

  /** Tells whether the gaps around a message, which will stay, are harmless. */
  static boolean isSufficient(Pending message, Survey survey) {
    boolean fenced = message.fence() != null;
    if (isCertain(message, survey)
        || (fenced && isAloneWithItsMemory(message, survey, message.callPsn))) {
      return true;
    }
    if (mayBeShared(message)) {
      return false;
    }
    if (survey.firstArrival > message.callArrival
        || message.direction.chunkedMessages >= ENOUGH_MESSAGES) {
      return true;
    }
    // The data came before its call. It is an earlier call's if a reply has followed it.
    Direction server = message.direction.peer();
    return !fenced && (server == null || server.highestReplyPsn < server.unwrap(survey.firstPsn));
  }

  /** Tells whether the message's connection has been seen to use memory twice. */
  static boolean mayBeShared(Pending message) {
    return message.direction.reusesMemory
        || (message.caller != null && message.caller.reusesMemory);
  }

  /** Returns the unwrapped PSN of the first piece of a message whose reply is known. */
  static long firstPiecePsn(Pending message, Survey survey) {
    return SerialSpace.BITS_24.unwrap(survey.firstPsn, message.replyPsn);
  }

  /** Tells whether the call came first, and every earlier one is known to have other memory. */
  private static boolean isAloneWithItsMemory(Pending message, Survey survey, long throughPsn) {
    return message.caller != null
        && survey.firstArrival > message.callArrival
        && !message.sharesWithEarlier
        && message.caller.isOrderly(message.callPsn, throughPsn, false);
  }
}
