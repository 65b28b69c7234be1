package io.restitch.rdma.verbs;

/** What a peer that knows a region's R_Key may do to it. Local use needs no permission. */
public enum Access {
  /** The peer may READ it. */
  REMOTE_READ(VerbsAbi.IBV_ACCESS_REMOTE_READ),
  /** The peer may WRITE it. */
  REMOTE_WRITE(VerbsAbi.IBV_ACCESS_REMOTE_WRITE),
  /** The peer may run atomics on it. */
  REMOTE_ATOMIC(VerbsAbi.IBV_ACCESS_REMOTE_ATOMIC);

  private final int flag;

  Access(int flag) {
    this.flag = flag;
  }

  static int flags(Access... accesses) {
    int flags = 0;
    for (Access access : accesses) {
      flags |= access.flag;
    }
    return flags;
  }
}
