package io.restitch.examples;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.sequencing.FaultSchedule;
import java.lang.foreign.MemorySegment;

/** A link that loses, reorders and repeats a tenth each of what it receives. */
final class FaultyLink implements Link {
  private static final int MAX_DELAY = 8;

  private static final class Datagram {
    final Address from = new Address();
    final MemorySegment bytes;
    int length;

    Datagram(int mtu) {
      bytes = MemorySegment.ofArray(new byte[mtu]);
    }
  }

  private final Link link;
  private final FaultSchedule faults;
  private final Receiver keeper = this::keep;
  private final Datagram[] ring = new Datagram[MAX_DELAY + 1];
  private int next;

  FaultyLink(Link link, long seed) {
    this.link = link;
    faults = FaultSchedule.builder(seed).loss(.1).reordering(.1, MAX_DELAY).duplication(.1).build();
    for (int i = 0; i < ring.length; i++) {
      ring[i] = new Datagram(link.mtu());
    }
  }

  @Override
  public int mtu() {
    return link.mtu();
  }

  @Override
  public Address address() {
    return link.address();
  }

  @Override
  public boolean send(Address to, MemorySegment buffer, long offset, int length) {
    return link.send(to, buffer, offset, length);
  }

  @Override
  public int poll(Receiver receiver, int limit) {
    int count = 0;
    for (; count < limit && fill(); count++) {
      Datagram datagram = ring[(int) faults.next()];
      receiver.onDatagram(datagram.from, datagram.bytes, 0, datagram.length);
    }
    return count;
  }

  @Override
  public void close() {
    link.close();
  }

  /** Receives until a datagram is due. When no more arrive, the delayed ones are due. */
  private boolean fill() {
    while (!faults.hasNext()) {
      if (link.poll(keeper, 1) == 0) {
        faults.flush();
        return faults.hasNext();
      }
    }
    return true;
  }

  private void keep(Address from, MemorySegment buffer, long offset, int length) {
    Datagram datagram = ring[next];
    datagram.from.set(from);
    datagram.length = length;
    MemorySegment.copy(buffer, offset, datagram.bytes, 0, length);
    faults.offer(next);
    next = (next + 1) % ring.length;
  }
}
