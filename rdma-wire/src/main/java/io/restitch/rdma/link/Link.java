package io.restitch.rdma.link;

import java.lang.foreign.MemorySegment;

/**
 * An unreliable datagram service: it may lose, repeat and reorder, and never blocks.
 *
 * <p>A link belongs to one thread. A failure of the device or socket beneath it is an unchecked
 * exception.
 */
public interface Link extends AutoCloseable {
  /** Receives datagrams. */
  @FunctionalInterface
  interface Receiver {
    /**
     * Receives one datagram. The address and the bytes are valid until this method returns, and a
     * reply may be sent to {@code from} as it is.
     */
    void onDatagram(Address from, MemorySegment buffer, long offset, int length);
  }

  /** Returns the most bytes that one datagram may have. */
  int mtu();

  /** Returns the address that peers reach this link at. The caller must not change it. */
  Address address();

  /**
   * Sends one datagram. The address and the buffer are the caller's again on return.
   *
   * @return false under back pressure, when nothing was sent
   * @throws IllegalArgumentException if {@code length} is above the MTU
   */
  boolean send(Address to, MemorySegment buffer, long offset, int length);

  /** Passes up to {@code limit} waiting datagrams to {@code receiver}, and returns how many. */
  int poll(Receiver receiver, int limit);

  /**
   * Gives back what the link holds, also from a receiver. Repeats do nothing; sends and polls then
   * throw.
   */
  @Override
  void close();
}
