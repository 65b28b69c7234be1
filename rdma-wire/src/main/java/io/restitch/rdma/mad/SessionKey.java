package io.restitch.rdma.mad;

import io.restitch.sequencing.DuplicateSessionDetector;

/** The reusable, exact identity of a session, as a {@link DuplicateSessionDetector} takes it. */
final class SessionKey {
  private long tid;
  private long portHigh;
  private long portLow;
  private long rest;

  /** Names an incoming transfer as Linux does, with the sending port's GID added. */
  SessionKey transfer(MadHeader header, int method, long portHigh, long portLow, int lid, int qp) {
    int kind = header.mgmtClass() << 16 | header.classVersion() << 8 | method;
    return set(header.tid(), portHigh, portLow, (long) lid << 48 | (long) qp << 24 | kind);
  }

  SessionKey set(SessionKey other) {
    return set(other.tid, other.portHigh, other.portLow, other.rest);
  }

  SessionKey set(long tid, long portHigh, long portLow, long rest) {
    this.tid = tid;
    this.portHigh = portHigh;
    this.portLow = portLow;
    this.rest = rest;
    return this;
  }

  boolean matches(SessionKey other) {
    return tid == other.tid
        && portHigh == other.portHigh
        && portLow == other.portLow
        && rest == other.rest;
  }

  DuplicateSessionDetector.Result openIn(
      DuplicateSessionDetector sessions, long value, long nowNs) {
    return sessions.open(tid, portHigh, portLow, rest, value, nowNs);
  }

  long valueIn(DuplicateSessionDetector sessions, long absent) {
    return sessions.value(tid, portHigh, portLow, rest, absent);
  }

  void finishIn(DuplicateSessionDetector sessions, long nowNs) {
    sessions.finish(tid, portHigh, portLow, rest, nowNs);
  }

  void cancelIn(DuplicateSessionDetector sessions) {
    sessions.cancel(tid, portHigh, portLow, rest);
  }
}
