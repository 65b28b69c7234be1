package io.restitch.rdma.dapl;

/**
 * The three shapes of the header. A message's version does not settle its shape: version 6 has two,
 * and a new listener answers an old initiator in the old one.
 */
public enum DaplLayout {
  /** Version 6 before December 2010, without connection ids: 146 bytes. */
  EARLY,
  /** Later version 6, and version 7: 150 bytes, of which the last two are filler. */
  PADDED,
  /** Version 8 and later: 148 bytes. */
  COMPACT;

  private static final int ADDRESSES = 4;

  /** Returns the layout in which a version starts a handshake. */
  public static DaplLayout of(int version) {
    return version < Fields.WIDE_PORTS_SINCE ? PADDED : COMPACT;
  }

  /** Returns the length of a message without private data. */
  public int headerLength() {
    return fieldsLength() + (this == COMPACT ? 0 : 2);
  }

  boolean suits(int version) {
    return this != EARLY || version == DaplMessage.MIN_VERSION;
  }

  int fieldsLength() {
    return sourceOffset() + ADDRESSES * DaplAddress.LENGTH;
  }

  int sourceOffset() {
    return this == EARLY ? 32 : 36;
  }

  int destinationOffset() {
    return sourceOffset() + DaplAddress.LENGTH;
  }
}
