package io.restitch.rdma.cm;

import io.restitch.rdma.transport.Host;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that is known of one comm id of one active side, from its first message to its last. */
final class Exchange {
  final long id;
  final Host active;
  final Host passive;
  final int commId;
  final long frame;

  @Nullable Req request;
  @Nullable Rep reply;

  /** Set once both of the above are, unless the exchange ended first. */
  @Nullable CmConnection connection;

  /** Another request with this comm id, which takes over only if it gets a reply of its own. */
  @Nullable Req challenger;

  long challengerFrame;
  long deadlineNs;
  boolean disconnecting;
  boolean closed;
  private int seen;

  Exchange(long id, Host active, Host passive, int commId, long frame) {
    this.id = id;
    this.active = active;
    this.passive = passive;
    this.commId = commId;
    this.frame = frame;
  }

  /** Notes a step of one side, and tells whether that is its first time. */
  boolean isFirst(CmType type, boolean fromActive) {
    int before = seen;
    seen |= (fromActive ? 1 : 2) << (2 * (type.attributeId() - CmType.REQ.attributeId()));
    return seen != before;
  }

  boolean agreesWith(Req other) {
    return request == null
        || (request.localQp() == other.localQp() && request.startingPsn() == other.startingPsn());
  }

  boolean agreesWith(Rep other) {
    return reply == null
        || (reply.localCommId() == other.localCommId()
            && reply.localQp() == other.localQp()
            && reply.startingPsn() == other.startingPsn());
  }

  /** Tells whether a message that has the active side's comm id has the rest right too. */
  boolean accepts(CmMessage.OfConnection message, boolean fromActive) {
    if (message instanceof Dreq dreq
        && connection != null
        && dreq.remoteQp() != (fromActive ? connection.passiveQp() : connection.activeQp())) {
      return false;
    }
    // An active side that gives up has not seen the REP, so it cannot name the passive side.
    if (fromActive && message instanceof Rej rej && rej.reason() == Rej.TIMEOUT) {
      return true;
    }
    int passiveCommId = fromActive ? message.remoteCommId() : message.localCommId();
    return reply == null || reply.localCommId() == passiveCommId;
  }

  CmAttempt attempt() {
    return new CmAttempt(
        active, passive, frame, request != null ? request : Objects.requireNonNull(reply));
  }
}
