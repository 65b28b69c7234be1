package io.restitch.examples.rdmadump;

import io.restitch.examples.rdmadump.Chart.Mark;
import io.restitch.examples.rdmadump.Chart.Series;
import io.restitch.sequencing.SerialSpace;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The points of a flow's requests, or of its responses, which are numbered apart. */
final class Trace {
  private final Map<Mark, Dots> marks = new EnumMap<>(Mark.class);
  private long first;
  private long latest;
  private long earliestNs = Long.MAX_VALUE;
  private long latestNs = Long.MIN_VALUE;
  private long packets;
  private long troubles;

  void add(Mark mark, long timeNs, int psn) {
    if (packets++ == 0) {
      first = psn;
      latest = psn;
    }
    latest = SerialSpace.BITS_24.unwrap(psn, latest);
    earliestNs = Math.min(earliestNs, timeNs);
    latestNs = Math.max(latestNs, timeNs);
    marks.computeIfAbsent(mark, _ -> new Dots()).add(timeNs, latest);
    if (mark != Mark.REQUEST && mark != Mark.RESPONSE) {
      troubles++;
    }
  }

  long earliestNs() {
    return earliestNs;
  }

  long latestNs() {
    return latestNs;
  }

  long packets() {
    return packets;
  }

  /** Returns how many packets were retransmitted, out of order or NAKs. */
  long troubles() {
    return troubles;
  }

  /** Returns how many points take memory. */
  int kept() {
    int kept = 0;
    for (Dots dots : marks.values()) {
      kept += dots.kept();
    }
    return kept;
  }

  /** Adds this trace's series to a panel, on the same side of the wrap as {@code beside}. */
  void addTo(List<Series> panel, Trace beside, long originNs) {
    long shift = SerialSpace.BITS_24.unwrap((int) first, beside.first) - first;
    marks.forEach(
        (mark, dots) ->
            panel.add(new Series(mark, dots.count(), dots.seconds(originNs), dots.psns(shift))));
  }
}
