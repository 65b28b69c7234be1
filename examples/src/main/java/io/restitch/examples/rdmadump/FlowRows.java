package io.restitch.examples.rdmadump;

import io.restitch.rdma.transport.Flow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The summary's row for each flow that has ended, and their totals. Rows go out in pages, each in
 * the order in which its flows appeared, so any number of flows takes the same memory.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals index an array of totals, and never leave the class.
final class FlowRows {
  private static final int PAGE = 4096;
  private static final Count[] COUNTS = Count.values();

  private final List<Flow> page = new ArrayList<>();
  private final long[] totals = new long[COUNTS.length];
  private final Output out;
  private final @Nullable Json json;
  private long count;

  /** Prints a table, or with {@code json} the elements of an array. */
  FlowRows(Output out, @Nullable Json json) {
    this.out = out;
    this.json = json;
  }

  void add(Flow flow) {
    if (page.size() == PAGE) {
      flush(false);
    }
    page.add(flow);
    count++;
    for (Count each : COUNTS) {
      totals[each.ordinal()] += each.of(flow.counters());
    }
  }

  void end() {
    if (count > 0) {
      flush(true);
    }
  }

  long count() {
    return count;
  }

  long total(Count of) {
    return totals[of.ordinal()];
  }

  private void flush(boolean last) {
    page.sort((a, b) -> Long.compare(a.id(), b.id()));
    if (json == null) {
      print(last);
    } else {
      write(json);
    }
    page.clear();
  }

  private void print(boolean last) {
    var headings = new ArrayList<>(List.of("source", "destination", "qp", "type"));
    for (Count each : COUNTS) {
      if (each.heading != null) {
        headings.add(each.heading);
      }
    }
    var table = new Table(2, headings);
    for (Flow flow : page) {
      table.add(
          row(
              each -> each.of(flow.counters()),
              flow.source().toString(),
              flow.destination().toString(),
              Integer.toString(flow.destQp()),
              flow.service().name()));
    }
    if (last && count > 1) {
      table.add(row(this::total, "total", "", "", ""));
    }
    table.print(out);
    out.line("");
  }

  private static List<String> row(ToLongFunction<Count> values, String... names) {
    var cells = new ArrayList<>(List.of(names));
    for (Count each : COUNTS) {
      if (each.heading != null) {
        cells.add(Long.toString(values.applyAsLong(each)));
      }
    }
    return cells;
  }

  private void write(Json json) {
    for (Flow flow : page) {
      json.open().route(flow.source(), flow.destination(), flow.destQp());
      json.text("service", flow.service().name());
      for (Count each : COUNTS) {
        json.number(each.field, each.of(flow.counters()));
      }
      json.close();
    }
  }
}
