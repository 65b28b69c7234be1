package io.restitch.rdma.transport;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * A whole SEND, WRITE or READ, as a view that is valid only until its listener returns.
 *
 * <p>Its bytes are one range, without pad. If the capture cut packets short, the range holds what
 * was captured of each, and only the first {@link #intactLength()} bytes are in their places.
 */
@SuppressWarnings("NullAway.Init") // The tracker sets the flow before anyone sees the view.
public final class TransportMessage {
  private Flow flow;
  private MessageKind kind = MessageKind.SEND;
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private int length;
  private int wireLength;
  private int intactLength;
  private int psn;
  private int packets;
  private long lastTag;
  private boolean hasRemoteAddress;
  private long va;
  private int rkey;

  TransportMessage() {}

  /** Returns the operation that moved the bytes. */
  public MessageKind kind() {
    return kind;
  }

  /** Returns the flow that carried the bytes: for a READ, that of the responses. */
  public Flow flow() {
    return flow;
  }

  /** Returns the PSN of the first packet. */
  public int psn() {
    return psn;
  }

  /** Returns the PSN of the last packet. */
  public int lastPsn() {
    return PsnSpan.PSNS.add(psn, packets - 1L);
  }

  /** Returns the frame of the packet that made the message whole. */
  public long frame() {
    return flow.lastFrame;
  }

  /** Returns the time of the packet that made the message whole. */
  public long timeNs() {
    return flow.lastTimeNs;
  }

  /**
   * Tells whether {@link #va()} and {@link #rkey()} are known: for a WRITE, and for a READ if its
   * request came first and could be told from those of other connections; unless the RETH was cut.
   */
  public boolean hasRemoteAddress() {
    return hasRemoteAddress;
  }

  /** Returns the remote address of the first byte, or 0 if it is not known. */
  public long va() {
    return va;
  }

  /** Returns the key to the remote memory, or 0 if it is not known. */
  public int rkey() {
    return rkey;
  }

  /** Tells whether the message came with immediate data, and the capture has it. */
  public boolean hasImmediate() {
    return Tag.holds(lastTag, Extension.IMMDT);
  }

  /** Returns the immediate data, or 0 if there is none. */
  public int immediate() {
    return hasImmediate() ? (int) lastTag : 0;
  }

  /** Tells whether the message is a SEND with Invalidate, and the capture has its key. */
  public boolean hasInvalidatedKey() {
    return Tag.holds(lastTag, Extension.IETH);
  }

  /** Returns the remote key that the message invalidates, or 0 if there is none. */
  public int invalidatedKey() {
    return hasInvalidatedKey() ? (int) lastTag : 0;
  }

  /** Returns the buffer that holds the bytes. */
  public MemorySegment buffer() {
    return buffer;
  }

  /** Returns where the bytes start. */
  public long offset() {
    return offset;
  }

  /** Returns how many bytes are here. */
  public int length() {
    return length;
  }

  /** Returns how many bytes were sent. */
  public int wireLength() {
    return wireLength;
  }

  /** Returns how many leading bytes are here before a cut leaves some out. */
  public int intactLength() {
    return intactLength;
  }

  /** Tells whether the capture left out some of the bytes. */
  public boolean isCut() {
    return length < wireLength;
  }

  /** Returns a copy of the bytes that outlives the listener. */
  public byte[] toByteArray() {
    return buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
  }

  /** Prints the flow, the kind, the PSNs and the length. */
  @Override
  public String toString() {
    return flow
        + " "
        + kind
        + " psn="
        + PsnSpan.PSNS.format(psn, packets)
        + " length="
        + wireLength;
  }

  void wrap(Flow flow, MessageKind kind, int psn, int packets, long lastTag) {
    this.flow = flow;
    this.kind = kind;
    this.psn = psn;
    this.packets = packets;
    this.lastTag = lastTag;
    hasRemoteAddress = false;
    va = 0;
    rkey = 0;
  }

  void setBytes(MemorySegment buffer, long offset, int length, int wireLength, int intactLength) {
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    this.wireLength = wireLength;
    this.intactLength = intactLength;
  }

  void setRemoteAddress(long va, int rkey) {
    hasRemoteAddress = true;
    this.va = va;
    this.rkey = rkey;
  }
}
