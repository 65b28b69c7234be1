package io.restitch.rdma.mad;

import io.restitch.rdma.link.Address;
import io.restitch.sequencing.Deadlines;
import io.restitch.sequencing.DuplicateSessionDetector;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The sends under way: which one a packet answers, which would be duplicates, and what fits. */
final class SendTable {
  private static final long BY_LID = 0;
  private static final long BY_GID = 1 << 8;
  private static final long OF_RESPONSE = 1 << 9;

  private final int lmc;
  private final long tidMask;
  private final int maxSends;
  private final long maxBytes;
  private final DuplicateSessionDetector identities;
  private final SessionKey key = new SessionKey();

  // Peers choose the TIDs of responses, so buckets are picked with a secret multiplier.
  private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;
  private final Long2ObjectHashMap<Send> buckets = new Long2ObjectHashMap<>();

  // The responses that no ACK has come for, linked in order of age.
  private @Nullable Send oldestUnanswered;
  private @Nullable Send newestUnanswered;
  private long unansweredBytes;
  private int count;
  private long bytes;

  SendTable(MadAgentBuilder settings) {
    lmc = settings.lmc;
    tidMask = settings.tidMask;
    maxSends = settings.maxSends;
    maxBytes = settings.maxSendBytes;
    identities =
        DuplicateSessionDetector.builder()
            .maxSessions(maxSends)
            .timeoutNs(Deadlines.NEVER)
            .lingerNs(0)
            .build();
  }

  int count() {
    return count;
  }

  boolean hasRoomFor(int length) {
    return count < maxSends && bytes + length <= maxBytes;
  }

  /** Tells whether a message would fit without the responses that no ACK has come for. */
  boolean canMakeRoomFor(int length) {
    return oldestUnanswered != null && bytes - unansweredBytes + length <= maxBytes;
  }

  Send oldestUnanswered() {
    return Objects.requireNonNull(oldestUnanswered);
  }

  /** Tells whether a send under way has the identity that this message would have. */
  boolean isTaken(Address to, MadHeader header) {
    return isIdentifiable(to, header) && identify(key, to, header).valueIn(identities, 0) != 0;
  }

  void add(Send send) {
    MadHeader header = send.header();
    identify(send.identity, send.to, header);
    claimIdentity(send);
    send.bucket = bucket(send.to, header, header.isResponse());
    send.nextInBucket = buckets.put(send.bucket, send);
    send.live = true;
    count++;
    bytes += send.message.length();
    if (header.isResponse()) {
      send.olderUnanswered = newestUnanswered;
      if (newestUnanswered == null) {
        oldestUnanswered = send;
      } else {
        newestUnanswered.newerUnanswered = send;
      }
      newestUnanswered = send;
      unansweredBytes += send.message.length();
    }
  }

  /** Takes a send out. Its identity is free at once, unless another send shares it. */
  void remove(Send send) {
    send.live = false;
    count--;
    bytes -= send.message.length();
    markAnswered(send);
    unlinkFromBucket(send);
    if (send.ownsIdentity) {
      send.identity.cancelIn(identities);
      for (Send heir = buckets.get(send.bucket); heir != null; heir = heir.nextInBucket) {
        if (heir.identity.matches(send.identity) && claimIdentity(heir)) {
          break;
        }
      }
    }
  }

  void markAnswered(Send send) {
    Send older = send.olderUnanswered;
    Send newer = send.newerUnanswered;
    if (older == null && oldestUnanswered != send) {
      return;
    }
    unansweredBytes -= send.message.length();
    if (older != null) {
      older.newerUnanswered = newer;
    } else {
      oldestUnanswered = newer;
    }
    if (newer != null) {
      newer.olderUnanswered = older;
    } else {
      newestUnanswered = older;
    }
    send.olderUnanswered = null;
    send.newerUnanswered = null;
  }

  /** Returns the oldest request that waits for this response. */
  @Nullable Send requestFor(Address from, MadHeader response) {
    return find(from, response, false, Wanted.AWAITING);
  }

