package io.restitch.rdma.cm;

/** What a message meant to the tracker. */
public enum CmVerdict {
  /** It began a handshake, or is the next step of a known one. */
  NEW,
  /** That step was seen before, or it is a REQ or REP that came after the end. Nothing changed. */
  REPEATED,
  /** It belongs to no known request. A REP is then kept for a while, in case its REQ is late. */
  UNMATCHED,
  /** It is a SIDR, LAP or APR message, which opens and closes nothing. */
  UNTRACKED
}
