package io.restitch.rdma.ipoib;

/** How the segments of one large send get their IPv4 identification. */
public enum IdRule {
  /** One more for each segment, modulo 65536, as Linux counts. */
  LINUX,
  /** One more for each segment, modulo 0x8000, as NDIS LSOv2 counts. */
  LSO_V2,
  /**
   * The same for all, as Linux's FIXEDID. Without DF that is unsafe, and {@link #LINUX} applies.
   */
  FIXED
}
