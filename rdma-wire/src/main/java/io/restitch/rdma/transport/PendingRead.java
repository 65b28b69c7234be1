package io.restitch.rdma.transport;

import io.restitch.rdma.value.PathMtu;
import org.jspecify.annotations.Nullable;

/** A READ request whose answer is not yet whole. A FLUSH or ATOMIC WRITE is one without data. */
final class PendingRead {
  int psn;
  long va;
  int rkey;
  long length;
  long frame;

  /** False for the requests that are answered like an empty READ, but are none. */
  boolean isRead;

  /**
   * Whether the capture cut the RETH, so that its PSNs are known only to end at the next request.
   */
  boolean cut;

  /** Whether some of its PSNs may be unaccounted for, since the MTU was not known. */
  boolean open;

  /** Whether a response was seen, so that reassembly accounts for the READ from then on. */
  boolean answered;

  // The responses that retries began at, counted from the first. None if the least is the greater.
  int leastRetry;
  int mostRetry;

  /** Whether a retry asked for less than all the rest, so that its Last is not the READ's. */
  boolean retriedInPart;

  @Nullable PendingRead older;
  @Nullable PendingRead newer;

  /** Returns which of the responses a PSN would be, counted from 0. */
  int indexOf(int sequence) {
    return PsnSpan.PSNS.distance(psn, sequence);
  }

  int packets(int mtu) {
    return PathMtu.packets(length, mtu);
  }

  /** Tells whether a PSN is one of this READ's at the smallest MTU that a flow can have. */
  boolean mayCover(int sequence, Flow flow) {
    return indexOf(sequence) >= 0 && indexOf(sequence) < packets(flow.leastMtu);
  }

  /** Tells whether a response has the length that this READ gives its PSN, at a possible MTU. */
  boolean fits(int sequence, int payloadLength, Flow responder) {
    for (int mtu = responder.leastMtu; mtu <= responder.mostMtu; mtu *= 2) {
      long left = length - (long) indexOf(sequence) * mtu;
      if (payloadLength == Math.min(left, mtu) && (left > 0 || sequence == psn)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Tells whether so many bytes from the PSN {@code first} on are the end of this READ, but not
   * all.
   */
  boolean endsWith(int first, int bytes, Flow responder) {
    for (int mtu = responder.leastMtu; mtu <= responder.mostMtu; mtu *= 2) {
      if (indexOf(first) > 0 && bytes > 0 && (long) indexOf(first) * mtu + bytes == length) {
        return true;
      }
    }
    return false;
  }

  /** Tells whether another request asks for the same bytes at the same PSNs, from further on. */
  boolean isRetriedBy(PendingRead retry, Flow requester) {
    int index = indexOf(retry.psn);
    if (index < packets(requester.mostMtu)) {
      return true;
    }
    long skipped = retry.va - va;
    long mtu = skipped / index;
    long after = length - skipped - retry.length;
    return retry.rkey == rkey
        && mtu * index == skipped
        && mtu >= requester.leastMtu
        && mtu <= requester.mostMtu
        && PathMtu.isValid(mtu)
        && retry.length > 0
        && (after == 0 || (after > 0 && retry.length % mtu == 0));
  }

  void noteRetry(PendingRead retry) {
    int index = indexOf(retry.psn);
    if (index > 0) {
      leastRetry = Math.min(leastRetry, index);
      mostRetry = Math.max(mostRetry, index);
    }
    answered |= retry.answered;
    retriedInPart |= retry.va + retry.length < va + length;
  }

  boolean wasRetriedAt(int sequence) {
    return indexOf(sequence) >= leastRetry && indexOf(sequence) <= mostRetry;
  }
}
