package io.restitch.rdma.mad;

/** The management classes, and where each keeps its data. */
public final class MgmtClass {
  /** Subnet management, routed by LID. */
  public static final int SMP_LID_ROUTED = 0x01;

  /** Subnet administration. */
  public static final int SA = 0x03;

  /** Performance management. */
  public static final int PERFORMANCE = 0x04;

  /** Baseboard management. */
  public static final int BASEBOARD = 0x05;

  /** Device management. */
  public static final int DEVICE_MANAGEMENT = 0x06;

  /** Communication management. */
  public static final int CM = 0x07;

  /** SNMP tunnelling. */
  public static final int SNMP = 0x08;

  /** Device administration. */
  public static final int DEVICE_ADMINISTRATION = 0x10;

  /** Boot management. */
  public static final int BOOT = 0x11;

  /** The boot information service. */
  public static final int BIS = 0x12;

  /** Congestion control. */
  public static final int CONGESTION = 0x21;

  /** Subnet management, along a directed route. */
  public static final int SMP_DIRECTED = 0x81;

  private MgmtClass() {}

  /** Tells whether a class is one of the two for subnet management packets. */
  public static boolean isSmp(int mgmtClass) {
    return mgmtClass == SMP_LID_ROUTED || mgmtClass == SMP_DIRECTED;
  }

  /** Tells whether a class is in vendor range 1, 0x09 to 0x0F. */
  public static boolean isVendorRange1(int mgmtClass) {
    return mgmtClass >= 0x09 && mgmtClass <= 0x0F;
  }

  /** Tells whether a class is in vendor range 2, 0x30 to 0x4F, whose MADs carry an OUI. */
  public static boolean isVendorRange2(int mgmtClass) {
    return mgmtClass >= 0x30 && mgmtClass <= 0x4F;
  }

  /** Tells whether every MAD of a class has an RMPP header, active or not. */
  public static boolean usesRmpp(int mgmtClass) {
    return switch (mgmtClass) {
      case SA, DEVICE_MANAGEMENT, DEVICE_ADMINISTRATION, BIS -> true;
      default -> isVendorRange2(mgmtClass);
    };
  }

  /** Returns where a class's data starts: after the common header, for a layout not known here. */
  public static int dataOffset(int mgmtClass) {
    return switch (mgmtClass) {
      case SA -> 56;
      case SMP_LID_ROUTED, SMP_DIRECTED, PERFORMANCE -> 64;
      case DEVICE_MANAGEMENT, DEVICE_ADMINISTRATION, BIS -> 64;
      default -> isVendorRange2(mgmtClass) ? 40 : MadHeader.LENGTH;
    };
  }

  /** Returns how many data bytes one MAD of a class holds. */
  public static int dataLength(int mgmtClass) {
    return isSmp(mgmtClass) ? 64 : Mad.LENGTH - dataOffset(mgmtClass);
  }
}
