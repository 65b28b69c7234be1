package io.restitch.examples.rdmadump;

import io.restitch.examples.rdmadump.Chart.Mark;
import io.restitch.examples.rdmadump.Chart.Panel;
import io.restitch.examples.rdmadump.Chart.Series;
import io.restitch.rdma.transport.Arrival;
import io.restitch.rdma.transport.Extension;
import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Operation;
import io.restitch.rdma.transport.Packet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code plot} command: a panel for each of the most troubled and busiest PSN spaces. A space
 * holds one flow's requests and the responses that its reverse flow brings back.
 */
final class PlotReport implements Report {
  private static final int MAX_PANELS = 8;
  private static final int MAX_FOLLOWED = 128;

  /** A flow, with its two traces. */
  private record Followed(Flow flow, Trace requests, Trace responses) {
    long troubles() {
      return requests.troubles() + responses.troubles();
    }

    long packets() {
      return requests.packets() + responses.packets();
    }
  }

  /** The traces of a panel; the first gives it its title. */
  private record Space(Flow flow, String title, List<Trace> traces) {
    long troubles() {
      return traces.stream().mapToLong(Trace::troubles).sum();
    }

    long packets() {
      return traces.stream().mapToLong(Trace::packets).sum();
    }
  }

  private final IdentityHashMap<Flow, Followed> followed = new IdentityHashMap<>();
  private final Filter filter;
  private final String name;
  private final Path picture;
  private final Census census;
  private boolean forgotSome;

  PlotReport(Options options, Path picture, Census census) {
    filter = options.filter();
    name = options.file() == null ? options.source() : String.valueOf(options.file().getFileName());
    this.picture = picture;
    this.census = census;
  }

  @Override
  public void onPacket(Flow flow, Packet packet, Arrival arrival) {
    Operation operation = packet.opcode().operation();
    if (arrival == Arrival.BAD_ICRC || operation == Operation.CNP) {
      return;
    }
    Followed traces = follow(flow);
    if (traces != null) {
      Trace trace = operation.isResponse() ? traces.responses : traces.requests;
      trace.add(mark(packet, arrival), packet.timeNs(), packet.psn());
    }
  }

  private static Mark mark(Packet packet, Arrival arrival) {
    if (packet.opcode().has(Extension.AETH) && !packet.aeth().isAck()) {
      return Mark.NAK;
    }
    boolean response = packet.opcode().operation().isResponse();
    return switch (arrival) {
      case RETRANSMITTED -> response ? Mark.RETRANSMITTED_RESPONSE : Mark.RETRANSMITTED;
      case REORDERED -> response ? Mark.REORDERED_RESPONSE : Mark.REORDERED;
      default -> response ? Mark.RESPONSE : Mark.REQUEST;
    };
  }

  private @Nullable Followed follow(Flow flow) {
    Followed traces = followed.get(flow);
    if (traces != null) {
      return traces;
    }
    // A reverse flow that the filter hides still brings the NAKs of the one that it keeps.
    Flow reverse = flow.reverse();
    if (!filter.keeps(flow) && (reverse == null || !filter.keeps(reverse))) {
      return null;
    }
    if (followed.size() == MAX_FOLLOWED) {
      forgetTheQuieterHalf();
    }
    traces = new Followed(flow, new Trace(), new Trace());
    followed.put(flow, traces);
    return traces;
  }

  private void forgetTheQuieterHalf() {
    var all = new ArrayList<>(followed.values());
    all.sort(
        Comparator.comparingLong(Followed::troubles)
            .thenComparingLong(Followed::packets)
            .thenComparingLong(traces -> -traces.flow.id()));
    all.subList(0, MAX_FOLLOWED / 2).forEach(traces -> followed.remove(traces.flow));
    forgotSome = true;
  }

  @Override
  public void end() {
    List<Space> spaces = spaces();
    spaces.sort(
        Comparator.comparingLong(Space::troubles)
            .thenComparingLong(Space::packets)
            .reversed()
            .thenComparingLong(space -> space.flow.id()));
    List<Panel> panels = spaces.stream().limit(MAX_PANELS).map(this::panel).toList();
    try {
      Chart.write(name + ": " + caption(spaces.size()), panels, picture);
    } catch (LinkageError | InternalError | RuntimeException e) {
      throw e instanceof Failure failure
          ? failure
          : new Failure(
              "cannot draw; this needs Java's graphics, fontconfig and a font (" + e + ")");
    }
  }

  private String caption(int spaces) {
    if (spaces == 0) {
      return filter.keepsAll() ? "no RDMA packets" : "no RDMA packets match the filter";
    }
    if (spaces <= MAX_PANELS && !forgotSome) {
      return "PSN against time";
    }
    return "PSN against time for the most troubled and busiest of "
        + (forgotSome ? "more than " + MAX_FOLLOWED : spaces)
        + " flows (choose others with --qp, --src or --dst)";
  }

  private List<Space> spaces() {
    var spaces = new ArrayList<Space>();
    for (Followed one : followed.values()) {
      if (!filter.keeps(one.flow)) {
        continue;
      }
      Followed reverse = followed.get(one.flow.reverse());
      String title =
          one.flow.source() + " > " + one.flow.destination() + "  qp " + one.flow.destQp();
      if (one.requests.packets() > 0) {
        List<Trace> traces =
            reverse == null ? List.of(one.requests) : List.of(one.requests, reverse.responses);
        spaces.add(new Space(one.flow, title, traces));
      }
      boolean shownWithRequests =
          reverse != null && reverse.requests.packets() > 0 && filter.keeps(reverse.flow);
      if (one.responses.packets() > 0 && !shownWithRequests) {
        spaces.add(new Space(one.flow, title + ", responses", List.of(one.responses)));
      }
    }
    return spaces;
  }

  private Panel panel(Space space) {
    var series = new ArrayList<Series>();
    for (Trace trace : space.traces) {
      trace.addTo(series, space.traces.getFirst(), census.firstNs());
    }
    series.sort(Comparator.comparing(Series::mark));
    return new Panel(space.title, series);
  }
}
