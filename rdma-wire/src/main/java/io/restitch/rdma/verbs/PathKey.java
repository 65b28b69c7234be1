package io.restitch.rdma.verbs;

import io.restitch.rdma.link.Address;

/** The part of an address that chooses a path. A key in a map must not be set again. */
final class PathKey {
  private long gidHigh;
  private long gidLow;
  private int rest;

  PathKey set(Address to) {
    gidHigh = to.gidHigh();
    gidLow = to.gidLow();
    rest = to.lid() << 16 | to.gidIndex() << 8 | to.pathBits();
    return this;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof PathKey key
        && gidHigh == key.gidHigh
        && gidLow == key.gidLow
        && rest == key.rest;
  }

  @Override
  public int hashCode() {
    return Long.hashCode((gidHigh * 31 + gidLow) * 31 + rest);
  }
}
