package io.restitch.examples.rdmadump;

import io.restitch.examples.rdmadump.Chart.Mark;
import io.restitch.examples.rdmadump.Chart.Panel;
import io.restitch.examples.rdmadump.Chart.Series;
import io.restitch.examples.rdmadump.Spaces.Space;
import io.restitch.rdma.transport.Arrival;
import io.restitch.rdma.transport.Extension;
import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Operation;
import io.restitch.rdma.transport.Packet;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The {@code plot} command: a panel for each of the most troubled and busiest PSN spaces. */
final class PlotReport implements Report {
  private static final int MAX_PANELS = 8;

  /** A panel that starts more than this many of its lengths into the capture has its own zero. */
  private static final int FAR = 100;

  private final Spaces spaces;
  private final Filter filter;
  private final String name;
  private final Path picture;
  private final Census census;

  PlotReport(Options options, Path picture, Census census) {
    filter = options.filter();
    long maxPoints = Math.clamp(Runtime.getRuntime().maxMemory() / 256, 1 << 16, 1 << 22);
    spaces = new Spaces(filter, MAX_PANELS, maxPoints);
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
    Trace trace = spaces.trace(flow, operation.isResponse());
    if (trace != null) {
      trace.add(mark(packet, arrival), packet.timeNs(), packet.psn());
    }
  }

  private static Mark mark(Packet packet, Arrival arrival) {
    if (packet.has(Extension.AETH) && !packet.aeth().isAck()) {
      return Mark.NAK;
    }
    boolean response = packet.opcode().operation().isResponse();
    return switch (arrival) {
      case RETRANSMITTED -> response ? Mark.RETRANSMITTED_RESPONSE : Mark.RETRANSMITTED;
      case REORDERED -> response ? Mark.REORDERED_RESPONSE : Mark.REORDERED;
      default -> response ? Mark.RESPONSE : Mark.REQUEST;
    };
  }

  @Override
  public void onRestart(Flow flow) {
    spaces.restart(flow);
  }

  @Override
  public void end() {
    List<Panel> panels = spaces.finish().stream().map(this::panel).toList();
    try {
      Chart.write(name + ": " + caption(), panels, picture);
    } catch (LinkageError | InternalError | RuntimeException e) {
      throw e instanceof Failure failure
          ? failure
          : new Failure(
              "cannot draw; this needs Java's graphics, fontconfig and a font (" + e + ")");
    }
  }

  private String caption() {
    if (spaces.count() == 0) {
      return filter.keepsAll() ? "no RDMA packets" : "no RDMA packets match the filter";
    }
    if (spaces.count() <= MAX_PANELS && !spaces.forgotSome()) {
      return "PSN against time";
    }
    return "PSN against time for the most troubled and busiest of "
        + ((spaces.forgotSome() ? "more than " : "") + spaces.count())
        + " flows (choose others with --qp, --src or --dst)";
  }

  private Panel panel(Space space) {
    long earliestNs = space.traces().stream().mapToLong(Trace::earliestNs).min().orElseThrow();
    long latestNs = space.traces().stream().mapToLong(Trace::latestNs).max().orElseThrow();
    long startNs = earliestNs - census.firstNs();
    boolean isFar = Math.abs(startNs / FAR) > latestNs - earliestNs;
    var series = new ArrayList<Series>();
    for (Trace trace : space.traces()) {
      trace.addTo(series, space.traces().getFirst(), isFar ? earliestNs : census.firstNs());
    }
    series.sort(Comparator.comparing(Series::mark));
    String zero = isFar ? "second " + BigDecimal.valueOf(startNs / 1000, 6) : "the first frame";
    return new Panel(space.flow() + space.remark(), zero, series);
  }
}
