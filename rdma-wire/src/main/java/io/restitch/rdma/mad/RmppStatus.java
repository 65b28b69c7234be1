package io.restitch.rdma.mad;

/** The reasons that an RMPP STOP or ABORT gives. */
public final class RmppStatus {
  /** The receiver has no room: the one status of a STOP. */
  public static final int RESOURCES_EXHAUSTED = 1;

  /** The transfer took too long. */
  public static final int TOTAL_TIME_TOO_LONG = 118;

  /** The last segment has an impossible PayloadLength. */
  public static final int INCONSISTENT_LAST = 119;

  /** The First flag is not on segment 1 alone. */
  public static final int INCONSISTENT_FIRST = 120;

  /** The type is unknown. */
  public static final int BAD_TYPE = 121;

  /** An ACK allows less than it acknowledges. */
  public static final int WINDOW_TOO_SMALL = 122;

  /** An ACK is for a segment past the window or the end. */
  public static final int SEGMENT_TOO_BIG = 123;

  /** The status does not go with the type. */
  public static final int ILLEGAL_STATUS = 124;

  /** The version is not 1. */
  public static final int UNSUPPORTED_VERSION = 125;

  /** The sender ran out of retries. */
  public static final int TOO_MANY_RETRIES = 126;

  /** No reason is given. */
  public static final int UNSPECIFIED = 127;

  private RmppStatus() {}

  /** Returns a status in words. */
  public static String describe(int status) {
    return switch (status) {
      case 0 -> "normal";
      case RESOURCES_EXHAUSTED -> "resources exhausted";
      case TOTAL_TIME_TOO_LONG -> "total time too long";
      case INCONSISTENT_LAST -> "Last and PayloadLength disagree";
      case INCONSISTENT_FIRST -> "First and SegmentNumber disagree";
      case BAD_TYPE -> "bad type";
      case WINDOW_TOO_SMALL -> "window too small";
      case SEGMENT_TOO_BIG -> "segment number too big";
      case ILLEGAL_STATUS -> "illegal status";
      case UNSUPPORTED_VERSION -> "unsupported version";
      case TOO_MANY_RETRIES -> "too many retries";
      case UNSPECIFIED -> "unspecified";
      default -> "unknown";
    };
  }
}
