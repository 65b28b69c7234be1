package io.restitch.rdma.transport;

import org.jspecify.annotations.Nullable;

/** A member of a {@link KeyTable}, named by two addresses and one more word. */
class Keyed {
  final long sourceHigh;
  final long sourceLow;
  final long destinationHigh;
  final long destinationLow;
  final long rest;
  @Nullable Keyed nextInBucket;

  Keyed(Host source, Host destination, int qp) {
    sourceHigh = source.high();
    sourceLow = source.low();
    destinationHigh = destination.high();
    destinationLow = destination.low();
    rest = rest(source.lid(), destination.lid(), qp);
  }

  static long rest(int sourceLid, int destinationLid, int qp) {
    return ((long) sourceLid << 48) | ((long) destinationLid << 32) | qp;
  }
}
