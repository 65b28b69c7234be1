package io.restitch.rdma.transport;

import io.restitch.rdma.value.PathMtu;
import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Message;
import io.restitch.reassembly.Missing;
import io.restitch.reassembly.Position;
import io.restitch.reassembly.ReassemblyTable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rules of READs: which PSNs a request takes, which request is a retry, and where a response
 * stands in its message.
 *
 * <p>A number skipped in the table can never carry a message, so only PSNs that are certainly a
 * READ's are skipped. With the MTU unknown the rest stay a gap, which is excused if it is reported.
 */
final class ReadTracker {
  /** A requester has at most 255 READs outstanding, so this many later ones prove one finished. */
  private static final int MOST_OUTSTANDING = 256;

  /** A READ this far behind is given up before the order of PSNs stops being clear. */
  private static final int MOST_PSNS_BEHIND = 1 << 22;

  private final ReadLedger ledger = new ReadLedger();
  private final ReassemblyTable table;
  private final Pairing pairing;
  private final Reporter reporter;
  private final List<Flow> flows;
  private final int maxPending;
  private int hand;
  private long forgotten;

  // The READ that the current packet completed, which waits until the table may be changed again.
  private @Nullable PendingRead completed;
  private int completedPackets;

  ReadTracker(
      ReassemblyTable table, Pairing pairing, Reporter reporter, List<Flow> flows, int maxPending) {
    this.table = table;
    this.pairing = pairing;
    this.reporter = reporter;
    this.flows = flows;
    this.maxPending = maxPending;
  }

  long forgotten() {
    return forgotten;
  }

  /** Takes a READ request, a FLUSH or an ATOMIC WRITE. */
  Arrival onRequest(Flow flow, Packet packet) {
    PendingRead read = ledger.describe(packet);
    PendingRead older = ReadLedger.atOrBefore(flow, read.psn);
    if (older != null && older.isRetriedBy(read, flow)) {
      older.noteRetry(read);
      ledger.recycle(read);
      return Arrival.RETRANSMITTED;
    }
    // At an unrelated PSN this may be a new connection, with a larger MTU.
    boolean related = flow.requests.isEmpty() || flow.requests.isNear(read.psn);
    int certain = read.packets(related ? flow.mostMtu : PathMtu.MAX);
    if (table.skip(flow.requestKey(), read.psn, certain, flow.lastTimeNs) == 0) {
      ledger.recycle(read);
      return Arrival.RETRANSMITTED;
    }
    narrowMtu(flow, read.psn);
    Arrival arrival = flow.requests.cover(read.psn, certain);
    read.open = read.cut || certain < read.packets(flow.leastMtu);
    read.answered =
        read.cut || (flow.reverse != null && flow.reverse.responses.hasReached(read.psn));
    // Looked up again, since a restart inside skip() empties the ledger.
    ledger.insert(flow, ReadLedger.atOrBefore(flow, read.psn), read);
    while (read.newer != null && read.isRetriedBy(read.newer, flow)) {
      read.noteRetry(read.newer);
      ledger.remove(flow, read.newer);
    }
    enforceLimits(flow);
    return arrival;
  }

  /** Learns from a new request at {@code psn} that the READ before it has fewer PSNs than that. */
  void narrowMtu(Flow flow, int psn) {
    PendingRead before = flow.mtu() == 0 ? ReadLedger.atOrBefore(flow, psn) : null;
    while (before != null && flow.mtu() == 0 && before.mayCover(psn, flow)) {
      flow.leastMtu *= 2;
    }
  }

