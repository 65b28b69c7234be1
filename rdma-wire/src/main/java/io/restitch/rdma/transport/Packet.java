package io.restitch.rdma.transport;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A reusable view of one InfiniBand or RoCE packet that has a BTH.
 *
 * <p>Wrapping checks every length against the packet's own, once, and allocates nothing. The other
 * methods mean something only after {@link Result#OK}, and for as long as the buffer is unchanged.
 * The header views belong to this packet and change with it; asking for one that the packet does
 * not have throws {@link IllegalStateException}, and one that the capture cut off is all zero. An
 * instance belongs to one thread.
 */
public final class Packet {
  /** What a run of bytes turned out to be. */
  public enum Result {
    /** A packet that is here through its BTH. What follows may be {@linkplain #isCut() cut}. */
    OK,
    /** Other traffic, or a later IP fragment, which does not show its port. */
    NOT_RDMA,
    /** Lengths that contradict each other or the frame, or an unknown transport version. */
    MALFORMED,
    /** The capture ends before the BTH does. */
    CUT_IN_HEADERS,
    /** The first IP fragment of a RoCEv2 packet. RoCE forbids fragments, so none are joined. */
    IP_FRAGMENT
  }

  /** What the check of a CRC found. */
  public enum Checksum {
    /** It is right. */
    GOOD,
    /** It is wrong. */
    BAD,
    /** It was not captured, or the fabric has none. */
    UNKNOWN
  }

  private static final Extension[] EXTENSIONS = Extension.values();

  private final Envelope envelope = new Envelope();
  private final Icrc icrc = new Icrc();
  private final Bth bth = envelope.bth;
  private final Rdeth rdeth = new Rdeth();
  private final Deth deth = new Deth();
  private final Xrceth xrceth = new Xrceth();
  private final Feth feth = new Feth();
  private final Reth reth = new Reth();
  private final AtomicEth atomicEth = new AtomicEth();
  private final Aeth aeth = new Aeth();
  private final AtomicAckEth atomicAckEth = new AtomicAckEth();
  private final ImmDt immDt = new ImmDt();
  private final Ieth ieth = new Ieth();
  private long frame;
  private long timeNs;
  private int payloadStart;
  private int payloadWireLength;
  private boolean icrcChecked;
  private boolean icrcGood;

  /** Creates a view of no packet. */
  public Packet() {}

  /**
   * Aims the view at a packet. Bytes after its end, such as an Ethernet trailer, are ignored.
   *
   * @param offset where the LRH, the GRH or the IP header starts, as the fabric has it
   * @param capturedLength how many bytes are there
   * @param wireLength how many were sent: more than {@code capturedLength} if a capture cut them
   * @param frame the packet's number in its capture, or any other label
   * @param timeNs when it was seen
   */
  public Result wrap(
      Fabric fabric,
      MemorySegment buffer,
      long offset,
      int capturedLength,
      int wireLength,
      long frame,
      long timeNs) {
    Objects.checkFromIndexSize(offset, capturedLength, buffer.byteSize());
    this.frame = frame;
    this.timeNs = timeNs;
    icrcChecked = false;
    Result result =
        envelope.wrap(fabric, buffer, offset, capturedLength, Math.max(wireLength, capturedLength));
    if (result != Result.OK) {
      return result;
    }

    payloadStart = envelope.bthStart + opcode().headersLength();
    payloadWireLength = envelope.end - Icrc.LENGTH - bth.padCount() - payloadStart;
    payloadStart = Math.min(payloadStart, capturedLength);
    return payloadWireLength < 0 || bth.version() != 0 ? Result.MALFORMED : Result.OK;
  }

  /** Aims the view at the IPv4 or IPv6 header of a RoCEv2 packet. See {@link #wrap}. */
  public Result wrapIp(
      MemorySegment buffer,
      long offset,
      int capturedLength,
      int wireLength,
      long frame,
      long timeNs) {
    return wrap(Fabric.ROCE_V2, buffer, offset, capturedLength, wireLength, frame, timeNs);
  }

  /** Returns what carried the packet. */
  public Fabric fabric() {
    return envelope.fabric;
  }

  /** Returns the frame number that the packet was wrapped with. */
  public long frame() {
    return frame;
  }

  /** Returns the time that the packet was wrapped with. */
  public long timeNs() {
    return timeNs;
  }

  /** Returns the sender, as a new object. */
  public Host source() {
    return new Host(sourceHigh(), sourceLow(), sourceLid());
  }

  /** Returns the receiver, as a new object. */
  public Host destination() {
    return new Host(destinationHigh(), destinationLow(), destinationLid());
  }

  /** Returns the {@link Host#high()} of the sender. */
  public long sourceHigh() {
    return envelope.sourceHigh;
  }

  /** Returns the {@link Host#low()} of the sender. */
  public long sourceLow() {
    return envelope.sourceLow;
  }

  /** Returns the sender's LID, which is 0 on RoCE. */
  public int sourceLid() {
    return envelope.sourceLid;
  }

  /** Returns the {@link Host#high()} of the receiver. */
  public long destinationHigh() {
    return envelope.destinationHigh;
  }

  /** Returns the {@link Host#low()} of the receiver. */
  public long destinationLow() {
    return envelope.destinationLow;
  }

  /** Returns the receiver's LID, which is 0 on RoCE. */
  public int destinationLid() {
    return envelope.destinationLid;
  }

  /** Returns the opcode, which tells the extended headers that are here. */
  public Opcode opcode() {
    return Opcode.of(bth.opcode());
  }

  /** Returns the destination queue pair. */
  public int destQp() {
    return bth.destQp();
  }

  /** Returns the packet sequence number. */
  public int psn() {
    return bth.psn();
  }

  /** Returns the buffer that holds the packet. */
  public MemorySegment buffer() {
    return envelope.buffer;
  }

  /** Returns where the packet starts in its buffer. */
  public long offset() {
    return envelope.offset;
  }

  /** Returns the length as sent, from the packet's first header through its ICRC. */
  public int wireLength() {
    return envelope.end;
  }

  /** Returns where the BTH starts in the buffer. */
  public long bthOffset() {
    return envelope.offset + envelope.bthStart;
  }

  /**
   * Returns where the payload starts in the buffer, or where the capture ends if that is before.
   */
  public long payloadOffset() {
    return envelope.offset + payloadStart;
  }

  /** Returns how many payload bytes are here, without the pad. */
  public int payloadLength() {
    return Math.min(payloadWireLength, envelope.captured - payloadStart);
  }

  /** Returns how many payload bytes were sent, without the pad. */
  public int payloadWireLength() {
    return payloadWireLength;
  }

  /** Tells whether the capture ends before the ICRC does. */
  public boolean isCut() {
    return envelope.captured < envelope.end;
  }

  /** Tells whether the packet has a GRH, as on RoCEv1 and routed InfiniBand. */
  public boolean hasGrh() {
    return envelope.hasGrh;
  }

  /** Tells whether the opcode brings an extended header, and the capture has all of it. */
  public boolean has(Extension extension) {
    return opcode().has(extension) && startOf(extension) + extension.length() <= envelope.captured;
  }

  /** Returns the BTH. */
  public Bth bth() {
    return bth;
  }

  /** Returns the LRH of a native InfiniBand packet. */
  public Lrh lrh() {
    return present(fabric() == Fabric.INFINIBAND, envelope.lrh, "LRH");
  }

  /** Returns the GRH. */
  public Grh grh() {
    return present(hasGrh(), envelope.grh, "GRH");
  }

  /** Returns the {@link Extension#RDETH}. */
  public Rdeth rdeth() {
    return read(rdeth, Extension.RDETH);
  }

  /** Returns the {@link Extension#DETH}. */
  public Deth deth() {
    return read(deth, Extension.DETH);
  }

  /** Returns the {@link Extension#XRCETH}. */
  public Xrceth xrceth() {
    return read(xrceth, Extension.XRCETH);
  }

  /** Returns the {@link Extension#FETH}. */
  public Feth feth() {
    return read(feth, Extension.FETH);
  }

  /** Returns the {@link Extension#RETH}. */
  public Reth reth() {
    return read(reth, Extension.RETH);
  }

  /** Returns the {@link Extension#ATOMIC_ETH}. */
  public AtomicEth atomicEth() {
    return read(atomicEth, Extension.ATOMIC_ETH);
  }

  /** Returns the {@link Extension#AETH}. */
  public Aeth aeth() {
    return read(aeth, Extension.AETH);
  }

  /** Returns the {@link Extension#ATOMIC_ACK_ETH}. */
  public AtomicAckEth atomicAckEth() {
    return read(atomicAckEth, Extension.ATOMIC_ACK_ETH);
  }

  /** Returns the {@link Extension#IMMDT}. */
  public ImmDt immDt() {
    return read(immDt, Extension.IMMDT);
  }

  /** Returns the {@link Extension#IETH}. */
  public Ieth ieth() {
    return read(ieth, Extension.IETH);
  }

  /** Returns any of the extended headers. */
  public Header header(Extension extension) {
    return switch (extension) {
      case RDETH -> rdeth();
      case DETH -> deth();
      case XRCETH -> xrceth();
      case FETH -> feth();
      case RETH -> reth();
      case ATOMIC_ETH -> atomicEth();
      case AETH -> aeth();
      case ATOMIC_ACK_ETH -> atomicAckEth();
      case IMMDT -> immDt();
      case IETH -> ieth();
    };
  }

  /** Checks the ICRC. The work is done on the first call for a packet, and not before. */
  public Checksum icrc() {
    if (isCut()) {
      return Checksum.UNKNOWN;
    }
    if (!icrcChecked) {
      icrcGood = icrc.check(fabric(), buffer(), offset(), envelope.bthStart, envelope.end);
      icrcChecked = true;
    }
    return icrcGood ? Checksum.GOOD : Checksum.BAD;
  }

  /** Checks the VCRC of a native InfiniBand packet, if the capture kept it. */
  public Checksum vcrc() {
    if (fabric() != Fabric.INFINIBAND || envelope.captured < envelope.end + Vcrc.LENGTH) {
      return Checksum.UNKNOWN;
    }
    int stored = Vcrc.read(buffer(), offset() + envelope.end);
    return stored == Vcrc.compute(buffer(), offset(), envelope.end) ? Checksum.GOOD : Checksum.BAD;
  }

  /** Prints the hosts, the opcode, every header and the payload's length on one line. */
  public StringBuilder appendTo(StringBuilder out) {
    Host.append(out, sourceHigh(), sourceLow(), sourceLid()).append(" > ");
    Host.append(out, destinationHigh(), destinationLow(), destinationLid()).append(' ');
    opcode().appendTo(out).append(" length=").append(payloadWireLength);
    Header.flag(out, " cut", isCut());
    if (fabric() == Fabric.INFINIBAND) {
      lrh().appendTo(out.append(" | "));
    }
    if (hasGrh()) {
      grh().appendTo(out.append(" | "));
    }
    bth.appendTo(out.append(" | "));
    for (Extension extension : EXTENSIONS) {
      if (has(extension)) {
        header(extension).appendTo(out.append(" | "));
      }
    }
    return out;
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  private <H extends Header> H read(H header, Extension extension) {
    envelope.read(header, startOf(extension), extension.length());
    return header;
  }

  private int startOf(Extension extension) {
    return envelope.bthStart + opcode().offsetOf(extension);
  }

  private static <H extends Header> H present(boolean present, H header, String name) {
    if (!present) {
      throw new IllegalStateException("the packet has no " + name);
    }
    return header;
  }
}
