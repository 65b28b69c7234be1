package io.restitch.rdma.mad;

import io.restitch.rdma.value.Hex;
import org.jspecify.annotations.Nullable;

/**
 * The specification's names for classes, methods and attributes. An unknown one is given in hex.
 */
public final class MadNames {
  private MadNames() {}

  /** Returns a class's name, as in {@code SA} or {@code Vendor0x34}. */
  public static String mgmtClass(int mgmtClass) {
    return appendClass(new StringBuilder(), mgmtClass).toString();
  }

  /** Returns a method's name in a class, as in {@code GetResp}. */
  public static String method(int mgmtClass, int method) {
    return appendMethod(new StringBuilder(), mgmtClass, method).toString();
  }

  /** Returns an attribute's name in a class, as in {@code PathRecord}. */
  public static String attribute(int mgmtClass, int attributeId) {
    return appendAttribute(new StringBuilder(), mgmtClass, attributeId).toString();
  }

  static StringBuilder appendClass(StringBuilder text, int mgmtClass) {
    boolean vendor = MgmtClass.isVendorRange1(mgmtClass) || MgmtClass.isVendorRange2(mgmtClass);
    return append(text.append(vendor ? "Vendor" : ""), className(mgmtClass), mgmtClass, 2);
  }

  static StringBuilder appendMethod(StringBuilder text, int mgmtClass, int method) {
    String own = mgmtClass == MgmtClass.SA ? saMethod(method) : null;
    return append(text, own != null ? own : commonMethod(method), method, 2);
  }

  static StringBuilder appendAttribute(StringBuilder text, int mgmtClass, int attributeId) {
    String own =
        switch (mgmtClass) {
          case MgmtClass.SMP_LID_ROUTED, MgmtClass.SMP_DIRECTED -> smpAttribute(attributeId);
          case MgmtClass.SA -> saAttribute(attributeId);
          case MgmtClass.PERFORMANCE -> performanceAttribute(attributeId);
          case MgmtClass.CM -> cmAttribute(attributeId);
          default -> null;
        };
    return append(text, own != null ? own : commonAttribute(attributeId), attributeId, 4);
  }

  private static StringBuilder append(
      StringBuilder text, @Nullable String name, int value, int digits) {
    return name != null ? text.append(name) : Hex.append(text, value, digits);
  }

  private static @Nullable String className(int mgmtClass) {
    return switch (mgmtClass) {
      case MgmtClass.SMP_LID_ROUTED -> "SMP";
      case MgmtClass.SA -> "SA";
      case MgmtClass.PERFORMANCE -> "PerfMgt";
      case MgmtClass.BASEBOARD -> "BM";
      case MgmtClass.DEVICE_MANAGEMENT -> "DevMgt";
      case MgmtClass.CM -> "CM";
      case MgmtClass.SNMP -> "SNMP";
      case MgmtClass.DEVICE_ADMINISTRATION -> "DevAdm";
      case MgmtClass.BOOT -> "Boot";
      case MgmtClass.BIS -> "BIS";
      case MgmtClass.CONGESTION -> "Congestion";
      case MgmtClass.SMP_DIRECTED -> "DirectedSMP";
      default -> null;
    };
  }

  private static @Nullable String commonMethod(int method) {
    return switch (method) {
      case MadMethod.GET -> "Get";
      case MadMethod.SET -> "Set";
      case MadMethod.SEND -> "Send";
      case MadMethod.TRAP -> "Trap";
      case MadMethod.REPORT -> "Report";
      case MadMethod.TRAP_REPRESS -> "TrapRepress";
      case MadMethod.GET_RESP -> "GetResp";
      case MadMethod.REPORT_RESP -> "ReportResp";
      default -> null;
    };
  }

  private static @Nullable String saMethod(int method) {
    return switch (method) {
      case MadMethod.GET_TABLE -> "GetTable";
      case MadMethod.GET_TRACE_TABLE -> "GetTraceTable";
      case MadMethod.GET_MULTI -> "GetMulti";
      case MadMethod.DELETE -> "Delete";
      case MadMethod.GET_TABLE_RESP -> "GetTableResp";
      case MadMethod.GET_MULTI_RESP -> "GetMultiResp";
      case MadMethod.DELETE_RESP -> "DeleteResp";
      default -> null;
    };
  }

  private static @Nullable String commonAttribute(int attributeId) {
    return switch (attributeId) {
      case 0x0001 -> "ClassPortInfo";
      case 0x0002 -> "Notice";
      case 0x0003 -> "InformInfo";
      default -> null;
    };
  }

  private static @Nullable String smpAttribute(int attributeId) {
    return switch (attributeId) {
      case 0x0010 -> "NodeDescription";
      case 0x0011 -> "NodeInfo";
      case 0x0012 -> "SwitchInfo";
      case 0x0014 -> "GUIDInfo";
      case 0x0015 -> "PortInfo";
      case 0x0016 -> "P_KeyTable";
      case 0x0017 -> "SLtoVLMappingTable";
      case 0x0018 -> "VLArbitrationTable";
      case 0x0019 -> "LinearForwardingTable";
      case 0x001A -> "RandomForwardingTable";
      case 0x001B -> "MulticastForwardingTable";
      case 0x0020 -> "SMInfo";
      case 0x0030 -> "VendorDiag";
      case 0x0031 -> "LedInfo";
      default -> null;
    };
  }

  private static @Nullable String saAttribute(int attributeId) {
    return switch (attributeId) {
      case 0x0011 -> "NodeRecord";
      case 0x0012 -> "PortInfoRecord";
      case 0x0013 -> "SLtoVLMappingTableRecord";
      case 0x0014 -> "SwitchInfoRecord";
      case 0x0015 -> "LinearForwardingTableRecord";
      case 0x0016 -> "RandomForwardingTableRecord";
      case 0x0017 -> "MulticastForwardingTableRecord";
      case 0x0018 -> "SMInfoRecord";
      case 0x0020 -> "LinkRecord";
      case 0x0030 -> "GuidInfoRecord";
      case 0x0031 -> "ServiceRecord";
      case 0x0033 -> "P_KeyTableRecord";
      case 0x0035 -> "PathRecord";
      case 0x0036 -> "VLArbitrationTableRecord";
      case 0x0038 -> "MCMemberRecord";
      case 0x0039 -> "TraceRecord";
      case 0x003A -> "MultiPathRecord";
      case 0x003B -> "ServiceAssociationRecord";
      case 0x00F3 -> "InformInfoRecord";
      default -> null;
    };
  }

  private static @Nullable String performanceAttribute(int attributeId) {
    return switch (attributeId) {
      case 0x0010 -> "PortSamplesControl";
      case 0x0011 -> "PortSamplesResult";
      case 0x0012 -> "PortCounters";
      case 0x001D -> "PortCountersExtended";
      default -> null;
    };
  }

  private static @Nullable String cmAttribute(int attributeId) {
    return switch (attributeId) {
      case 0x0010 -> "REQ";
      case 0x0011 -> "MRA";
      case 0x0012 -> "REJ";
      case 0x0013 -> "REP";
      case 0x0014 -> "RTU";
      case 0x0015 -> "DREQ";
      case 0x0016 -> "DREP";
      case 0x0017 -> "SIDR_REQ";
      case 0x0018 -> "SIDR_REP";
      case 0x0019 -> "LAP";
      case 0x001A -> "APR";
      default -> null;
    };
  }
}
