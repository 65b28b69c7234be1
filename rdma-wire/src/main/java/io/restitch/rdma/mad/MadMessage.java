package io.restitch.rdma.mad;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * A single MAD or a whole RMPP transfer, as a view that is valid only until its handler returns.
 *
 * <p>As in libibumad, the bytes are one range: the headers of the first MAD, then all of the data.
 * Every view of this package can be wrapped around them.
 */
public final class MadMessage {
  private final MadHeader header = new MadHeader();
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private int length;
  private int wireLength;
  private int segmentCount;

  MadMessage() {}

  MadMessage wrap(MemorySegment buffer, long offset, int length, int wireLength, int segmentCount) {
    header.wrap(buffer, offset, length);
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    this.wireLength = wireLength;
    this.segmentCount = segmentCount;
    return this;
  }

  /** Lets go of the buffer, which may be large. */
  void unwrap() {
    header.aim(MemorySegment.NULL, 0);
    buffer = MemorySegment.NULL;
  }

  /** Returns the common header. */
  public MadHeader header() {
    return header;
  }

  /** Returns the buffer that holds the message. */
  public MemorySegment buffer() {
    return buffer;
  }

  /** Returns where the common header starts in the buffer. */
  public long offset() {
    return offset;
  }

  /** Returns the length with the headers, up to the first byte that a capture cut off. */
  public int length() {
    return length;
  }

  /** Returns the length with the headers, as it was sent. */
  public int wireLength() {
    return wireLength;
  }

  /** Tells whether a capture cut some of the bytes off. */
  public boolean isCut() {
    return length < wireLength;
  }

  /** Tells whether the message travelled by RMPP. */
  public boolean isRmpp() {
    return segmentCount > 0;
  }

  /** Returns how many RMPP segments the message takes, or 0 for a single MAD. */
  public int segmentCount() {
    return segmentCount;
  }

  /** Returns where the data starts in the buffer, after the class's headers. */
  public long dataOffset() {
    return offset + Math.min(length, MgmtClass.dataOffset(header.mgmtClass()));
  }

  /** Returns how many bytes of data are here. */
  public int dataLength() {
    return dataWithin(length);
  }

  /** Returns how many bytes of data were sent. */
  public int dataWireLength() {
    return dataWithin(wireLength);
  }

  /** Returns a copy of the data that outlives the handler. */
  public byte[] data() {
    return buffer.asSlice(dataOffset(), dataLength()).toArray(ValueLayout.JAVA_BYTE);
  }

  /** Returns a copy of the headers and the data that outlives the handler. */
  public byte[] toByteArray() {
    return buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
  }

  /** Prints the header, and the size of a transfer, as in {@code ... segments=3 bytes=448}. */
  public StringBuilder appendTo(StringBuilder text) {
    header.appendTo(text);
    return isRmpp()
        ? text.append(" segments=").append(segmentCount).append(" bytes=").append(dataWireLength())
        : text;
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  private int dataWithin(int bytes) {
    int mgmtClass = header.mgmtClass();
    int data = Math.max(0, bytes - MgmtClass.dataOffset(mgmtClass));
    return isRmpp() ? data : Math.min(data, MgmtClass.dataLength(mgmtClass));
  }
}
