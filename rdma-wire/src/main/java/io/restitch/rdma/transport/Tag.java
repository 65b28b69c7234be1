package io.restitch.rdma.transport;

/**
 * What a packet leaves with its fragment in the reassembly table: its opcode, and its immediate
 * data or invalidated key if it has one, or else its frame number.
 */
final class Tag {
  private static final int OPCODE_SHIFT = 56;
  private static final long TRAILER = 1L << 55;
  private static final long FRAME = TRAILER - 1;

  private Tag() {}

  static long of(Packet packet, Opcode opcode) {
    long value = opcode.hasTrailer ? trailer(packet) : packet.frame() & FRAME;
    return ((long) opcode.value() << OPCODE_SHIFT) | value;
  }

  static Opcode opcode(long tag) {
    return Opcode.of((int) (tag >>> OPCODE_SHIFT));
  }

  /** Tells whether the tag's low half is the value of an ImmDt or of an IETH. */
  static boolean holds(long tag, Extension trailer) {
    return (tag & TRAILER) != 0 && opcode(tag).has(trailer);
  }

  static long frame(long tag, long otherwise) {
    return (tag & TRAILER) != 0 ? otherwise : tag & FRAME;
  }

  private static long trailer(Packet packet) {
    if (packet.has(Extension.IMMDT)) {
      return TRAILER | Integer.toUnsignedLong(packet.immDt().value());
    }
    return packet.has(Extension.IETH)
        ? TRAILER | Integer.toUnsignedLong(packet.ieth().rkey())
        : packet.frame() & FRAME;
  }
}
