package io.restitch.rdma.transport;

/** The headers that may follow a BTH, in the order in which they do. */
public enum Extension {
  /** See {@link Rdeth}. */
  RDETH(Rdeth.LENGTH),
  /** See {@link Deth}. */
  DETH(Deth.LENGTH),
  /** See {@link Xrceth}. */
  XRCETH(Xrceth.LENGTH),
  /** See {@link Feth}. */
  FETH(Feth.LENGTH),
  /** See {@link Reth}. */
  RETH(Reth.LENGTH),
  /** See {@link AtomicEth}. */
  ATOMIC_ETH(AtomicEth.LENGTH),
  /** See {@link Aeth}. */
  AETH(Aeth.LENGTH),
  /** See {@link AtomicAckEth}. */
  ATOMIC_ACK_ETH(AtomicAckEth.LENGTH),
  /** See {@link ImmDt}. */
  IMMDT(ImmDt.LENGTH),
  /** See {@link Ieth}. */
  IETH(Ieth.LENGTH);

  private final int length;

  Extension(int length) {
    this.length = length;
  }

  /** Returns the encoded length in bytes. */
  public int length() {
    return length;
  }

  @SuppressWarnings("EnumOrdinal") // The bits never leave this package.
  int bit() {
    return 1 << ordinal();
  }
}
