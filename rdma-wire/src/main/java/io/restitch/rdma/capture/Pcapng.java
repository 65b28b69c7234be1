package io.restitch.rdma.capture;

import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The pcapng format (draft-ietf-opsawg-pcapng): blocks, in sections that each have their own byte
 * order and interfaces. Blocks that hold no frame are checked and skipped.
 */
final class Pcapng extends Format {
  /** The first block's type, the same in both byte orders. */
  static final int SECTION_HEADER = 0x0A0D0D0A;

  static final int MAX_INTERFACES = 65_536;

  private static final int INTERFACE_DESCRIPTION = 1;
  private static final int OBSOLETE_PACKET = 2;
  private static final int SIMPLE_PACKET = 3;
  private static final int ENHANCED_PACKET = 6;
  private static final int BYTE_ORDER_MAGIC = 0x1A2B3C4D;
  private static final int MIN_BLOCK_BYTES = 12;
  private static final int OPTION_END = 0;
  private static final int OPTION_TIME_RESOLUTION = 9;
  private static final int OPTION_TIME_OFFSET = 14;

  private final List<Interface> interfaces = new ArrayList<>();

  Pcapng(Window window, Frame frame) throws IOException {
    super(window, frame);
    int length = block();
    section(length);
    window.advance(length);
  }

  @Override
  boolean next() throws IOException {
    boolean found = false;
    while (!found && window.require(1)) {
      int length = block();
      found = true;
      switch (window.i32(0)) {
        case ENHANCED_PACKET -> packet(length, window.u32(8));
        case OBSOLETE_PACKET -> packet(length, window.u16(8));
        case SIMPLE_PACKET -> simplePacket(length);
        default -> {
          metadata(length);
          found = false;
        }
      }
      window.advance(length);
    }
    return found;
  }

  /** Makes the next block available and returns its length. */
  private int block() throws IOException {
    require(MIN_BLOCK_BYTES, "a block");
    if (window.i32(0) == SECTION_HEADER) {
      window.order(window.u8(8) == 0x1A ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
      if (window.i32(8) != BYTE_ORDER_MAGIC) {
        throw damaged("a section header has no byte-order mark");
      }
    }
    int length = window.i32(4);
    if (length < MIN_BLOCK_BYTES || length > MAX_RECORD_BYTES || (length & 3) != 0) {
      throw impossibleLength();
    }
    require(length, "a block");
    if (window.i32(length - 4) != length) {
      throw damaged(
          "a block starts with length " + length + " and ends with " + window.u32(length - 4));
    }
    return length;
  }

  private CaptureException impossibleLength() {
    return damaged(
        "a block claims "
            + window.u32(4)
            + " bytes, not a multiple of 4 from 12 to "
            + MAX_RECORD_BYTES);
  }

  private void packet(int length, long interfaceId) throws CaptureException {
    atLeast(32, length, "a packet block");
    long captured = window.u32(20);
    if (captured > length - 32) {
      throw damaged("a frame claims " + captured + " bytes in a block of " + length);
    }
    long timeNs = select(interfaceId).timeNs(window.u32(12) << 32 | window.u32(16));
    frame.next(window, 28, (int) captured, window.i32(24), timeNs);
  }

  /** A simple packet has no time, so it keeps that of the frame before it. */
  private void simplePacket(int length) throws CaptureException {
    atLeast(16, length, "a simple packet block");
    long captured = Math.min(Math.min(window.u32(8), select(0).snapLength), length - 16);
    frame.next(window, 12, (int) captured, window.i32(8), frame.timeNs());
  }

  private Interface select(long id) throws CaptureException {
    if (id >= interfaces.size()) {
      throw damaged("a frame names interface " + id + ", which its section has not described");
    }
    Interface selected = interfaces.get((int) id);
    frame.from((int) id, selected.linkType, selected.linkTypeCode);
    return selected;
  }

  private void metadata(int length) throws CaptureException {
    switch (window.i32(0)) {
      case SECTION_HEADER -> section(length);
      case INTERFACE_DESCRIPTION -> describeInterface(length);
      default -> {}
    }
  }

  private void section(int length) throws CaptureException {
    atLeast(28, length, "a section header");
    if (window.u16(12) != 1) {
      throw damaged("pcapng version " + window.u16(12) + "." + window.u16(14) + " is unknown");
    }
    interfaces.clear();
  }

  private void describeInterface(int length) throws CaptureException {
    atLeast(20, length, "an interface description");
    if (interfaces.size() == MAX_INTERFACES) {
      throw damaged("a section describes more than " + MAX_INTERFACES + " interfaces");
    }
    int resolution = 6;
    long offsetSeconds = 0;
    int at = 16;
    while (at < length - 4 && window.u16(at) != OPTION_END) {
      int code = window.u16(at);
      int valueBytes = window.u16(at + 2);
      if (at + 4 + valueBytes > length - 4) {
        throw damaged("an option of " + valueBytes + " bytes runs past its interface description");
      }
      if (code == OPTION_TIME_RESOLUTION && valueBytes == 1) {
        resolution = window.u8(at + 4);
      } else if (code == OPTION_TIME_OFFSET && valueBytes == 8) {
        offsetSeconds = window.i64(at + 4);
      }
      at += 4 + ((valueBytes + 3) & ~3);
    }
    interfaces.add(new Interface(window.u16(8), window.u32(12), resolution, offsetSeconds));
  }

  private void atLeast(int least, int length, String what) throws CaptureException {
    if (length < least) {
      throw damaged(what + " needs " + least + " bytes and claims " + length);
    }
  }

  private static final class Interface {
    final int linkTypeCode;
    final LinkType linkType;
    final long snapLength;
    private final int resolution;
    private final long offsetNs;

    Interface(int linkTypeCode, long snapLength, int resolution, long offsetSeconds) {
      this.linkTypeCode = linkTypeCode;
      this.linkType = LinkType.of(linkTypeCode);
      this.snapLength = snapLength == 0 ? Long.MAX_VALUE : snapLength;
      this.resolution = resolution;
      this.offsetNs = offsetSeconds * NS_PER_SECOND;
    }

    /** A tick is 10^-n seconds, or 2^-n when the resolution's top bit is set. */
    long timeNs(long ticks) {
      int n = resolution & 0x7F;
      if (n != resolution) {
        long high = Math.unsignedMultiplyHigh(ticks, NS_PER_SECOND);
        long low = ticks * NS_PER_SECOND;
        return offsetNs + (n >= 64 ? high >>> (n - 64) : high << 1 << (63 - n) | low >>> n);
      }
      if (n <= 9) {
        return offsetNs + ticks * Math.powExact(10L, 9 - n);
      }
      return offsetNs + (n > 27 ? 0 : Long.divideUnsigned(ticks, Math.powExact(10L, n - 9)));
    }
  }
}
