package io.restitch.reassembly;

/** What became of a fragment offered to a {@link ReassemblyTable}. */
public enum Outcome {
  /** It completed a message, which has been delivered. */
  DELIVERED,
  /** It waits for the rest of its message. */
  HELD,
  /** Its number was held, delivered or skipped already. */
  DUPLICATE,
  /** A copy with other bytes or another position is held, and stays. */
  CONFLICT,
  /** Its number had been given up. */
  LATE,
  /** Its own message is past a limit, and has been reported as dropped. */
  DROPPED
}
