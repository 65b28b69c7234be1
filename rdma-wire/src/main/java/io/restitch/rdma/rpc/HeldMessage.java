package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.TransportMessage;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;

/** A transport message that the tracker knows of. Its bytes are borrowed until it must wait. */
abstract sealed class HeldMessage permits PendingRpc, Transfer {
  Direction direction;

  /** Its place among all messages, in the order that they came; 0 once it is released. */
  long arrival;

  long deadlineNs;
  long frame;
  long timeNs;
  int psn;
  int psnCount;

  MemorySegment buffer = MemorySegment.NULL;
  long offset;
  boolean ownsBuffer;

  /** How many leading bytes are here: fewer than the wire length after a cut. */
  int length;

  int wireLength;

  HeldMessage(Direction direction) {
    this.direction = direction;
  }

  static int psnCount(TransportMessage message) {
    return SerialSpace.BITS_24.wrap(message.lastPsn() - message.psn()) + 1;
  }

  final void borrow(Direction direction, TransportMessage message) {
    this.direction = direction;
    frame = message.frame();
    timeNs = message.timeNs();
    psn = message.psn();
    psnCount = psnCount(message);
    buffer = message.buffer();
    offset = message.offset();
    length = message.intactLength();
    wireLength = message.wireLength();
  }
}
