package io.restitch.rdma.mad;

import io.restitch.sequencing.Arguments;

/** The limits on incoming transfers, which an agent and a tracker share. */
record TransferLimits(int maxTransfers, long maxBytes) {
  TransferLimits {
    Arguments.within("maxTransfers", maxTransfers, 1, 1 << 22);
    Arguments.within("maxBytes", maxBytes, 2 * Mad.LENGTH, 1L << 31);
  }

  static TransferLimits defaults() {
    long heap = Runtime.getRuntime().maxMemory();
    return new TransferLimits(Math.clamp(heap / 16384, 1, 1 << 16), Math.min(1L << 29, heap / 16));
  }

  /** Returns the length of the longest message, which leaves room for others beside it. */
  int maxMessageBytes() {
    return (int) (maxBytes / 2);
  }

  /** Returns enough fragments that only the limit on bytes stops full segments. */
  int maxFragments() {
    return (int) (maxBytes / 128) + maxTransfers + 1;
  }

  /** Returns the limit on open and remembered transfers together. */
  int maxSessions() {
    return 8 * maxTransfers;
  }
}
