package io.restitch.rdma.ipoib;

/** The link header in front of an IP packet. */
public enum Framing {
  /** An Ethernet header, with up to two VLAN tags. */
  ETHERNET,
  /** The 4-byte {@link IpoibHeader}. */
  IPOIB
}
