package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.Flow;
import org.jspecify.annotations.Nullable;

/**
 * Finds the other half of an exchange, whichever half comes first.
 *
 * <p>XIDs are unique only for one caller on one connection. Until the transport has paired two
 * directions, a message is filed under its hosts, and matches only if it alone fits.
 */
final class XidMatcher {
  /** How many messages with one XID between two hosts are told apart. */
  private static final int MAX_CANDIDATES = 256;

  private final ChainIndex<PendingRpc> calls = new ChainIndex<>();
  private final ChainIndex<PendingRpc> replies = new ChainIndex<>();

  private @Nullable PendingRpc match;
  private boolean ambiguous;
  private boolean agreed;

  /** Returns the other half if it has come, or files the message to wait for it. */
  @Nullable PendingRpc pair(PendingRpc message) {
    Flow flow = message.direction.flow;
    Flow reverse = message.direction.lastReverse;
    ChainIndex<PendingRpc> others = message.isCall ? replies : calls;
    match = null;
    ambiguous = false;
    agreed = true;
    if (reverse != null) {
      search(others.find(reverse.id(), message.xid), message);
    }
    if (match == null) {
      search(others.find(~flow.reversePathId(), message.xid), message);
    }
    PendingRpc other = match;
    if (other != null && !ambiguous) {
      other.byXid.unlink();
      PendingRpc reply = message.isCall ? other : message;
      (message.isCall ? message : other).pairWith(reply);
      reply.direction.hasPairedReply = true;
      reply.direction.unpairedReplies -= reply == other ? 1 : 0;
      return other;
    }
    message.direction.unpairedReplies += message.isCall ? 0 : 1;
    if (other != null && !message.isCall) {
      // It answers one of several calls. If they all ask the same, that much is certain.
      message.procedure.set(other.procedure);
      message.procedure.known &= agreed;
      return null;
    }
    message.perhapsAnswered = ambiguous;
    long scope = flow.reverse() == null ? ~flow.pathId() : flow.id();
    (message.isCall ? calls : replies).open(scope, message.xid).append(message.byXid);
    return null;
  }

  private void search(@Nullable Chain<PendingRpc> chain, PendingRpc message) {
    var link = chain == null ? null : chain.last();
    for (int left = MAX_CANDIDATES; link != null; link = link.previous()) {
      PendingRpc other = link.member;
      if (left-- == 0) {
        ambiguous |= message.direction.flow.reverse() == null;
        agreed = false;
        return;
      }
      if (!fits(message.isCall ? message : other, message.isCall ? other : message)) {
        continue;
      }
      PendingRpc first = match;
      if (first == null) {
        match = other; // on one connection, the latest message with an XID is the live one
      } else if (first.direction != other.direction) {
        ambiguous = true;
        agreed &= first.procedure.agreesWith(other.procedure);
        first.perhapsAnswered = true;
        other.perhapsAnswered = true;
      }
    }
  }

  private static boolean fits(PendingRpc call, PendingRpc reply) {
    Flow replier = call.direction.flow.reverse();
    Flow caller = reply.direction.flow.reverse();
    if (call.direction == reply.direction
        || (replier != null && replier != reply.direction.flow)
        || (caller != null && caller != call.direction.flow)) {
      return false;
    }
    // A reply repeats the chunks that it uses, and may leave out the others.
    return call.isHeaderCut
        || ((reply.writeEcho == 0 || reply.writeEcho == call.writeEcho)
            && (reply.replyEcho == 0 || reply.replyEcho == call.replyEcho));
  }
}
