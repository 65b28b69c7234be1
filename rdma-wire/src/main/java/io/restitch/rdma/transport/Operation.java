package io.restitch.rdma.transport;

import static io.restitch.rdma.transport.Extension.AETH;
import static io.restitch.rdma.transport.Extension.ATOMIC_ACK_ETH;
import static io.restitch.rdma.transport.Extension.ATOMIC_ETH;
import static io.restitch.rdma.transport.Extension.FETH;
import static io.restitch.rdma.transport.Extension.IETH;
import static io.restitch.rdma.transport.Extension.IMMDT;
import static io.restitch.rdma.transport.Extension.RETH;
import static io.restitch.rdma.transport.MessageKind.READ;
import static io.restitch.rdma.transport.MessageKind.SEND;
import static io.restitch.rdma.transport.MessageKind.WRITE;
import static io.restitch.reassembly.Position.FIRST;
import static io.restitch.reassembly.Position.LAST;
import static io.restitch.reassembly.Position.MIDDLE;
import static io.restitch.reassembly.Position.ONLY;

import io.restitch.reassembly.Position;
import org.jspecify.annotations.Nullable;

/** What a packet does, named by the low five bits of its opcode. */
public enum Operation {
  /** Starts a SEND. */
  SEND_FIRST(0x00, SEND, FIRST),
  /** Continues a SEND. */
  SEND_MIDDLE(0x01, SEND, MIDDLE),
  /** Ends a SEND. */
  SEND_LAST(0x02, SEND, LAST),
  /** Ends a SEND with immediate data. */
  SEND_LAST_IMMEDIATE(0x03, SEND, LAST, IMMDT),
  /** A whole SEND. */
  SEND_ONLY(0x04, SEND, ONLY),
  /** A whole SEND with immediate data. */
  SEND_ONLY_IMMEDIATE(0x05, SEND, ONLY, IMMDT),
  /** Starts a WRITE. */
  WRITE_FIRST(0x06, WRITE, FIRST, RETH),
  /** Continues a WRITE. */
  WRITE_MIDDLE(0x07, WRITE, MIDDLE),
  /** Ends a WRITE. */
  WRITE_LAST(0x08, WRITE, LAST),
  /** Ends a WRITE with immediate data. */
  WRITE_LAST_IMMEDIATE(0x09, WRITE, LAST, IMMDT),
  /** A whole WRITE. */
  WRITE_ONLY(0x0A, WRITE, ONLY, RETH),
  /** A whole WRITE with immediate data. */
  WRITE_ONLY_IMMEDIATE(0x0B, WRITE, ONLY, RETH, IMMDT),
  /** Asks for a READ, and takes one PSN for each response. */
  READ_REQUEST(0x0C, null, ONLY, RETH),
  /** Starts the answer to a READ request. */
  READ_RESPONSE_FIRST(0x0D, READ, FIRST, AETH),
  /** Continues the answer to a READ request. */
  READ_RESPONSE_MIDDLE(0x0E, READ, MIDDLE),
  /** Ends the answer to a READ request. */
  READ_RESPONSE_LAST(0x0F, READ, LAST, AETH),
  /** The whole answer to a READ request, a FLUSH or an ATOMIC WRITE. */
  READ_RESPONSE_ONLY(0x10, READ, ONLY, AETH),
  /** An ACK or a NAK. */
  ACKNOWLEDGE(0x11, null, ONLY, AETH),
  /** The answer to a CmpSwap or FetchAdd. */
  ATOMIC_ACKNOWLEDGE(0x12, null, ONLY, AETH, ATOMIC_ACK_ETH),
  /** An atomic compare and swap. */
  COMPARE_SWAP(0x13, null, ONLY, ATOMIC_ETH),
  /** An atomic fetch and add. */
  FETCH_ADD(0x14, null, ONLY, ATOMIC_ETH),
  /** Ends a SEND that invalidates a remote key. */
  SEND_LAST_INVALIDATE(0x16, SEND, LAST, IETH),
  /** A whole SEND that invalidates a remote key. */
  SEND_ONLY_INVALIDATE(0x17, SEND, ONLY, IETH),
  /** Flushes remote memory. */
  FLUSH(0x1C, null, ONLY, FETH, RETH),
  /** Writes eight bytes atomically. */
  ATOMIC_WRITE(0x1D, null, ONLY, RETH),
  /** A congestion notification, which is part of no PSN sequence. */
  CNP(0x01, null, ONLY),
  /** A reserved or vendor-specific opcode. All that follows its BTH counts as payload. */
  UNKNOWN(-1, null, ONLY);

  final int code;
  final int extensions;
  private final @Nullable MessageKind kind;
  private final Position position;

  Operation(int code, @Nullable MessageKind kind, Position position, Extension... headers) {
    this.code = code;
    this.kind = kind;
    this.position = position;
    int bits = 0;
    for (Extension header : headers) {
      bits |= header.bit();
    }
    extensions = bits;
  }

  /** Returns the operation for a piece of a message. Only its end can have an ImmDt or IETH. */
  static Operation of(MessageKind kind, Position position, @Nullable Extension trailer) {
    boolean immediate = trailer == IMMDT;
    boolean invalidate = trailer == IETH;
    return switch (kind) {
      case SEND ->
          switch (position) {
            case FIRST -> SEND_FIRST;
            case MIDDLE -> SEND_MIDDLE;
            case LAST ->
                immediate ? SEND_LAST_IMMEDIATE : invalidate ? SEND_LAST_INVALIDATE : SEND_LAST;
            case ONLY ->
                immediate ? SEND_ONLY_IMMEDIATE : invalidate ? SEND_ONLY_INVALIDATE : SEND_ONLY;
          };
      case WRITE ->
          switch (position) {
            case FIRST -> WRITE_FIRST;
            case MIDDLE -> WRITE_MIDDLE;
            case LAST -> immediate ? WRITE_LAST_IMMEDIATE : WRITE_LAST;
            case ONLY -> immediate ? WRITE_ONLY_IMMEDIATE : WRITE_ONLY;
          };
      case READ ->
          switch (position) {
            case FIRST -> READ_RESPONSE_FIRST;
            case MIDDLE -> READ_RESPONSE_MIDDLE;
            case LAST -> READ_RESPONSE_LAST;
            case ONLY -> READ_RESPONSE_ONLY;
          };
    };
  }

  /** Returns the kind of message whose bytes the packet carries, or null if it carries none. */
  public @Nullable MessageKind kind() {
    return kind;
  }

  /** Returns where the packet stands in its message. */
  public Position position() {
    return position;
  }

  /** Tells whether the packet answers a request, and so carries a PSN of the requester's. */
  public boolean isResponse() {
    return code >= READ_RESPONSE_FIRST.code && code <= ATOMIC_ACKNOWLEDGE.code;
  }
}
