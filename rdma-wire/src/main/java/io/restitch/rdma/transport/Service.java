package io.restitch.rdma.transport;

/** The transport service, named by the top three bits of an opcode. Constants are in that order. */
public enum Service {
  /** Reliable connection. */
  RC,
  /** Unreliable connection. */
  UC,
  /** Reliable datagram. Its headers are decoded, but its messages are not reassembled. */
  RD,
  /** Unreliable datagram. */
  UD,
  /** Congestion notification. */
  CNP,
  /** Extended reliable connection. */
  XRC,
  /** The reserved and vendor-specific opcodes, from 0xC0 up. */
  VENDOR
}
