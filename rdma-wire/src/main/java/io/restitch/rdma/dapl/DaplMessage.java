package io.restitch.rdma.dapl;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.OptionalInt;

/** A connection message, in its stream or its datagram form. */
public sealed interface DaplMessage permits ScmMessage, UcmMessage {
  /** The oldest version that is understood. */
  int MIN_VERSION = 6;

  /** The newest version that is known. A later one is read as this one is. */
  int LATEST_VERSION = 9;

  /** The length of the longest message. */
  int MAX_LENGTH = 268;

  /** Returns the most private data that a version may send: 118 bytes, or 68 from version 8. */
  static int maxPrivateData(int version) {
    return version < Fields.WIDE_PORTS_SINCE ? 118 : 68;
  }

  /** Returns the sender's protocol version. */
  int version();

  /** Returns what the message is for. */
  DaplOp op();

  /** Returns the sender's data queue pair. */
  DaplAddress source();

  /** Returns how many RDMA reads the sender serves at once. It is there from version 7. */
  OptionalInt readsIn();

  /** Returns the sender's MTU code, where 1 is 256 bytes and 5 is 4096. It is there from 9. */
  OptionalInt mtuCode();

  /** Returns the application's bytes. */
  Bytes privateData();

  /**
   * Writes the message with zeros in every reserved and unused byte, and returns its length.
   *
   * @throws IllegalArgumentException if the layout is {@link DaplLayout#EARLY} and the version is
   *     not 6
   */
  int encode(MemorySegment buffer, long offset, DaplLayout layout);

  /** Writes the message in the usual layout of its version, and returns its length. */
  default int encode(MemorySegment buffer, long offset) {
    return encode(buffer, offset, DaplLayout.of(version()));
  }
}
