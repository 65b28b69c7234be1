package io.restitch.rdma.ud;

import io.restitch.sequencing.FragmentList;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;

/** An endpoint's receive side: delivers packets in order, and knows which ack is owed. */
final class Inbound {
  private static final SerialSpace PSNS = SerialSpace.BITS_16;

  /** The handle of the packet that is being received, which is delivered from the link's buffer. */
  private static final long ARRIVING = -1;

  private final Shared shared;
  private final UdEndpoint endpoint;
  private FragmentList list;
  private boolean ackDue;
  private boolean nackDue;
  private boolean discarding;

  private MemorySegment arriving = MemorySegment.NULL;
  private long arrivingOffset;
  private int arrivingLength;

  Inbound(Shared shared, UdEndpoint endpoint) {
    this.shared = shared;
    this.endpoint = endpoint;
    list = listFrom(Neth.FIRST_PSN);
  }

  /** Starts after the CREQ or CREP that made the connection. */
  void startAfter(int psn) {
    list = listFrom(PSNS.add(psn, 1));
  }

  /** Notes what a packet of any kind is owed. A bare ack's PSN shows a lost tail. */
  void note(Neth neth) {
    ackDue |= neth.ackRequested();
    // Were a NACK answered with a NACK, two ends that both have a gap would never fall silent.
    if (neth.ackRequested() || !neth.nack()) {
      nackDue |= PSNS.isAfter(neth.psn(), list.nextSequence());
    }
  }

  /** Delivers, holds or drops a packet that uses a PSN. */
  void receive(int psn, MemorySegment buffer, long offset, int length) {
    list.drain();
    int distance = PSNS.distance(list.nextSequence(), psn);
    if (distance == 0) {
      arriving = buffer;
      arrivingOffset = offset;
      arrivingLength = length;
      list.insert(psn, ARRIVING);
    } else if (!discarding) {
      receiveOutOfTurn(psn, distance, buffer, offset, length);
    }
  }

  /** Delivers what a handler's exception left waiting behind no gap. */
  void drain() {
    list.drain();
  }

  /** Returns the last PSN received in order. */
  int ackPsn() {
    return PSNS.add(list.nextSequence(), -1);
  }

  boolean owesAck() {
    return ackDue || nackDue;
  }

  int nackFlag() {
    return nackDue ? Neth.NACK : 0;
  }

  /** Notes that an ack has left. Data cannot carry a NACK, so only a bare ack settles one. */
  void acked(boolean bare) {
    ackDue = false;
    nackDue &= !bare;
  }

  int held() {
    return list.held();
  }

  /** Frees what is held, and delivers nothing more. */
  void close() {
    discarding = true;
    while (list.held() > 0) {
      list.giveUpGap();
    }
  }

  @Override
  public String toString() {
    return list.toString();
  }

  private FragmentList listFrom(int psn) {
    return new FragmentList(
        PSNS, psn, shared.settings.holdWindow(), (_, handle) -> release(handle));
  }

  private void receiveOutOfTurn(
      int psn, int distance, MemorySegment buffer, long offset, int length) {
    PacketPool pool = shared.held;
    UdDrop reason;
    if (distance < 0) {
      reason = UdDrop.DUPLICATE;
    } else if (distance > shared.settings.holdWindow()) {
      reason = UdDrop.OUT_OF_ORDER;
    } else if (!pool.hasRoom(1)) {
      reason = UdDrop.HOLD_LIMIT;
    } else {
      int slot = pool.spare(length);
      MemorySegment.copy(buffer, offset, pool.buffer(slot), 0, length);
      if (list.insert(psn, slot) == FragmentList.Result.HELD) {
        pool.take();
        return;
      }
      reason = UdDrop.DUPLICATE;
    }
    shared.drop(reason, endpoint.peer(), buffer, offset, length);
  }

  private void release(long handle) {
    if (discarding) {
      if (handle != ARRIVING) {
        shared.held.release((int) handle);
      }
    } else if (handle == ARRIVING) {
      shared.deliver(endpoint, arriving, arrivingOffset, arrivingLength);
    } else {
      releaseHeld((int) handle);
    }
  }

  private void releaseHeld(int slot) {
    // The peer was told of a gap that has now closed, and may be waiting on a full window.
    ackDue = true;
    nackDue = list.held() > 0;
    endpoint.schedule();
    try {
      shared.deliver(endpoint, shared.held.buffer(slot), 0, shared.held.length(slot));
    } finally {
      shared.held.release(slot);
    }
  }
}
