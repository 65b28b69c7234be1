package io.restitch.reassembly;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.SerialSpace;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A table beside a ledger of what became of every single number, which checks each answer and
 * report. Numbers are plain longs around the wrap, and stay within one epoch.
 */
final class AuditedTable {
  static final long MAX_AGE_NS = 100;
  private static final SerialSpace SPACE = SerialSpace.BITS_24;

  /** The settings that change what the table does. */
  record Settings(
      boolean borrows, boolean discards, int maxFragments, int maxBytes, int maxMessageBytes) {}

  @SuppressWarnings("ArrayRecordComponent") // never compared as a whole
  private record Held(Position position, byte[] bytes, long tag, long timeNs) {}

  private static final class Ledger {
    final TreeMap<Long, Held> held = new TreeMap<>();
    final Map<Long, Outcome> settled = new HashMap<>();
    long low = Long.MAX_VALUE;
    long next = Long.MIN_VALUE;
    long lastUseNs;
    int drops;
    boolean tailGivenUp;

    void reach(long first, long last) {
      if (tailGivenUp && last >= next) {
        tailGivenUp = false;
        if (first > next) {
          settled.put(next, Outcome.LATE);
        }
      }
      low = Math.min(low, first);
      next = Math.max(next, last + 1);
    }
  }

  private final Settings settings;
  private final ReassemblyTable table;
  private final Map<Long, Ledger> ledgers = new HashMap<>();
  private final Map<Long, MemorySegment> lent = new HashMap<>();
  private final List<Long> delivered = new ArrayList<>();
  private long nowNs;
  private long tags;

  AuditedTable(Settings settings) {
    this.settings = settings;
    var builder =
        ReassemblyTable.builder(SPACE)
            .policy(
                settings.discards ? ReassemblyTable.Policy.DISCARD : ReassemblyTable.Policy.WAIT)
            .maxAgeNs(MAX_AGE_NS)
            .maxFragments(settings.maxFragments)
            .maxBytes(settings.maxBytes)
            .maxMessageBytes(settings.maxMessageBytes)
            .onMessage(this::audit)
            .onDrop(this::audit);
    if (settings.borrows) {
      builder.borrowing((buffer, _, tag) -> assertThat(lent.remove(tag)).isSameAs(buffer));
    }
    table = builder.build();
  }

  void offer(long flow, long number, Position position, byte[] bytes) {
    Ledger ledger = use(flow);
    Outcome refusal = refusal(ledger, number, position, bytes);
    long tag = ++tags;
    if (refusal == null) {
      ledger.reach(number, number);
      ledger.held.put(number, new Held(position, bytes, tag, nowNs));
    }
    boolean completes = refusal == null && completes(ledger, number);
    var buffer = MemorySegment.ofArray(new byte[bytes.length + 3]);
    MemorySegment.copy(bytes, 0, buffer, ValueLayout.JAVA_BYTE, 3, bytes.length);
    if (settings.borrows) {
      lent.put(tag, buffer);
    }
    delivered.clear();

    Outcome outcome =
        table.offer(
            flow, SPACE.wrap(number), position, buffer, 3, bytes.length, bytes.length, tag, nowNs);

    if (!settings.borrows) {
      buffer.fill((byte) -1);
    }
    assertThat(delivered).hasSize(completes ? 1 : 0);
    if (refusal == Outcome.DUPLICATE && ledger.drops > 8) {
      assertThat(outcome).isIn(Outcome.DUPLICATE, Outcome.LATE);
    } else if (refusal != null || completes) {
      assertThat(outcome).isEqualTo(completes ? Outcome.DELIVERED : refusal);
    } else {
      assertThat(outcome)
          .isEqualTo(ledger.held.containsKey(number) ? Outcome.HELD : Outcome.DROPPED);
    }
    if (settings.discards && refusal == null && position.starts()) {
      assertThat(ledger.held.headMap(number)).isEmpty();
    }
    auditTotals();
  }

  /** Skips numbers, unless a fragment is held among them. */
  void skip(long flow, long first, int count) {
    Ledger ledger = use(flow);
    if (!ledger.held.subMap(first, first + count).isEmpty()) {
      return;
    }
    ledger.reach(first, first + count - 1);
    int fresh = 0;
    for (long number = first; number < first + count; number++) {
      fresh += ledger.settled.putIfAbsent(number, Outcome.DUPLICATE) == null ? 1 : 0;
    }
    assertThat(table.skip(flow, SPACE.wrap(first), count, nowNs)).isEqualTo(fresh);
    auditTotals();
  }

  void pass(long timeNs) {
    nowNs += timeNs;
    table.expire(nowNs);
    for (Ledger ledger : ledgers.values()) {
      if (nowNs - ledger.lastUseNs >= MAX_AGE_NS) {
        auditSettled(ledger);
      }
    }
    auditTotals();
  }

  void reset(long flow) {
    table.reset(flow);
    auditSettled(use(flow));
    ledgers.remove(flow);
    auditTotals();
  }

  void close() {
    table.close();
    ledgers.values().forEach(AuditedTable::auditSettled);
    auditTotals();
    assertThat(table.flows()).isZero();
    assertThat(table.reservedBytes()).isZero();
  }

  private Ledger use(long flow) {
    Ledger ledger = ledgers.computeIfAbsent(flow, _ -> new Ledger());
    ledger.lastUseNs = nowNs;
    return ledger;
  }

