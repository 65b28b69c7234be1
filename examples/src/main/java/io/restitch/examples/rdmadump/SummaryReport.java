package io.restitch.examples.rdmadump;

import io.restitch.rdma.cm.CmTracker;
import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.IncompleteMessage;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.reassembly.DropReason;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code summary} command. */
final class SummaryReport implements Report {
  private final Filter filter;
  private final Census census;
  private final Output out;
  private final @Nullable Json json;
  private final FlowRows rows;
  private final UpperTotals upper;
  private final TransportTracker transport;
  private long evictedFlows;
  private long droppedAtLimits;

  SummaryReport(
      Options options, Census census, Output out, TransportTracker transport, CmTracker cm) {
    filter = options.filter();
    this.census = census;
    this.out = out;
    this.transport = transport;
    json = options.json() ? new Json(out).open().openArray("flows") : null;
    rows = new FlowRows(out, json);
    upper = new UpperTotals(filter, transport, cm);
  }

  @Override
  public void onIncomplete(IncompleteMessage message) {
    if (isLimit(message.reason()) && filter.keeps(message.flow())) {
      droppedAtLimits++;
    }
  }

  private static boolean isLimit(DropReason reason) {
    return switch (reason) {
      case BYTE_LIMIT, FRAGMENT_LIMIT, FLOW_LIMIT, TOO_LARGE -> true;
      default -> false;
    };
  }

  @Override
  public void onFlowEnd(Flow flow, boolean evicted) {
    if (filter.keeps(flow)) {
      rows.add(flow);
      evictedFlows += evicted ? 1 : 0;
    }
  }

  @Override
  public void end() {
    rows.end();
    long forgottenReads = transport.counters().forgottenReads();
    var limits = new Findings.Limits(droppedAtLimits, evictedFlows, forgottenReads);
    List<String> findings = new Findings(census, rows::total).all(limits, upper.sentences(true));
    if (json == null) {
      print(findings);
    } else {
      write(json, limits, findings);
    }
  }

  private void print(List<String> findings) {
    BigDecimal seconds =
        BigDecimal.valueOf(census.durationNs(), 9).setScale(3, RoundingMode.HALF_UP);
    out.line(
        (Words.count(census.frames(), "frame") + " in " + seconds + " s")
            + (filter.keepsAll() ? ": " : "; the filter keeps ")
            + (Words.count(rows.total(Count.PACKETS), "RDMA packet") + " in ")
            + (Words.count(rows.count(), "flow") + ", with ")
            + (Words.count(rows.total(Count.MESSAGES), "whole message") + "."));
    upper.print(out);
    out.line("");
    findings.forEach(out::line);
    if (findings.isEmpty() && rows.count() > 0) {
      out.line(
          "Nothing is wrong: no loss, retransmission, reordering, congestion or damage is seen.");
    }
  }

  private void write(Json json, Findings.Limits limits, List<String> findings) {
    json.closeArray().number("flowCount", rows.count());
    json.number("frames", census.frames()).number("durationNs", census.durationNs());
    for (Count count : Count.values()) {
      json.number(count.field, rows.total(count));
    }
    json.number("undecoded", census.undecoded());
    json.number("droppedAtLimits", droppedAtLimits).number("evictedFlows", evictedFlows);
    json.number("forgottenReads", limits.forgottenReads());
    upper.write(json);
    json.openArray("findings");
    findings.forEach(json::element);
    json.closeArray().end();
  }
}
