package io.restitch.testkit;

/** Something that a generated stream may contain. */
public enum Hazard {
  /** Numbers that start just short of the end of their space. */
  WRAP,
  /** Fragments that never arrive. */
  LOSS,
  /** Fragments that later ones overtake. */
  REORDERING,
  /** Fragments that arrive again, at any later time. */
  REPEATS,
  /** Fragments that arrive again with other bytes. The first copy must win. */
  CONFLICTS,
  /** Several flows with equal numbers, whose fragments alternate. */
  INTERLEAVED_FLOWS,
  /** A flow that goes on once at a number half the space away. */
  RESTARTS
}