  private static Outcome refusal(Ledger ledger, long number, Position position, byte[] bytes) {
    Held first = ledger.held.get(number);
    if (first != null) {
      boolean same = first.position == position && Arrays.equals(first.bytes, bytes);
      return same ? Outcome.DUPLICATE : Outcome.CONFLICT;
    }
    if (ledger.tailGivenUp && number == ledger.next && !position.starts()) {
      ledger.settled.put(ledger.next++, Outcome.LATE);
      ledger.tailGivenUp = !position.ends();
    }
    return ledger.settled.get(number);
  }

  private boolean completes(Ledger ledger, long number) {
    long first = number;
    while (!ledger.held.get(first).position.starts()) {
      Held before = ledger.held.get(--first);
      if (before == null || before.position.ends()) {
        return false;
      }
    }
    int count = gaplessPrefix(ledger, first);
    return ledger.held.get(first + count - 1).position.ends()
        && join(ledger, first, count).length <= settings.maxMessageBytes;
  }

  private static int gaplessPrefix(Ledger ledger, long first) {
    long last = first;
    while (!ledger.held.get(last).position.ends()
        && ledger.held.containsKey(last + 1)
        && !ledger.held.get(last + 1).position.starts()) {
      last++;
    }
    return (int) (last - first + 1);
  }

  private static byte[] join(Ledger ledger, long first, int count) {
    var joined = new ByteArrayOutputStream();
    ledger
        .held
        .subMap(first, first + count)
        .values()
        .forEach(held -> joined.writeBytes(held.bytes));
    return joined.toByteArray();
  }

  private void audit(long flow, Message message) {
    Ledger ledger = ledgers.get(flow);
    long first = SPACE.unwrap(message.firstSequence(), 0);
    assertThat(message.fragmentCount()).isEqualTo(gaplessPrefix(ledger, first));
    assertThat(message.toByteArray()).isEqualTo(join(ledger, first, message.fragmentCount()));
    for (int i = 0; i < message.fragmentCount(); i++) {
      Held held = ledger.held.remove(first + i);
      ledger.settled.put(first + i, Outcome.DUPLICATE);
      assertThat(held.position).isEqualTo(Position.of(i == 0, i == message.fragmentCount() - 1));
      assertThat(message.tag(i)).isEqualTo(held.tag);
      var bytes = message.buffer(i).asSlice(message.offset(i), message.length(i));
      assertThat(bytes.toArray(ValueLayout.JAVA_BYTE)).isEqualTo(held.bytes);
    }
    delivered.add(first);
  }

  private void audit(long flow, DropReason reason, Missing missing) {
    Ledger ledger = ledgers.get(flow);
    ledger.drops++;
    long bytes = 0;
    for (int i = 0; i < missing.heldFragments(); i++) {
      long number = SPACE.unwrap(missing.heldSequence(i), 0);
      Held held = ledger.held.remove(number);
      ledger.settled.put(number, Outcome.LATE);
      bytes += held.bytes.length;
      assertThat(missing.heldTag(i)).isEqualTo(held.tag);
      assertThat(held.position.starts()).isEqualTo(i == 0 && missing.hasFirst());
      assertThat(held.position.ends())
          .isEqualTo(i == missing.heldFragments() - 1 && missing.hasLast());
      assertThat(reason != DropReason.AGED || nowNs - held.timeNs >= MAX_AGE_NS).isTrue();
    }
    assertThat(missing.heldWireBytes()).isEqualTo(bytes);
    assertThat(reason != DropReason.TOO_LARGE || bytes > settings.maxMessageBytes).isTrue();
    for (int range = 0; range < missing.rangeCount(); range++) {
      long first = SPACE.unwrap(missing.first(range), 0);
      for (long number = first; number < first + missing.count(range); number++) {
        assertThat(ledger.held).doesNotContainKey(number);
        if (number == ledger.next) {
          ledger.tailGivenUp = true;
        } else {
          assertThat(ledger.settled.put(number, Outcome.LATE)).as("reported twice").isNull();
        }
      }
    }
  }

  private static void auditSettled(Ledger ledger) {
    assertThat(ledger.held).isEmpty();
    for (long number = ledger.low; number < ledger.next; number++) {
      if (!ledger.settled.containsKey(number)) {
        throw new AssertionError(number + " was lost in silence");
      }
    }
  }

  private void auditTotals() {
    int fragments = 0;
    long bytes = 0;
    for (var entry : ledgers.entrySet()) {
      Ledger ledger = entry.getValue();
      for (var held : ledger.held.entrySet()) {
        long number = held.getKey();
        int prefix = held.getValue().position.starts() ? gaplessPrefix(ledger, number) : 0;
        if (table.gaplessPrefix(entry.getKey(), SPACE.wrap(number)) != prefix) {
          throw new AssertionError("the gapless prefix at " + number + " is not " + prefix);
        }
        if (table.continuesAt(entry.getKey(), SPACE.add(1, number))
            == held.getValue().position.ends()) {
          throw new AssertionError("wrong about what follows " + number);
        }
        fragments++;
        bytes += held.getValue().bytes.length;
      }
    }
    assertThat(table.heldFragments())
        .isEqualTo(fragments)
        .isLessThanOrEqualTo(settings.maxFragments);
    assertThat(table.heldBytes()).isEqualTo(bytes).isLessThanOrEqualTo(settings.maxBytes);
    assertThat(lent).hasSize(settings.borrows ? fragments : 0);
  }
}
