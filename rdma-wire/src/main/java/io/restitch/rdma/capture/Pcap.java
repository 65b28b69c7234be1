package io.restitch.rdma.capture;

import java.io.IOException;
import java.nio.ByteOrder;

/** The pcap format (draft-ietf-opsawg-pcap): a file header, then a short header for each frame. */
final class Pcap extends Format {
  static final int MAGIC_NANOSECONDS = 0xA1B23C4D;
  static final int FILE_HEADER_BYTES = 24;
  static final int RECORD_HEADER_BYTES = 16;

  /** libpcap's largest snap length. Writers often exceed a smaller one that they stated. */
  static final int USUAL_SNAP_LENGTH = 262_144;

  private static final int MAGIC_MICROSECONDS = 0xA1B2C3D4;

  /** A patched tcpdump's variant, with 8 more bytes in each record header. */
  private static final int MAGIC_MODIFIED = 0xA1B2CD34;

  private final int headerBytes;
  private final int nsPerTick;
  private final int maxFrameBytes;

  Pcap(Window window, Frame frame) throws IOException {
    super(window, frame);
    require(FILE_HEADER_BYTES, "the file header");
    window.order(window.u8(0) == 0xA1 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    if (window.u16(4) != 2) {
      throw damaged("pcap version " + window.u16(4) + "." + window.u16(6) + " is unknown");
    }
    headerBytes = RECORD_HEADER_BYTES + (window.i32(0) == MAGIC_MODIFIED ? 8 : 0);
    nsPerTick = window.i32(0) == MAGIC_NANOSECONDS ? 1 : 1000;
    maxFrameBytes = Math.clamp(window.u32(16), USUAL_SNAP_LENGTH, MAX_RECORD_BYTES - headerBytes);
    int linkType = window.i32(20) & 0xFFFF; // The high bits describe the FCS.
    frame.from(0, LinkType.of(linkType), linkType);
    window.advance(FILE_HEADER_BYTES);
  }

  static boolean isMagic(int word) {
    int magic = word >>> 24 == 0xA1 ? word : Integer.reverseBytes(word);
    return magic == MAGIC_MICROSECONDS || magic == MAGIC_NANOSECONDS || magic == MAGIC_MODIFIED;
  }

  @Override
  boolean next() throws IOException {
    if (!window.require(headerBytes) && window.available() == 0) {
      return false;
    }
    require(headerBytes, "a record header");
    int captured = window.i32(8);
    int wire = window.i32(12);
    if (captured <= 0 || captured > maxFrameBytes) {
      checkUnusual(captured, wire);
    }
    require(headerBytes + captured, "a record");
    long timeNs = window.u32(0) * NS_PER_SECOND + window.u32(4) * nsPerTick;
    frame.next(window, headerBytes, captured, wire, timeNs);
    window.advance(headerBytes + captured);
    return true;
  }

  private void checkUnusual(int captured, int wire) throws CaptureException {
    if (captured != 0) {
      throw damaged(
          "a frame claims " + window.u32(8) + " bytes, and the limit is " + maxFrameBytes);
    }
    // What a crash leaves in a preallocated file, and what a gzip bomb is made of.
    if (wire == 0 && window.i64(0) == 0) {
      throw damaged("there are zeros where a record should start");
    }
  }
}
