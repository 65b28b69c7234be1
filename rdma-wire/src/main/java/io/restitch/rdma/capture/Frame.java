package io.restitch.rdma.capture;

import io.restitch.rdma.transport.Fabric;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.value.Hex;
import java.lang.foreign.MemorySegment;

/**
 * A reusable view of one captured frame, and of the network-layer packet that is left when its link
 * headers, VLAN tags and ERSPAN wrappers are taken off. It is valid until the capture moves on.
 */
public final class Frame {
  /** The {@link #etherType()} of IPv4. */
  public static final int IPV4 = 0x0800;

  /** The {@link #etherType()} of IPv6. */
  public static final int IPV6 = 0x86DD;

  /** The {@link #etherType()} of RoCEv1, which starts at the GRH. */
  public static final int ROCE_V1 = 0x8915;

  /** Stands for an {@link #etherType()} in native InfiniBand, which starts at the LRH. */
  public static final int INFINIBAND = 0x1_0000;

  /** Stands for an {@link #etherType()} when the link layer is of a kind that is not decoded. */
  public static final int UNKNOWN = -1;

  /** Stands for an {@link #etherType()} when the bytes end inside the link headers. */
  public static final int TRUNCATED = -2;

  private final LinkLayers layers = new LinkLayers();
  private MemorySegment buffer = MemorySegment.NULL;
  private LinkType linkType = LinkType.OTHER;
  private int linkTypeCode;
  private int interfaceId;
  private long number;
  private long timeNs;
  private int offset;
  private int capturedLength;
  private int wireLength;

  Frame() {}

  /** Sets the interface of the frames that follow. */
  void from(int interfaceId, LinkType linkType, int linkTypeCode) {
    this.interfaceId = interfaceId;
    this.linkType = linkType;
    this.linkTypeCode = linkTypeCode;
  }

  /** Becomes the next frame, {@code at} bytes into the window. A wire length too low is raised. */
  void next(Window window, int at, int capturedLength, int wireLength, long timeNs) {
    if (buffer != window.segment()) {
      buffer = window.segment();
    }
    this.number++;
    this.offset = window.start() + at;
    this.capturedLength = capturedLength;
    this.wireLength = Math.max(wireLength, capturedLength);
    this.timeNs = timeNs;
    layers.strip(linkType, window.array(), offset, capturedLength, this.wireLength);
  }

  /** Returns the frame's place in the capture, from 1. */
  public long number() {
    return number;
  }

  /** Returns the time of capture in nanoseconds since 1970. It may go back between frames. */
  public long timeNs() {
    return timeNs;
  }

  /** Returns the interface's number within its pcapng section, and 0 in a pcap file. */
  public int interfaceId() {
    return interfaceId;
  }

  /** Returns what the frame starts with. */
  public LinkType linkType() {
    return linkType;
  }

  /** Returns the LINKTYPE value as the file gives it. */
  public int linkTypeCode() {
    return linkTypeCode;
  }

  /** Returns the memory that holds the frame. The reader reuses it. */
  public MemorySegment buffer() {
    return buffer;
  }

  /** Returns where in {@link #buffer()} the first link header starts. */
  public long offset() {
    return offset;
  }

  /** Returns the bytes present from {@link #offset()}. */
  public int capturedLength() {
    return capturedLength;
  }

  /** Returns the frame's length before any snap length cut it; at least the captured length. */
  public int wireLength() {
    return wireLength;
  }

  /**
   * Returns the EtherType of the network-layer packet, or {@link #INFINIBAND}; or, when none was
   * found and its lengths are zero, {@link #UNKNOWN} or {@link #TRUNCATED}.
   */
  public int etherType() {
    return layers.etherType();
  }

  /** Returns where in {@link #buffer()} the network-layer packet starts. */
  public long networkOffset() {
    return layers.offset();
  }

  /** Returns the bytes present from {@link #networkOffset()}, any link trailer included. */
  public int networkCapturedLength() {
    return layers.capturedLength();
  }

  /** Returns the length from {@link #networkOffset()} before a snap length or a mirror cut it. */
  public int networkWireLength() {
    return layers.wireLength();
  }

  /** Tells whether the frame was captured on an IPoIB interface, cooked or not. */
  public boolean isIpoib() {
    return layers.isIpoib();
  }

  /** Aims {@code packet} at the RDMA packet in this frame, or tells why there is none. */
  public Packet.Result decode(Packet packet) {
    Fabric fabric;
    switch (etherType()) {
      case IPV4, IPV6 -> fabric = Fabric.ROCE_V2;
      case ROCE_V1 -> fabric = Fabric.ROCE_V1;
      case INFINIBAND -> fabric = Fabric.INFINIBAND;
      case TRUNCATED -> {
        return capturedLength < wireLength ? Packet.Result.CUT_IN_HEADERS : Packet.Result.MALFORMED;
      }
      default -> {
        return Packet.Result.NOT_RDMA;
      }
    }
    return packet.wrap(
        fabric,
        buffer,
        layers.offset(),
        layers.capturedLength(),
        layers.wireLength(),
        number,
        timeNs);
  }

  /** Appends a one-line description. */
  public StringBuilder appendTo(StringBuilder out) {
    out.append("frame ").append(number).append(' ').append(linkType);
    out.append(" captured=").append(capturedLength).append(" wire=").append(wireLength);
    return switch (etherType()) {
      case UNKNOWN -> out.append(" unknown");
      case TRUNCATED -> out.append(" truncated");
      case INFINIBAND -> out.append(" infiniband");
      default -> Hex.append(out.append(" etherType="), etherType());
    };
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }
}
