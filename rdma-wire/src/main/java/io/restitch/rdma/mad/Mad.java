package io.restitch.rdma.mad;

/** What every management datagram has in common: its size, its queue pairs and its status bits. */
public final class Mad {
  /** The length of a MAD on the wire. */
  public static final int LENGTH = 256;

  /** The base version of InfiniBand and RoCE. */
  public static final int BASE_VERSION = 1;

  /** The queue pair of the subnet management classes. */
  public static final int SMI_QP = 0;

  /** The queue pair of all other classes. */
  public static final int GSI_QP = 1;

  /** The Q_Key of {@link #GSI_QP}. */
  public static final int GSI_QKEY = 0x80010000;

  /** Status: the responder is busy. */
  public static final int STATUS_BUSY = 0x0001;

  /** Status: the request must go elsewhere. */
  public static final int STATUS_REDIRECT = 0x0002;

  /** The status bits that hold one of the four codes below. */
  public static final int STATUS_CODE_MASK = 0x001C;

  /** Status: the base or class version is not supported. */
  public static final int STATUS_BAD_VERSION = 1 << 2;

  /** Status: the method is not supported. */
  public static final int STATUS_UNSUPPORTED_METHOD = 2 << 2;

  /** Status: the method is not supported for this attribute. */
  public static final int STATUS_UNSUPPORTED_ATTRIBUTE = 3 << 2;

  /** Status: the attribute or its modifier holds a bad value. */
  public static final int STATUS_BAD_VALUE = 7 << 2;

  private Mad() {}
}