  /** Returns where a response stands in its READ. A retry's answer may claim a First or a Last. */
  Position place(Flow responder, Packet packet, Position claimed) {
    int psn = packet.psn();
    boolean starts = claimed.starts();
    boolean ends = claimed.ends();
    if (starts && table.continuesAt(responder.responseKey(), psn)) {
      starts = false;
    }
    PendingRead read =
        claimed.starts() || responder.reverse != null
            ? pairing.findRead(responder, psn, packet.payloadWireLength(), 0)
            : null;
    if (read != null) {
      if (((starts && psn != read.psn) || (ends && read.retriedInPart))
          && isTrusted(responder, read, psn)) {
        starts &= psn == read.psn;
        ends &= !read.retriedInPart || read.indexOf(psn) == read.packets(responder.leastMtu) - 1;
      }
      read.answered = true;
    }
    return Position.of(starts, ends);
  }

  /** Takes a whole run of responses from inside the table's handler. */
  void onAnswer(Flow responder, Message whole) {
    completedPackets = whole.fragmentCount();

    completed =
        pairing.findRead(responder, whole.firstSequence(), whole.wireLength(), completedPackets);
    PendingRead longer = completed == null ? longerRead(responder, whole) : null;
    if (longer != null) {
      reporter.tail(responder, whole, longer);
    } else if (completed == null || completed.isRead) {
      reporter.read(responder, whole, completed);
    }
    if (completed != null) {
      completedPackets += completed.indexOf(whole.firstSequence());
    }
  }

  /** Reports an unfinished answer. Its requests tell where the missing PSNs begin and end. */
  void onDrop(Flow responder, DropReason reason, Missing missing) {
    int excused = 0;
    int more = 0;
    Flow requester = responder.reverse;
    if (requester != null && responder.mtu() != 0 && Pairing.isCertain(responder)) {
      int ranges = missing.rangeCount();
      int first = missing.heldSequence(0);
      PendingRead read = readAt(requester, first, responder);
      if (read != null && ranges > 0 && !missing.hasFirst() && read.psn != first) {
        excused = -read.indexOf(missing.first(0));
      }
      int last = missing.heldSequence(missing.heldFragments() - 1);
      read = readAt(requester, last, responder);
      int end = read == null ? 0 : read.packets(responder.mtu()) - 1;
      if (read != null && ranges > 0 && !missing.hasLast() && read.indexOf(last) < end) {
        more = end - read.indexOf(missing.last(ranges - 1));
      }
    }
    reporter.dropped(responder, reason, missing, excused, more);
  }

  /** Does what a response that was new leaves to do once the table has taken it. */
  void afterResponse(Flow responder, int psn, boolean starts) {
    PendingRead read = completed;
    if (read != null) {
      completed = null;
      Flow requester = Objects.requireNonNull(responder.reverse);
      if (requester.mtu() == 0) {
        requester.learnMtu(responder.leastMtu, responder.mtu() == 0);
      }
      if (read.open && requester.requests.isNear(read.psn)) {
        table.skip(requester.requestKey(), read.psn, completedPackets, responder.lastTimeNs);
        requester.requests.cover(read.psn, completedPackets);
      }
      ledger.remove(requester, read);
    }
    if (starts && psn == responder.responses.highest()) {
      closeOldGaps(responder, psn);
    }
  }

  /** Returns how many of the missing request PSNs from {@code first} on are those of a READ. */
  static int excused(Flow flow, int first, int count) {
    PendingRead read = ReadLedger.atOrBefore(flow, first);
    if (read == null) {
      return 0;
    }
    if (read.cut) {
      return read.indexOf(first) == 1 ? count : 0;
    }
    return Math.clamp(read.packets(flow.leastMtu) - read.indexOf(first), 0, count);
  }

  /** Tells whether a request PSN may be one that a pending READ takes. */
  static boolean isInRead(Flow flow, int psn) {
    return readAt(flow, psn, flow) != null;
  }

  /** Settles the PSNs of a flow's READs at the likeliest MTU, as no more will be learned. */
  void settle(Flow flow) {
    for (PendingRead read = flow.oldestRead; read != null; read = read.newer) {
      settle(flow, read);
    }
  }

