package io.restitch.rdma.transport;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the two directions of a connection, which no packet names together.
 *
 * <p>A response belongs to the one flow in the other direction that has made a request to match it.
 * While several have, nothing is decided. Stronger proof replaces weaker. Searches draw on an
 * allowance that responses refill, so that any number of flows costs O(1) a packet.
 */
final class Pairing {
  private static final int MOST_ALLOWANCE = 1 << 22;
  private static final int ALLOWANCE_A_SEARCH = 16;

  /** Why two flows are thought to be one connection, from the weakest to the strongest. */
  enum Proof {
    NONE,
    /** An ACK had a PSN among one flow's requests. */
    ACK,
    /** A READ response had the PSN and the length that one flow asked for. */
    READ,
    /** The CM said so. */
    CM
  }

  private int allowance = MOST_ALLOWANCE;

  /** Notes that a flow makes requests, and so may be what a response answers. */
  void addRequester(Flow flow) {
    flow.requester = true;
    relist(flow);
  }

  /** Forgets a flow that ends. */
  void remove(Flow flow) {
    flow.requester = false;
    separate(flow);
    relist(flow);
  }

  /**
   * Keeps a flow among its path's readers while it is a candidate with a pending READ. Only those
   * can match a response, and they are few however many connections are idle.
   */
  static void relistReader(Flow flow) {
    boolean reader = flow.candidate && flow.reads > 0;
    if (reader == flow.reader) {
      return;
    }
    flow.reader = reader;
    if (reader) {
      linkReaders(flow.path, flow, flow.path.firstReader);
      linkReaders(flow.path, null, flow);
    } else {
      linkReaders(flow.path, flow.previousReader, flow.nextReader);
      flow.previousReader = null;
      flow.nextReader = null;
    }
  }

  /** Tells whether a responder's partner is proven, or there is no other connection. */
  static boolean isCertain(Flow responder) {
    return responder.proof.compareTo(Proof.READ) >= 0
        || (responder.path.flows == 1 && responder.path.reverse.flows == 1);
  }

  void onAcknowledge(Flow responder, int psn) {
    Flow guess = responder.reverse;
    if (guess != null && (isCertain(responder) || guess.requests.contains(psn))) {
      return;
    }
    Flow match = null;
    for (Flow flow = beginSearch(responder).firstCandidate;
        flow != null && flow.proof == Proof.NONE;
        flow = flow.nextCandidate) {
      if (--allowance < 0 || (flow.requests.contains(psn) && match != null)) {
        return;
      }
      match = flow.requests.contains(psn) ? flow : match;
    }
    if (match != null) {
      join(responder, match, Proof.ACK);
    }
  }

  /**
   * Returns the pending READ that a response answers, pairing the flows if that is the proof.
   *
   * @param psn the response's, or the first of a whole message
   * @param length its payload's, or the whole message's
   * @param packets how many packets the whole message has, or 0 for one response
   */
  @Nullable PendingRead findRead(Flow responder, int psn, int length, int packets) {
    Flow partner = responder.reverse;
    PendingRead found = partner == null ? null : match(partner, responder, psn, length, packets);
    if (responder.proof == Proof.CM || (responder.proof == Proof.READ && packets == 0)) {
      return found;
    }
    if (found == null && partner != null && responder.proof == Proof.READ) {
      // Either the capture lacks the request, or two connections once made equal READs.
      join(responder, partner, Proof.ACK);
    }
    if (found == null) {
      for (Flow flow = beginSearch(responder).firstReader; flow != null; flow = flow.nextReader) {
        PendingRead read = match(flow, responder, psn, length, packets);
        // Among several connections, a start that is not the request's needs a retry to explain it.
        if (read != null && read.psn != psn && !read.wasRetriedAt(psn) && !isCertain(responder)) {
          read = null;
        }
        if (--allowance < 0 || (read != null && found != null)) {
          return null;
        }
        if (read != null) {
          found = read;
          partner = flow;
        }
      }
    }
    // One response is no proof, since the Firsts of all READs are equally long.
    if (found != null && packets > 0 && responder.proof != Proof.READ) {
      join(responder, Objects.requireNonNull(partner), found.psn == psn ? Proof.READ : Proof.ACK);
    }
    return found;
  }

