package io.restitch.benchmarks.runner;

import java.util.Locale;

/**
 * One line of the report.
 *
 * @param work what was timed
 * @param oursNs our time
 * @param peer the peer's name, or empty for work that has none
 * @param peerNs the peer's time, or NaN if it could not be run
 * @param allocatedBytes our garbage for one operation, or NaN where it was not measured
 * @param target the least ratio of the peer's time to ours, or 0 for none
 */
record Row(
    String work, double oursNs, String peer, double peerNs, double allocatedBytes, double target) {
  private static final String LAYOUT = "%-58s %9s  %-24s %9s %8s %7s %7s  %s";
  static final String HEADING =
      LAYOUT
          .formatted("work", "ours", "peer", "its time", "ratio", "bytes", "target", "")
          .stripTrailing();

  /** JMH's own set-up shows as a fraction of a byte; the smallest object takes sixteen. */
  private static final double NO_GARBAGE_BYTES = 1;

  double ratio() {
    return peerNs / oursNs;
  }

  /**
   * Tells whether the ratio reaches the target with no garbage. A peer that did not run is short.
   */
  boolean isMet() {
    return ratio() >= target && !(allocatedBytes >= NO_GARBAGE_BYTES);
  }

  @Override
  public String toString() {
    return LAYOUT
        .formatted(
            work,
            time(oursNs),
            peer,
            time(peerNs),
            number("%.2fx", ratio()),
            number("%.1f", allocatedBytes),
            target == 0 ? "-" : number("%.2fx", target),
            target == 0 ? "" : isMet() ? "met" : "short")
        .stripTrailing();
  }

  private static String time(double ns) {
    if (ns < 1e4) {
      return number("%.1f ns", ns);
    }
    return ns < 1e7 ? number("%.1f us", ns / 1e3) : number("%.0f ms", ns / 1e6);
  }

  private static String number(String format, double value) {
    return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, format, value);
  }
}
