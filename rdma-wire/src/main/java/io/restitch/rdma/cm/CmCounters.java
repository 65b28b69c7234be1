package io.restitch.rdma.cm;

/** What a {@link CmTracker} has seen so far. The values move as it does. */
public final class CmCounters {
  final Tally<CmVerdict> verdicts = new Tally<>(CmVerdict.values());
  final Tally<CmEnd> disconnects = new Tally<>(CmEnd.values());
  final Tally<CmEnd> failures = new Tally<>(CmEnd.values());
  long malformed;
  long connections;

  CmCounters() {}

  /** Returns how many messages were decoded. */
  public long messages() {
    return verdicts.total();
  }

  /** Returns how many messages had this verdict. */
  public long messages(CmVerdict verdict) {
    return verdicts.of(verdict);
  }

  /** Returns how many MADs of the CM class were no message. */
  public long malformed() {
    return malformed;
  }

  /** Returns how many connections were opened. */
  public long connections() {
    return connections;
  }

  /** Returns how many connections are being followed now. */
  public long open() {
    return connections - disconnects.total();
  }

  /** Returns how many connections ended this way. */
  public long disconnects(CmEnd end) {
    return disconnects.of(end);
  }

  /** Returns how many attempts never became a connection. */
  public long failures() {
    return failures.total();
  }

  /** Returns how many attempts ended this way. */
  public long failures(CmEnd end) {
    return failures.of(end);
  }

  /** Prints the totals, as in {@code messages=5 malformed=0 connections=1 open=0 failures=0}. */
  @Override
  public String toString() {
    return "messages=%d malformed=%d connections=%d open=%d failures=%d"
        .formatted(messages(), malformed, connections, open(), failures());
  }
}
