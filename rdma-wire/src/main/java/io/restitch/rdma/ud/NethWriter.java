package io.restitch.rdma.ud;

import java.lang.foreign.MemorySegment;

/**
 * A reusable writer of a {@link Neth}. A header is one of the four kinds, a PSN and an ack. Fields
 * keep the low bits of their value, and flags that a kind cannot carry are left out.
 *
 * {@snippet :
 * writer.wrap(buffer, 0).activeMessage(5, 3, Neth.ACK_REQ).psn(1).ackPsn(0);
 * }
 */
public final class NethWriter {
  private static final int DATA_FLAGS = Neth.ACK_REQ | Neth.ECN;

  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;

  /** Creates a writer that is aimed at nothing. */
  public NethWriter() {}

  /** Aims at the {@link Neth#LENGTH} bytes from {@code offset}. */
  public NethWriter wrap(MemorySegment buffer, long offset) {
    this.buffer = buffer;
    this.offset = offset;
    return this;
  }

  /** Makes it an active message. */
  public NethWriter activeMessage(int destId, int amId, int flags) {
    return packetType(destId, Neth.AM | amId << Neth.AM_ID_SHIFT | (flags & DATA_FLAGS));
  }

  /** Makes it a PUT. */
  public NethWriter put(int destId, int flags) {
    return packetType(destId, Neth.PUT | (flags & DATA_FLAGS));
  }

  /** Makes it a CREP, or with {@link Neth#NULL_ID} a CREQ. */
  public NethWriter control(int destId, int flags) {
    return packetType(destId, Neth.CTL | (flags & DATA_FLAGS));
  }

  /** Makes it a bare ack, or with {@link Neth#NACK} a NACK. */
  public NethWriter ack(int destId, int flags) {
    return packetType(destId, flags & (DATA_FLAGS | Neth.NACK));
  }

  /** Sets or clears ACK_REQ in a header whose kind has been written. */
  public NethWriter ackRequested(boolean requested) {
    int others = buffer.get(LittleEndian.INT, offset) & ~Neth.ACK_REQ;
    buffer.set(LittleEndian.INT, offset, requested ? others | Neth.ACK_REQ : others);
    return this;
  }

  /** Sets the packet sequence number. */
  public NethWriter psn(int psn) {
    buffer.set(LittleEndian.SHORT, offset + Neth.PSN, (short) psn);
    return this;
  }

  /** Sets the last PSN received in order. */
  public NethWriter ackPsn(int ackPsn) {
    buffer.set(LittleEndian.SHORT, offset + Neth.ACK_PSN, (short) ackPsn);
    return this;
  }

  private NethWriter packetType(int destId, int highBits) {
    buffer.set(LittleEndian.INT, offset, (destId & Neth.NULL_ID) | highBits);
    return this;
  }
}
