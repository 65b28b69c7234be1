package io.restitch.rdma.cm;

/** A count for each constant of an enum. */
@SuppressWarnings("EnumOrdinal") // The index never leaves this class.
final class Tally<E extends Enum<E>> {
  private final long[] counts;
  private long total;

  Tally(E[] constants) {
    counts = new long[constants.length];
  }

  void add(E constant) {
    counts[constant.ordinal()]++;
    total++;
  }

  long of(E constant) {
    return counts[constant.ordinal()];
  }

  long total() {
    return total;
  }
}