  /**
   * Returns the flow whose request a response must answer: the certain partner, or else the only
   * one that could be a partner and has made requests near that PSN.
   */
  @Nullable Flow soleRequester(Flow responder, int psn) {
    if (responder.reverse != null && isCertain(responder)) {
      return responder.reverse;
    }
    Flow sole = null;
    for (Flow flow = beginSearch(responder).firstCandidate;
        flow != null;
        flow = flow.nextCandidate) {
      boolean near = flow.requests.isNear(psn);
      if (--allowance < 0 || (near && sole != null)) {
        return null;
      }
      sole = near ? flow : sole;
    }
    return sole;
  }

  void join(Flow one, Flow other, Proof proof) {
    if (one.reverse != other) {
      separate(one);
      separate(other);
      presumeAnswered(one, other);
      presumeAnswered(other, one);
    }
    set(one, other, proof);
    set(other, one, proof);
  }

  void separate(Flow flow) {
    Flow other = flow.reverse;
    if (other != null) {
      set(flow, null, Proof.NONE);
      set(other, null, Proof.NONE);
    }
  }

  private static @Nullable PendingRead match(
      Flow requester, Flow responder, int psn, int length, int packets) {
    PendingRead read = ReadLedger.atOrBefore(requester, psn + Math.max(0, packets - 1));
    if (read == null || read.cut) {
      return null;
    }
    if (packets == 0) {
      return read.fits(psn, length, responder) ? read : null;
    }
    // If the capture has only a retry of the request, that starts inside the message.
    long skipped = (long) -read.indexOf(psn) * responder.leastMtu;
    return skipped >= 0 && skipped + read.length == length ? read : null;
  }

  /** Responses that came before the flows were paired could not be ticked off. */
  private static void presumeAnswered(Flow requester, Flow responder) {
    for (PendingRead read = requester.oldestRead; read != null; read = read.newer) {
      read.answered |= responder.responses.hasReached(read.psn);
    }
  }

  /** Refills the allowance, and returns the path on which a responder's partner lies. */
  private HostPath beginSearch(Flow responder) {
    allowance = Math.min(MOST_ALLOWANCE, Math.max(0, allowance) + ALLOWANCE_A_SEARCH);
    return responder.path.reverse;
  }

  private static void set(Flow flow, @Nullable Flow reverse, Proof proof) {
    flow.reverse = reverse;
    flow.proof = proof;
    relist(flow);
  }

  /** Puts a flow where it belongs among its path's candidates, if anywhere. */
  private static void relist(Flow flow) {
    HostPath path = flow.path;
    if (flow.candidate) {
      link(path, flow.previousCandidate, flow.nextCandidate);
      flow.previousCandidate = null;
      flow.nextCandidate = null;
    }
    flow.candidate = flow.requester && flow.proof.compareTo(Proof.READ) < 0;
    if (flow.candidate) {
      Flow previous = flow.proof == Proof.NONE ? null : path.lastCandidate;
      Flow next = flow.proof == Proof.NONE ? path.firstCandidate : null;
      link(path, previous, flow);
      link(path, flow, next);
    }
    relistReader(flow);
  }

  private static void link(HostPath path, @Nullable Flow previous, @Nullable Flow next) {
    if (previous == null) {
      path.firstCandidate = next;
    } else {
      previous.nextCandidate = next;
    }
    if (next == null) {
      path.lastCandidate = previous;
    } else {
      next.previousCandidate = previous;
    }
  }

  private static void linkReaders(HostPath path, @Nullable Flow previous, @Nullable Flow next) {
    if (previous == null) {
      path.firstReader = next;
    } else {
      previous.nextReader = next;
    }
    if (next != null) {
      next.previousReader = previous;
    }
  }
}
