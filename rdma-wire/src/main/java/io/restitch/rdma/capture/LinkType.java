package io.restitch.rdma.capture;

/** What a captured frame starts with: the LINKTYPE values of pcap and pcapng that are decoded. */
public enum LinkType {
  /** Ethernet. */
  ETHERNET(1),
  /** An IPv4 or IPv6 header. */
  RAW_IP(101),
  /** The 16-byte header of a Linux "cooked" capture. */
  SLL(113),
  /** An Endace record header, as {@code ibdump} writes. */
  ERF(197),
  /** The 40-byte pseudo-header and the IPoIB header. */
  IPOIB(242),
  /** An InfiniBand LRH. */
  INFINIBAND(247),
  /** The 20-byte header of {@code tcpdump -i any}. */
  SLL2(276),
  /** Anything else. {@link Frame#linkTypeCode()} tells what. */
  OTHER(-1);

  private final int code;

  LinkType(int code) {
    this.code = code;
  }

  /** Returns the LINKTYPE value, or -1 for {@link #OTHER}. */
  public int code() {
    return code;
  }

  static LinkType of(int code) {
    // DLT_RAW is 12 or 14 by platform; 228 and 229 hold one IP version each.
    if (code == 12 || code == 14 || code == 228 || code == 229) {
      return RAW_IP;
    }
    for (LinkType type : values()) {
      if (type.code == code) {
        return type;
      }
    }
    return OTHER;
  }
}
