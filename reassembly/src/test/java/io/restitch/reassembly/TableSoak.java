package io.restitch.reassembly;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.FaultSchedule;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;

/**
 * Sends an endless faulty stream through a table in constant memory, and checks that every number
 * is delivered or reported, once, and that every message has its own bytes.
 */
final class TableSoak {
  private static final SerialSpace SPACE = SerialSpace.BITS_24;
  private static final int FLOWS = 8;
  private static final int RING = 1 << 16;
  private static final int START = -1000;

  /** Bit n tells whether a message starts at a number that is n modulo 64. */
  private static final long STARTS = 0x0001_0081_0000_2217L;

  private final FaultSchedule faults =
      FaultSchedule.builder(1)
          .loss(0.005)
          .bursts(0.0005, 40)
          .reordering(0.02, 200)
          .duplication(0.01)
          .build();
  private final MemorySegment ring = MemorySegment.ofArray(new byte[RING * Long.BYTES]);
  private final ReassemblyTable table;
  private final boolean borrowing;

  /** Whether each recent fragment, by its place in the stream, has been accounted for. */
  private final boolean[] settled = new boolean[RING];

  private long sent;
  private long lent;

  TableSoak(boolean borrowing) {
    this.borrowing = borrowing;
    var builder =
        ReassemblyTable.builder(SPACE).maxAgeNs(2000).onMessage(this::check).onDrop(this::check);
    table = (borrowing ? builder.borrowing((_, _, _) -> lent--) : builder).build();
  }

  void run(long fragments) {
    for (long end = sent + fragments; sent < end; ) {
      int slot = slot(sent);
      // The start of a flow can be lost unseen, so the first lap is not checked.
      if (sent >= 2L * RING && !settled[slot]) {
        throw new AssertionError("fragment " + (sent - RING) + " was lost in silence");
      }
      settled[slot] = false;
      ring.set(JAVA_LONG_UNALIGNED, (long) slot * Long.BYTES, sent);
      faults.offer(sent++);
      while (faults.hasNext()) {
        offer(faults.next());
      }
    }
  }

  void finish() {
    table.close();
    assertThat(lent).isZero();
    assertThat(table.counters().messages()).isGreaterThan(sent / 12);
    assertThat(table.counters().drops()).isPositive();
    assertThat(table.counters().restarts()).isZero();
  }

  private void offer(long place) {
    long index = place / FLOWS;
    var position = Position.of(((STARTS >>> index) & 1) != 0, ((STARTS >>> (index + 1)) & 1) != 0);
    lent += borrowing ? 1 : 0;
    long offset = (long) slot(place) * Long.BYTES;
    table.offer(place % FLOWS, SPACE.add(START, index), position, ring, offset, Long.BYTES, sent);
  }

  private void check(long flow, Message message) {
    for (int i = 0; i < message.fragmentCount(); i++) {
      long place = settle(flow, message.firstSequence() + i);
      long at = borrowing ? message.offset(i) : message.offset() + (long) i * Long.BYTES;
      if (message.buffer(i).get(JAVA_LONG_UNALIGNED, at) != place) {
        throw new AssertionError("fragment " + place + " has another's bytes");
      }
    }
  }

  private void check(long flow, DropReason reason, Missing missing) {
    for (int i = 0; i < missing.heldFragments(); i++) {
      settle(flow, missing.heldSequence(i));
    }
    for (int range = 0; reason == DropReason.AGED && range < missing.rangeCount(); range++) {
      for (int i = 0; i < missing.count(range); i++) {
        settle(flow, missing.first(range) + i);
      }
    }
  }

  private long settle(long flow, int sequence) {
    long place = SPACE.unwrap(sequence - START, sent / FLOWS) * FLOWS + flow;
    if (settled[slot(place)]) {
      throw new AssertionError("fragment " + place + " was accounted for twice");
    }
    settled[slot(place)] = true;
    return place;
  }

  private static int slot(long place) {
    return (int) place & (RING - 1);
  }
}
