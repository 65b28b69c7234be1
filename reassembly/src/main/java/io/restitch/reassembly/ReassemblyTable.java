package io.restitch.reassembly;

import io.restitch.sequencing.Arguments;
import io.restitch.sequencing.Deadlines;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Puts the numbered fragments of many flows back into messages, in whatever order they come.
 *
 * <p>A message is delivered exactly once, as soon as an unbroken run from its First to its Last is
 * here, so messages of a flow may overtake each other. Whatever is given up instead is reported
 * with its reason and its missing numbers, and stays given up.
 *
 * <p><b>Epochs.</b> Repeats are recognised within a window around a flow's highest number. A number
 * outside it starts a new epoch, which is reported; up to three old ones stay until they age out.
 * To use numbers again inside the window, call {@link #reset}.
 *
 * <p><b>Buffers.</b> By default the table copies, and the caller may reuse its buffer at once. A
 * {@linkplain ReassemblyTableBuilder#borrowing borrowing} table keeps references instead.
 *
 * <p><b>Cost.</b> A fragment takes O(1), plus a binary search of its flow's unfinished messages if
 * it is out of order, and allocates nothing once warm. Splitting or ending one of those moves the
 * shorter side of their list. An idle flow takes under 512 bytes; room kept for reuse is let go
 * within a few seconds of the caller's clock.
 *
 * <p><b>Threads and handlers.</b> An instance belongs to one thread. A handler may read the table
 * but not change it. If a handler throws, the table finishes the call first and then throws that
 * exception, so it stays usable.
 *
 * {@snippet :
 * var table = ReassemblyTable.builder(SerialSpace.BITS_24)
 *     .onMessage((flow, message) -> handle(message))
 *     .onDrop((flow, reason, missing) -> log(flow, reason, missing))
 *     .build();
 * Outcome outcome = table.offer(flow, psn, Position.MIDDLE, buffer, offset, length, nowNs);
 * }
 */
public final class ReassemblyTable implements AutoCloseable {
  private static final long TRIM_INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

  /** What a new message does to an unfinished one before it in the flow. */
  public enum Policy {
    /** Nothing: the unfinished one waits for repair, as on a reliable connection. */
    WAIT,
    /**
     * A new First or Only drops the unfinished messages numbered before it, as on an unreliable
     * connection. A repeated one drops nothing.
     */
    DISCARD
  }

  /** Receives whole messages. */
  @FunctionalInterface
  public interface MessageHandler {
    /** Receives a message, which is valid until this method returns. */
    void onMessage(long flow, Message message);
  }

  /** Hears of what is given up. */
  @FunctionalInterface
  public interface DropHandler {
    /** Receives one unfinished message or bare gap. The view is valid until this method returns. */
    void onDrop(long flow, DropReason reason, Missing missing);
  }

  /** Hears of new epochs. */
  @FunctionalInterface
  public interface RestartHandler {
    /** Hears that a known flow goes on at {@code sequence}, before that fragment is taken. */
    void onRestart(long flow, int sequence);
  }

  /** Takes borrowed buffers back. */
  @FunctionalInterface
  public interface ReleaseHandler {
    /** Takes back the buffer, offset and tag of one offer, whatever became of it. */
    void onRelease(MemorySegment buffer, long offset, long tag);
  }

  private final SerialSpace space;
  private final ReassemblyCounters counters = new ReassemblyCounters();
  private final Handlers handlers;
  private final Clock clock;
  private final Holdings holdings;
  private final Flows flows;
  private final ShortWay shortWay;
  private final Reassembler reassembler;

  private long lastTrimNs = Long.MIN_VALUE;
  private long nextTrimNs = Long.MIN_VALUE;
  private boolean busy;
  private boolean closed;

  ReassemblyTable(ReassemblyTableBuilder settings) {
    space = settings.space;
    handlers = new Handlers(settings);
    clock = new Clock(settings.maxAgeNs);
    holdings = new Holdings(settings, handlers, clock, counters);
    var index = new EpochIndex();
    flows = new Flows(settings, index, holdings, handlers, clock, counters);
    shortWay = new ShortWay(settings, index, holdings, clock);
    reassembler = new Reassembler(settings, holdings, handlers, counters);
  }

  /** Starts with the default settings for numbers in {@code space}. */
  public static ReassemblyTableBuilder builder(SerialSpace space) {
    return new ReassemblyTableBuilder(space);
  }

  /** Offers a fragment that is here in full, with the tag 0. */
  public Outcome offer(
      long flow,
      int sequence,
      Position position,
      MemorySegment buffer,
      long offset,
      int length,
      long nowNs) {
    return offer(flow, sequence, position, buffer, offset, length, length, 0, nowNs);
  }

  /**
   * Offers a fragment, after dropping what has aged out. A call that throws for its arguments takes
   * nothing, so its buffer does not come back through a release handler.
   *
   * @param flow any id; two ids are one flow only if they are equal
   * @param sequence the fragment's number; a message's numbers are consecutive
   * @param position where the fragment stands in its message
   * @param buffer holds the fragment's bytes
   * @param offset where they start
   * @param length how many are there
   * @param wireLength how many were sent: more than {@code length} if a capture cut the fragment
   * @param tag any value, given back with the message, the drop and the borrowed buffer
   * @param nowNs the time on the caller's clock
   */
  public Outcome offer(
      long flow,
      int sequence,
      Position position,
      MemorySegment buffer,
      long offset,
      int length,
      int wireLength,
      long tag,
      long nowNs) {
    // This is shaped to compile small: C2 inlines no method of more than 2500 bytes of code.
    if (position == Position.MIDDLE && length == wireLength && !busy) {
      Run run = shortWay.runFor(flow, sequence, length, nowNs);
      if (run != null) {
        run.append(buffer, offset, length, tag);
        return Outcome.HELD;
      }
    }
    return place(flow, sequence, position, buffer, offset, length, wireLength, tag, nowNs);
  }

  /**
   * Marks {@code count} numbers from {@code first} on as carrying no fragment, so that they are no
   * gap. A fragment that comes for one of them is a duplicate. An unfinished message that holds a
   * fragment in the range is left as it is.
   *
   * @return how many of the numbers were missing or ahead until now
   */
  public int skip(long flow, int first, int count, long nowNs) {
    if (Arguments.within("count", count, 0, Math.min(1 << 30, space.maxDistance() + 1L)) == 0) {
      return 0;
    }
    enter();
    try {
      advance(nowNs);
      return reassembler.skip(flows.use(flow, first), first, count);
    } finally {
      leave();
    }
  }

  /**
   * Returns how many fragments of the unfinished message whose First is {@code first} are here
   * without a gap, or 0 if there is no such message. The First may lie behind the repeat window, by
   * up to half the space. The cost is amortised O(1).
   */
  public int gaplessPrefix(long flow, int first) {
    Epoch inWindow = flows.find(flow, first);
    Epoch epoch = inWindow != null ? inWindow : flows.get(flow);
    return epoch == null ? 0 : epoch.gaplessPrefix(space.unwrap(first, epoch.end()));
  }

  /**
   * Tells whether the fragment before {@code sequence} is held and is no Last, so that {@code
   * sequence} can only continue its message.
   */
  public boolean continuesAt(long flow, int sequence) {
    Epoch epoch = flows.find(flow, sequence - 1);
    if (epoch == null) {
      return false;
    }
    long before = space.unwrap(sequence - 1, epoch.end());
    // A run does not record its Last, which it holds only while its message's handler runs.
    boolean endsRun = before + 1 == epoch.end() && holdings.isDelivering(epoch.run);
    return !endsRun && epoch.goesOnAfter(before);
  }

  /** Tells whether a number lies in the repeat window of one of a flow's epochs. */
  public boolean remembers(long flow, int sequence) {
    return flows.find(flow, sequence) != null;
  }

  /** Drops what has aged out and returns how much, for callers that may go without an offer. */
  public int expire(long nowNs) {
    enter();
    try {
      return advance(nowNs);
    } finally {
      leave();
    }
  }

  /**
   * Drops what a flow holds and forgets its history, so that its numbers can be used again.
   *
   * @return false if the flow was not known
   */
  public boolean reset(long flow) {
    enter();
    try {
      return flows.reset(flow);
    } finally {
      leave();
    }
  }

  /** Drops and reports everything unfinished, and lets go of all memory. Repeats do nothing. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    enter();
    try {
      holdings.dropAll(DropReason.CLOSED);
      flows.close();
      holdings.trim(true, 0);
    } finally {
      closed = true;
      leave();
    }
  }

  /** Returns how many flows are remembered. */
  public int flows() {
    return flows.count();
  }

  /** Counts the fragments that wait for the rest of their messages, in O(open messages). */
  public int heldFragments() {
    return holdings.fragments();
  }

  /** Counts the payload bytes that wait for the rest of their messages, in O(open messages). */
  public long heldBytes() {
    return holdings.bytes();
  }

  /** Returns the size of the arrays for fragments, those in use and those kept for reuse. */
  public long reservedBytes() {
    return holdings.footprint();
  }

  /** Returns the running totals. */
  public ReassemblyCounters counters() {
    return counters;
  }

  /** Prints a flow's current epoch, as in {@code next=51 open=[43..47 lacks 2, 50 lacks 0]}. */
  public String describe(long flow) {
    Epoch epoch = flows.get(flow);
    return epoch == null ? "unknown" : epoch.describe(space);
  }

  @Override
  public String toString() {
    return "flows=%d heldFragments=%d heldBytes=%d %s"
        .formatted(flows(), heldFragments(), heldBytes(), counters);
  }

  private Outcome place(
      long flow,
      int sequence,
      Position position,
      MemorySegment buffer,
      long offset,
      int length,
      int wireLength,
      long tag,
      long nowNs) {
    enter();
    try {
      if (length == wireLength && clock.tryAdvance(nowNs)) {
        if (position == Position.FIRST
            && shortWay.first(flow, sequence, buffer, offset, length, tag)) {
          return Outcome.HELD;
        }
        if ((position == Position.LAST
                && shortWay.last(flow, sequence, buffer, offset, length, tag))
            || (position == Position.ONLY
                && shortWay.only(flow, sequence, buffer, offset, length, tag))) {
          return Outcome.DELIVERED;
        }
      }
      Objects.requireNonNull(position, "position");
      checkReadable(buffer, offset, length);
      Arguments.within("wireLength", wireLength, length, Integer.MAX_VALUE);
      advance(nowNs);
      Epoch epoch = flows.use(flow, sequence);
      return reassembler.offer(epoch, sequence, position, buffer, offset, length, wireLength, tag);
    } finally {
      leave();
    }
  }

  /** Throws now what a copy would throw in the middle of a change. */
  private static void checkReadable(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    if (!buffer.isAccessibleBy(Thread.currentThread())) {
      throw new WrongThreadException("the buffer is confined to another thread");
    }
    if (!buffer.scope().isAlive()) {
      throw new IllegalStateException("the buffer's arena is closed");
    }
  }

  private void enter() {
    if (busy || closed) {
      throw new IllegalStateException(
          closed ? "the table is closed" : "a handler may not change the table that called it");
    }
    busy = true;
  }

  private void leave() {
    busy = false;
    handlers.rethrow();
  }

  private int advance(long nowNs) {
    if (!clock.advance(nowNs)) {
      return 0;
    }
    if (clock.nowNs() >= nextTrimNs) {
      holdings.trim(false, lastTrimNs);
      lastTrimNs = clock.nowNs();
      nextTrimNs = Deadlines.after(lastTrimNs, TRIM_INTERVAL_NS);
    }
    clock.reschedule(nextTrimNs);
    int dropped = holdings.expire();
    flows.expire();
    return dropped;
  }
}
