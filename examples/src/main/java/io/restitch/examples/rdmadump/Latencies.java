package io.restitch.examples.rdmadump;

import io.restitch.rdma.rpc.Nfs;
import io.restitch.rdma.rpc.Rpc;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/** The time from call to reply, for each RPC procedure. Percentiles are right to 1%. */
final class Latencies {
  private static final int MAX_PROCEDURES = 64;
  private static final long LONGEST_NS = 3_600_000_000_000L;

  private static final class Procedure {
    final Histogram histogram = new Histogram(LONGEST_NS, 2);
    String name = "others";
    int program;
    int version;
    int number;
    long minNs = Long.MAX_VALUE;
    long maxNs;

    long percentileNs(double percent) {
      return Math.clamp(histogram.getValueAtPercentile(percent), minNs, maxNs);
    }
  }

  private final List<Procedure> procedures = new ArrayList<>();

  void add(Rpc reply) {
    Procedure procedure = find(reply);
    long ns = reply.latencyNs();
    procedure.histogram.recordValue(Math.clamp(ns, 0, LONGEST_NS));
    procedure.minNs = Math.min(procedure.minNs, ns);
    procedure.maxNs = Math.max(procedure.maxNs, ns);
  }

  private Procedure find(Rpc rpc) {
    for (int i = 0; i < procedures.size(); i++) {
      Procedure known = procedures.get(i);
      if (i == MAX_PROCEDURES
          || (known.number == rpc.procedure()
              && known.program == rpc.program()
              && known.version == rpc.version())) {
        return known;
      }
    }
    var added = new Procedure();
    if (procedures.size() < MAX_PROCEDURES) {
      added.name = name(rpc);
      added.program = rpc.program();
      added.version = rpc.version();
      added.number = rpc.procedure();
    }
    procedures.add(added);
    return added;
  }

  private static String name(Rpc rpc) {
    String version = Integer.toUnsignedString(rpc.version());
    if (rpc.procedureName() != null) {
      return (rpc.program() == Nfs.PROGRAM ? "NFSv" : "NFSACLv")
          + version
          + " "
          + rpc.procedureName();
    }
    return rpc.hasProcedure()
        ? ("program " + Integer.toUnsignedString(rpc.program()) + " v" + version)
            + (" procedure " + Integer.toUnsignedString(rpc.procedure()))
        : "unknown";
  }

  void print(Output out) {
    if (procedures.isEmpty()) {
      return;
    }
    var table = new Table(1, List.of("RPC latency (us)", "replies", "min", "median", "p99", "max"));
    for (Procedure p : procedures) {
      table.add(
          List.of(
              p.name,
              Long.toString(p.histogram.getTotalCount()),
              micros(p.minNs),
              micros(p.percentileNs(50)),
              micros(p.percentileNs(99)),
              micros(p.maxNs)));
    }
    out.line("");
    table.print(out);
  }

  void write(Json json) {
    json.openArray("latency");
    for (Procedure p : procedures) {
      json.open().text("procedure", p.name).number("replies", p.histogram.getTotalCount());
      json.number("minNs", p.minNs).number("medianNs", p.percentileNs(50));
      json.number("p99Ns", p.percentileNs(99)).number("maxNs", p.maxNs).close();
    }
    json.closeArray();
  }

  private static String micros(long ns) {
    return BigDecimal.valueOf(ns / 100, 1).toPlainString();
  }
}
