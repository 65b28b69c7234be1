package io.restitch.rdma.transport;

/**
 * What a packet leaves with its fragment in the reassembly table: its opcode, and its immediate
 * data or invalidated key if it has one, or else its frame number.
 */
final class Tag {
  private static final int OPCODE_SHIFT = 56;
  private static final long VALUE = (1L << OPCODE_SHIFT) - 1;

  private Tag() {}

  static long of(Packet packet, Opcode opcode) {
    long value = packet.frame();
    if (opcode.has(Extension.IMMDT)) {
      value = packet.immDt().value();
    } else if (opcode.has(Extension.IETH)) {
      value = packet.ieth().rkey();
    }
    return ((long) opcode.value() << OPCODE_SHIFT) | (value & VALUE);
  }

  static Opcode opcode(long tag) {
    return Opcode.of((int) (tag >>> OPCODE_SHIFT));
  }

  static long frame(long tag, long otherwise) {
    Opcode opcode = opcode(tag);
    return opcode.has(Extension.IMMDT) || opcode.has(Extension.IETH) ? otherwise : tag & VALUE;
  }

  /** Returns how many bytes in front of the payload go into the table too: a WRITE's RETH. */
  static int prefixLength(Opcode opcode) {
    return opcode.has(Extension.RETH)
        ? opcode.headersLength() - opcode.offsetOf(Extension.RETH)
        : 0;
  }
}
