package io.restitch.reassembly;

import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A table beside an account of the fragments that it took, which checks that each comes out once
 * and unchanged. Unlike {@link AuditedTable} it predicts nothing, so it can follow a table through
 * restarts, evictions and handlers that throw.
 */
final class AccountedTable {
  /** One offer, but for its tag and its time. */
  record Offer(
      long flow,
      int sequence,
      Position position,
      MemorySegment buffer,
      long offset,
      int length,
      int wireLength) {}

  final ReassemblyTable table;

  /** What the table has answered and reported. */
  final List<Object> events = new ArrayList<>();

  private final SerialSpace space;
  private final boolean borrows;
  private final boolean handlersThrow;
  private final Map<Long, Offer> held = new HashMap<>();
  private final Set<Long> lent = new HashSet<>();
  private final RuntimeException failure = new ArithmeticException();
  private long heldBytes;
  private long tags;
  private boolean thrown;

  AccountedTable(
      SerialSpace space, ReassemblyTableBuilder builder, boolean borrows, boolean handlersThrow) {
    this.space = space;
    this.borrows = borrows;
    this.handlersThrow = handlersThrow;
    builder.onMessage(this::account).onDrop(this::account);
    builder.onRestart((flow, sequence) -> report(List.of(flow, sequence)));
    if (borrows) {
      builder.borrowing((_, _, tag) -> check(lent.remove(tag), "a buffer came back twice"));
    }
    table = builder.build();
  }

  void offer(Offer o, long nowNs) {
    long tag = ++tags;
    held.put(tag, o);
    heldBytes += o.length;
    if (borrows) {
      lent.add(tag);
    }
    long refusals = refusals();
    call(
        () -> {
          Outcome outcome =
              table.offer(
                  o.flow,
                  o.sequence,
                  o.position,
                  o.buffer,
                  o.offset,
                  o.length,
                  o.wireLength,
                  tag,
                  nowNs);
          events.add(outcome);
          boolean cameOut = outcome == Outcome.DELIVERED || outcome == Outcome.DROPPED;
          check(cameOut != held.containsKey(tag), "the outcome is not what happened");
        });
    if (refusals() > refusals) {
      heldBytes -= held.remove(tag).length;
    }
  }

  /** Makes a call, which must throw if and only if a handler does. */
  void call(Runnable call) {
    thrown = false;
    try {
      call.run();
      check(!thrown, "a handler's exception was swallowed");
    } catch (ArithmeticException e) {
      if (!thrown || e.getSuppressed().length > 0) {
        throw e;
      }
    }
  }

  void checkTotals() {
    check(table.heldFragments() == held.size(), "heldFragments is wrong");
    check(table.heldBytes() == heldBytes, "heldBytes is wrong");
    check(!borrows || lent.equals(held.keySet()), "the buffers kept are not those held");
  }

  static void check(boolean condition, String fault) {
    if (!condition) {
      throw new AssertionError(fault);
    }
  }

  private long refusals() {
    ReassemblyCounters counters = table.counters();
    return counters.duplicates() + counters.conflicts() + counters.late();
  }

  private void account(long flow, Message message) {
    long at = message.isContiguous() ? message.offset() : 0;
    int length = 0;
    int wireLength = 0;
    for (int i = 0; i < message.fragmentCount(); i++) {
      Offer o = settle(flow, space.add(message.firstSequence(), i), message.tag(i));
      check(o.position == Position.of(i == 0, i == message.fragmentCount() - 1), "position");
      check(o.length == message.length(i) && o.wireLength == message.wireLength(i), "length");
      check(borrows || o.length == 0 || message.offset(i) == at + length, "not one range");
      var bytes = message.buffer(i).asSlice(message.offset(i), o.length);
      check(bytes.mismatch(o.buffer.asSlice(o.offset, o.length)) < 0, "another's bytes");
      length += o.length;
      wireLength += o.wireLength;
    }
    check(length == message.length() && wireLength == message.wireLength(), "total length");
    report(List.of(flow, message.toString()));
  }

  private void account(long flow, DropReason reason, Missing missing) {
    for (int i = 0; i < missing.heldFragments(); i++) {
      settle(flow, missing.heldSequence(i), missing.heldTag(i));
    }
    report(List.of(flow, reason, missing.toString(), missing.heldFragments()));
  }

  private Offer settle(long flow, int sequence, long tag) {
    Offer o = held.remove(tag);
    check(o != null, "a fragment came out twice");
    check(o.flow == flow && o.sequence == sequence, "a fragment came out as another");
    check(!borrows || lent.contains(tag), "a buffer came back too early");
    heldBytes -= o.length;
    return o;
  }

  private void report(Object event) {
    events.add(event);
    if (handlersThrow && tags % 3 == 0) {
      thrown = true;
      throw failure;
    }
  }
}