  /** Forgets a flow's READs and reports the unanswered ones. It leaves the table alone. */
  void clear(Flow flow, DropReason reason) {
    while (flow.oldestRead != null) {
      forget(flow, flow.oldestRead, reason);
    }
  }

  /** Returns the READ that may take a PSN, at the MTU that {@code measured} allows. */
  private static @Nullable PendingRead readAt(Flow requester, int psn, Flow measured) {
    PendingRead read = ReadLedger.atOrBefore(requester, psn);
    return read != null && read.mayCover(psn, measured) ? read : null;
  }

  /** Finds the READ that a run of responses is the end of, though it began with a fresh First. */
  private @Nullable PendingRead longerRead(Flow responder, Message run) {
    int psn = run.firstSequence();
    Flow requester = pairing.soleRequester(responder, psn);
    PendingRead read = requester == null ? null : ReadLedger.atOrBefore(requester, psn);
    return read != null && read.endsWith(psn, run.wireLength(), responder) ? read : null;
  }

  /** Another connection's request must not overrule an opcode, or a whole READ would be lost. */
  private boolean isTrusted(Flow responder, PendingRead read, int psn) {
    if (Pairing.isCertain(responder)) {
      return responder.proof == Pairing.Proof.CM || read.answered || read.wasRetriedAt(psn);
    }
    return read.wasRetriedAt(psn)
        && (table.continuesAt(responder.responseKey(), read.psn + 1)
            || pairing.soleRequester(responder, psn) != null);
  }

  private void settle(Flow flow, PendingRead read) {
    if (read.open && flow.requests.hasReached(read.psn)) {
      read.open = false;
      int next = read.newer == null ? PsnSpan.WINDOW : read.indexOf(read.newer.psn);
      int most = read.cut ? next : read.packets(flow.leastMtu);
      int count = Math.min(most, flow.requests.behind(read.psn) + 1);
      table.skip(flow.requestKey(), read.psn, count, flow.lastTimeNs);
    }
  }

  private void forget(Flow flow, PendingRead read, DropReason reason) {
    ledger.remove(flow, read);
    Flow responder = flow.reverse;
    // Otherwise the capture may not have the other direction, or has the answer on another flow.
    if (read.isRead && !read.answered && responder != null && Pairing.isCertain(responder)) {
      reporter.unanswered(
          responder, read, read.packets(Math.max(flow.leastMtu, responder.leastMtu)), reason);
    }
  }

  private void enforceLimits(Flow flow) {
    while (flow.oldestRead != null
        && (flow.reads > 2 * MOST_OUTSTANDING
            || (flow.reads > 1 && flow.requests.behind(flow.oldestRead.psn) > MOST_PSNS_BEHIND))) {
      evict(flow, flow.oldestRead);
    }
    while (ledger.size() > maxPending) {
      Flow victim = flows.get(hand);
      if (victim.oldestRead == null) {
        hand = (hand + 1) % flows.size();
      } else {
        evict(victim, victim.oldestRead);
      }
    }
  }

  private void evict(Flow flow, PendingRead read) {
    forgotten++;
    settle(flow, read);
    forget(flow, read, DropReason.FRAGMENT_LIMIT);
  }

  /**
   * The PSNs of other requests are gaps between READ responses. They are closed once they lie too
   * many READs back to be a READ that will be retried.
   */
  private void closeOldGaps(Flow responder, int psn) {
    if (responder.responsesStarted++ % MOST_OUTSTANDING != 0) {
      return;
    }
    int count = PsnSpan.PSNS.distance(responder.closeFrom, responder.closeTo);
    int behind = responder.responses.behind(responder.closeFrom);
    if (responder.responses.contains(responder.closeFrom)
        && count > 0
        && count < behind
        && behind < PsnSpan.WINDOW / 2) {
      table.skip(responder.responseKey(), responder.closeFrom, count, responder.lastTimeNs);
    }
    responder.closeFrom = responder.responsesStarted == 1 ? psn : responder.closeTo;
    responder.closeTo = psn;
  }
}
