package io.restitch.rdma.ud;

import io.restitch.rdma.transport.Packet;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** An active message in a capture, as a view that is valid until its handler returns. */
public final class UdMessage {
  private final Neth neth;
  private UdStream stream;
  private Packet packet;

  UdMessage(Neth neth, UdStream stream, Packet packet) {
    this.neth = neth;
    this.stream = stream;
    this.packet = packet;
  }

  UdMessage wrap(UdStream stream, Packet packet) {
    this.stream = stream;
    this.packet = packet;
    return this;
  }

  /** Returns who sent it to whom. The stream may be kept. */
  public UdStream stream() {
    return stream;
  }

  /** Returns the id that picks the receiver's handler. */
  public int amId() {
    return neth.amId();
  }

  /** Returns UCX's 16-bit PSN, which orders the messages of a stream. */
  public int psn() {
    return neth.psn();
  }

  /** Returns the number of the first frame that carried it. */
  public long frame() {
    return packet.frame();
  }

  /** Returns the time of that frame. */
  public long timeNs() {
    return packet.timeNs();
  }

  /** Returns the buffer that holds the payload, which is what follows the neth. */
  public MemorySegment buffer() {
    return packet.buffer();
  }

  /** Returns where the payload starts. */
  public long offset() {
    return packet.payloadOffset() + Neth.LENGTH;
  }

  /** Returns how many bytes of the payload were captured. */
  public int length() {
    return packet.payloadLength() - Neth.LENGTH;
  }

  /** Returns how many bytes of payload were sent. */
  public int wireLength() {
    return packet.payloadWireLength() - Neth.LENGTH;
  }

  /** Tells whether the capture lacks the end of the payload. */
  public boolean isCut() {
    return length() < wireLength();
  }

  /** Copies the captured payload. */
  public byte[] toByteArray() {
    return buffer().asSlice(offset(), length()).toArray(ValueLayout.JAVA_BYTE);
  }

  @Override
  public String toString() {
    return neth + " am " + amId() + " len " + wireLength();
  }
}
