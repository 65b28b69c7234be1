package io.restitch.examples.rdmadump;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.FlowCounters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The PSN spaces that a plot may show, in memory that is bounded by a number of points. A space
 * holds the requests of one flow and connection, and the responses that its reverse flow brings.
 */
final class Spaces {
  private static final int POINTS_A_FLOW = 128;
  private static final int PACKETS_BETWEEN_COUNTS = 1 << 16;

  private static final Comparator<Space> BEST_FIRST =
      Comparator.comparingLong((Space space) -> -space.troubles)
          .thenComparingLong(space -> -space.packets)
          .thenComparingLong(space -> space.flow.id());

  /** The traces of a panel, with a remark for its title and the totals that rank it. */
  record Space(Flow flow, String remark, List<Trace> traces, long troubles, long packets) {}

  private static final class Followed {
    final Flow flow;
    Trace requests = new Trace();
    Trace responses = new Trace();
    boolean lacksStart;

    /** The last one known, since a flow has lost its own when it reports a restart. */
    @Nullable Flow reverse;

    Followed(Flow flow, boolean lacksStart) {
      this.flow = flow;
      this.lacksStart = lacksStart;
    }

    /** Counts what happened in both directions, whether it was traced or not. */
    long total(ToLongFunction<FlowCounters> count) {
      return count.applyAsLong(flow.counters())
          + (reverse == null ? 0 : count.applyAsLong(reverse.counters()));
    }

    Space space(String remark, List<Trace> traces) {
      return new Space(
          flow,
          lacksStart ? remark + ", without its start" : remark,
          traces,
          traces.stream().mapToLong(Trace::troubles).sum(),
          traces.stream().mapToLong(Trace::packets).sum());
    }
  }

  private final IdentityHashMap<Flow, Followed> followed = new IdentityHashMap<>();
  private final List<Space> best = new ArrayList<>();
  private final Filter filter;
  private final int maxSpaces;
  private final long maxPoints;
  private long packets;
  private long count;
  private boolean forgotSome;

  Spaces(Filter filter, int maxSpaces, long maxPoints) {
    this.filter = filter;
    this.maxSpaces = maxSpaces;
    this.maxPoints = maxPoints;
  }

  /** Returns where a flow's next request or response goes, or null if it is not wanted. */
  @Nullable Trace trace(Flow flow, boolean isResponse) {
    if (++packets % PACKETS_BETWEEN_COUNTS == 0 && keptPoints() > maxPoints) {
      forgetTheQuieterHalf();
    }
    Followed one = followed.get(flow);
    Flow reverse = flow.reverse();
    if (one == null) {
      // A reverse flow that the filter hides still brings the NAKs of the one that it keeps.
      if (!filter.keeps(flow) && (reverse == null || !filter.keeps(reverse))) {
        return null;
      }
      one = follow(flow);
    }
    if (reverse != null && reverse != one.reverse) {
      one.reverse = reverse;
      Followed other = followed.get(reverse);
      if (other != null) {
        other.reverse = flow;
      }
    }
    return isResponse ? one.responses : one.requests;
  }

  /** Ends a flow's space, as its next PSNs have nothing to do with those before. */
  void restart(Flow flow) {
    Followed one = followed.get(flow);
    if (one != null) {
      endRequests(one);
      one.lacksStart = false;
    }
  }

  /** Ends all spaces, and returns the most troubled ones and then the busiest. */
  List<Space> finish() {
    followed.values().forEach(this::endRequests);
    for (Followed one : followed.values()) {
      if (one.responses.packets() > 0 && filter.keeps(one.flow)) {
        offer(one.space(", responses", List.of(one.responses)));
      }
    }
    return best;
  }

  /** Returns how many spaces have ended. */
  long count() {
    return count;
  }

  /** Tells whether there were more than that. */
  boolean forgotSome() {
    return forgotSome;
  }

  private void endRequests(Followed one) {
    var traces = new ArrayList<>(List.of(one.requests));
    one.requests = new Trace();
    if (traces.getFirst().packets() == 0 || !filter.keeps(one.flow)) {
      return;
    }
    Followed other = followed.get(one.reverse);
    if (other != null && other.responses.packets() > 0) {
      traces.add(other.responses);
      other.responses = new Trace();
    }
    offer(one.space("", traces));
  }

  private void offer(Space space) {
    count++;
    best.add(space);
    best.sort(BEST_FIRST);
    if (best.size() > maxSpaces) {
      best.removeLast();
    }
  }

  private Followed follow(Flow flow) {
    if (followed.size() >= maxPoints / POINTS_A_FLOW) {
      forgetTheQuieterHalf();
    }
    var one = new Followed(flow, forgotSome && flow.counters().packets() > 1);
    followed.put(flow, one);
    return one;
  }

  private long keptPoints() {
    return followed.values().stream()
        .mapToLong(one -> one.requests.kept() + one.responses.kept())
        .sum();
  }

  private void forgetTheQuieterHalf() {
    record Rank(Flow flow, long troubles, long packets) {}
    followed.values().stream()
        .map(
            one ->
                new Rank(
                    one.flow,
                    one.total(flow -> flow.retransmissions() + flow.reordered() + flow.naks()),
                    one.total(FlowCounters::packets)))
        .sorted(
            Comparator.comparingLong(Rank::troubles)
                .thenComparingLong(Rank::packets)
                .thenComparingLong(rank -> -rank.flow.id()))
        .limit(followed.size() / 2)
        .toList()
        .forEach(rank -> followed.remove(rank.flow));
    forgotSome = true;
  }
}