  /** Returns the transfer that an ACK, STOP or ABORT is about. */
  @Nullable Send transferFor(Address from, MadHeader reply) {
    int method = reply.method() ^ MadMethod.RESPONSE;
    boolean response = method >= MadMethod.RESPONSE || method == MadMethod.TRAP_REPRESS;
    return find(from, reply, response, Wanted.RMPP);
  }

  /** Returns the oldest send of a message like this one. */
  @Nullable Send like(Address to, MadHeader header) {
    return find(to, header, header.isResponse(), Wanted.ANY);
  }

  private enum Wanted {
    AWAITING,
    RMPP,
    ANY
  }

  private @Nullable Send find(Address peer, MadHeader header, boolean response, Wanted wanted) {
    long mask = response ? -1 : tidMask;
    Send found = null;
    for (Send send = buckets.get(bucket(peer, header, response));
        send != null;
        send = send.nextInBucket) {
      MadHeader sent = send.header();
      if ((wanted == Wanted.ANY || (wanted == Wanted.RMPP ? send.rmpp : send.awaitsResponse))
          && ((sent.tid() ^ header.tid()) & mask) == 0
          && sent.mgmtClass() == header.mgmtClass()
          && sent.isResponse() == response
          && (sent.mgmtClass() == MgmtClass.SMP_DIRECTED || isSamePort(send.to, peer, response))
          && (found == null || isSameLocalEnd(send.to, peer) || !isSameLocalEnd(found.to, peer))) {
        found = send;
      }
    }
    return found;
  }

  private static boolean isSamePort(Address to, Address peer, boolean response) {
    boolean sameGid = to.gidHigh() == peer.gidHigh() && to.gidLow() == peer.gidLow();
    if (sameGid) {
      return to.hasGid() || to.lid() == peer.lid();
    }
    // A request may go to one of a port's GIDs, or to its LID alone, and be answered from another.
    return !response && to.lid() != 0 && to.lid() == peer.lid();
  }

  private boolean isSameLocalEnd(Address to, Address peer) {
    return to.hasGid() == peer.hasGid() && localEnd(to) == localEnd(peer);
  }

  private int localEnd(Address address) {
    if (address.hasGid()) {
      return address.gidIndex();
    }
    return lmc == MadAgentBuilder.LMC_UNKNOWN
        ? address.pathBits()
        : address.pathBits() & ((1 << lmc) - 1);
  }

  private boolean isIdentifiable(Address to, MadHeader header) {
    return to.hasGid()
        || (to.lid() != 0 && (header.isResponse() || lmc != MadAgentBuilder.LMC_UNKNOWN));
  }

  /** The identity is the TID, the class and the requester: we, for a request, or else the peer. */
  private SessionKey identify(SessionKey into, Address to, MadHeader header) {
    long kind = header.mgmtClass() | (to.hasGid() ? BY_GID : BY_LID);
    if (!header.isResponse()) {
      return into.set(header.tid() & tidMask, 0, localEnd(to), kind);
    }
    return into.set(header.tid(), to.gidHigh(), portLow(to), kind | OF_RESPONSE);
  }

  private boolean claimIdentity(Send send) {
    send.ownsIdentity =
        isIdentifiable(send.to, send.header())
            && send.identity.openIn(identities, 1, 0) == DuplicateSessionDetector.Result.NEW;
    return send.ownsIdentity;
  }

  private long bucket(Address peer, MadHeader header, boolean response) {
    long hash = mix(header.mgmtClass(), response ? header.tid() : header.tid() & tidMask);
    return response ? mix(mix(hash, peer.gidHigh()), portLow(peer)) : hash;
  }

  private long mix(long hash, long word) {
    long mixed = hash * multiplier + word;
    return Math.unsignedMultiplyHigh(mixed, multiplier) ^ (mixed * multiplier);
  }

  private static long portLow(Address address) {
    return address.hasGid() ? address.gidLow() : address.lid();
  }

  private void unlinkFromBucket(Send send) {
    Send next = send.nextInBucket;
    send.nextInBucket = null;
    for (Send before = buckets.get(send.bucket); before != null; before = before.nextInBucket) {
      if (before.nextInBucket == send) {
        before.nextInBucket = next;
        return;
      }
    }
    if (next == null) {
      buckets.remove(send.bucket);
    } else {
      buckets.put(send.bucket, next);
    }
  }
}
