package io.restitch.examples.rdmadump;

import java.util.Arrays;

/**
 * The points of one series of a plot, in bounded memory. When there are too many, those that lie
 * close to the point before them are left out, so a lone point survives among millions.
 */
final class Dots {
  static final int MAX_KEPT = 2048;

  private long[] timesNs = new long[4];
  private long[] psns = new long[4];
  private int kept;
  private long count;
  private double closeNs;
  private double closePsns;

  /** Adds a point, whose PSN is unwrapped. */
  void add(long timeNs, long psn) {
    count++;
    if (kept == MAX_KEPT) {
      thin();
    } else if (kept == psns.length) {
      timesNs = Arrays.copyOf(timesNs, 2 * kept);
      psns = Arrays.copyOf(psns, 2 * kept);
    }
    keep(timeNs, psn);
  }

  /** Returns how many points were added. */
  long count() {
    return count;
  }

  int kept() {
    return kept;
  }

  /** Returns the times of the kept points, in seconds after {@code originNs}. */
  double[] seconds(long originNs) {
    return Arrays.stream(timesNs, 0, kept).mapToDouble(ns -> (ns - originNs) / 1e9).toArray();
  }

  /** Returns the PSNs of the kept points, each moved by {@code shift}. */
  double[] psns(long shift) {
    return Arrays.stream(psns, 0, kept).mapToDouble(psn -> (double) (psn + shift)).toArray();
  }

  private void keep(long timeNs, long psn) {
    if (kept > 0
        && Math.abs((double) timeNs - timesNs[kept - 1]) < closeNs
        && Math.abs((double) psn - psns[kept - 1]) < closePsns) {
      return;
    }
    timesNs[kept] = timeNs;
    psns[kept++] = psn;
  }

  private void thin() {
    double spanNs = span(timesNs);
    double spanPsns = span(psns);
    // "Close" starts at less than a pixel, and grows until a quarter of the room is free.
    for (double share = 1.0 / MAX_KEPT; kept > MAX_KEPT * 3 / 4; share *= 1.25) {
      closeNs = Math.max(closeNs, spanNs * share);
      closePsns = Math.max(closePsns, spanPsns * share);
      int before = kept;
      kept = 0;
      for (int i = 0; i < before; i++) {
        keep(timesNs[i], psns[i]);
      }
    }
  }

  private static double span(long[] values) {
    var range = Arrays.stream(values).summaryStatistics();
    return (double) range.getMax() - range.getMin() + 1;
  }
}
