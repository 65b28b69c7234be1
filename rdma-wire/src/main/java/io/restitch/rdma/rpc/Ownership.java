package io.restitch.rdma.rpc;

import io.restitch.sequencing.SerialSpace;

/**
 * Judges whether the transfers that fill a message's chunks are its own.
 *
 * <p>A requester may offer the same R_Key and address again as soon as it has a reply. With a
 * message's own transfer late or lost, a neighbour's then fits just as well, and only the PSNs tell.
 */
final class Ownership {
  /** How many messages with memory of their own show that a direction does not reuse it. */
  private static final int ENOUGH_MESSAGES = 4;

  private Ownership() {}

  /** Tells whether no packet that is still to come could change the message. */
  static boolean isCertain(PendingRpc message, TransferFinder finder) {
    Direction fence = message.fence();
    if (fence != null) {
      return fence.isGapless(firstTransferPsn(message, finder), message.replyPsn, message.isCall);
    }
    Direction caller = message.direction;
    Direction server = caller.peer();
    return isAloneWithItsMemory(message, finder, caller.highestPsn())
        && !message.sharesWithLater
        && (server == null
            || server.isOrderly(
                server.unwrap(finder.firstPsn), server.unwrap(finder.lastPsn), true));
  }

  /** Tells whether the gaps around a message, which will stay, are harmless. */
  static boolean isSufficient(PendingRpc message, TransferFinder finder) {
    boolean fenced = message.fence() != null;
    if (isCertain(message, finder)
        || (fenced && isAloneWithItsMemory(message, finder, message.callPsn))) {
      return true;
    }
    if (mayBeShared(message)) {
      return false;
    }
    if (finder.firstArrival > message.callArrival
        || message.direction.chunkedMessages >= ENOUGH_MESSAGES) {
      return true;
    }
    // The data came before its call. It is an earlier call's if a reply has followed it.
    Direction server = message.direction.peer();
    return !fenced && (server == null || server.highestReplyPsn < server.unwrap(finder.firstPsn));
  }

  /** Tells whether the message's connection has been seen to use memory twice. */
  static boolean mayBeShared(PendingRpc message) {
    return message.direction.reusesMemory
        || (message.caller != null && message.caller.reusesMemory);
  }

  /** Returns the unwrapped PSN of the first transfer of a message whose reply is known. */
  static long firstTransferPsn(PendingRpc message, TransferFinder finder) {
    return SerialSpace.BITS_24.unwrap(finder.firstPsn, message.replyPsn);
  }

  /** Tells whether the call came first, and every earlier one is known to have other memory. */
  private static boolean isAloneWithItsMemory(PendingRpc message, TransferFinder finder, long throughPsn) {
    return message.caller != null
        && finder.firstArrival > message.callArrival
        && !message.sharesWithEarlier
        && message.caller.isOrderly(message.callPsn, throughPsn, false);
  }
}
