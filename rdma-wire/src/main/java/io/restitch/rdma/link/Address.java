package io.restitch.rdma.link;

import io.restitch.sequencing.Arguments;

/**
 * A reusable datagram address: a port, by LID or GID, and a queue pair on it.
 *
 * <p>As in a verbs address handle, the path bits and the GID index choose the <em>local</em> end of
 * the path. A new address is all zeros, and has no GID. It is mutable, so it is no map key.
 */
public final class Address {
  private int lid;
  private long gidHigh;
  private long gidLow;
  private int gidIndex;
  private int pathBits;
  private int qp;
  private int qkey;

  /** Creates an empty address. */
  public Address() {}

  /** Takes every field from {@code other}. */
  public Address set(Address other) {
    lid = other.lid;
    gidHigh = other.gidHigh;
    gidLow = other.gidLow;
    gidIndex = other.gidIndex;
    pathBits = other.pathBits;
    qp = other.qp;
    qkey = other.qkey;
    return this;
  }

  /** Returns the port's LID, which is 0 on RoCE. */
  public int lid() {
    return lid;
  }

  /** Sets the port's LID. */
  public Address lid(int lid) {
    this.lid = Arguments.within("lid", lid, 0, 0xFFFF);
    return this;
  }

  /** Tells whether the port is named by a GID, so that packets carry a GRH. */
  public boolean hasGid() {
    return (gidHigh | gidLow) != 0;
  }

  /** Returns the first eight bytes of the port's GID. */
  public long gidHigh() {
    return gidHigh;
  }

  /** Returns the last eight bytes of the port's GID. */
  public long gidLow() {
    return gidLow;
  }

  /** Sets the port's GID. Two zeros mean that there is none. */
  public Address gid(long high, long low) {
    gidHigh = high;
    gidLow = low;
    return this;
  }

  /** Returns the index of the local GID that packets to this address come from. */
  public int gidIndex() {
    return gidIndex;
  }

  /** Sets the index of the local GID that packets to this address come from. */
  public Address gidIndex(int gidIndex) {
    this.gidIndex = Arguments.within("gidIndex", gidIndex, 0, 0xFF);
    return this;
  }

  /** Returns the low bits of the local LID that packets to this address come from. */
  public int pathBits() {
    return pathBits;
  }

  /** Sets the low bits of the local LID that packets to this address come from. */
  public Address pathBits(int pathBits) {
    this.pathBits = Arguments.within("pathBits", pathBits, 0, 0x7F);
    return this;
  }

  /** Returns the queue pair number. */
  public int qp() {
    return qp;
  }

  /** Sets the queue pair number. */
  public Address qp(int qp) {
    this.qp = Arguments.within("qp", qp, 0, 0xFFFFFF);
    return this;
  }

  /** Returns the Q_Key. */
  public int qkey() {
    return qkey;
  }

  /** Sets the Q_Key. */
  public Address qkey(int qkey) {
    this.qkey = qkey;
    return this;
  }

  @Override
  public String toString() {
    String gid = hasGid() ? " gid=%016x%016x".formatted(gidHigh, gidLow) : "";
    return "lid=%d%s qp=%d qkey=0x%08x".formatted(lid, gid, qp, qkey);
  }
}
