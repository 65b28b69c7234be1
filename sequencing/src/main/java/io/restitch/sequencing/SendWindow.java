package io.restitch.sequencing;

import java.util.concurrent.TimeUnit;

/**
 * The sender's side of a reliable stream: numbers what is sent, keeps its handle until a cumulative
 * ack covers it, and says when to send it again (go-back-N).
 *
 * <p>It sends nothing itself. The caller claims a number with {@link #send}, passes acks to {@link
 * #ack}, and calls {@link #poll} and {@link #resend} from its loop. Each costs O(1) a packet, and
 * memory is eight bytes for each packet in flight at once, at the most since the last {@link
 * #reset}. An instance belongs to one thread.
 *
 * {@snippet :
 * long sequence = window.send(slot, nowNs);
 * if (sequence != SendWindow.BACK_PRESSURED) {
 *   transmit((int) sequence, slot);
 * }
 * if (window.poll(nowNs) == SendWindow.Timer.EXHAUSTED) {
 *   fail();
 * }
 * window.resend(this::transmit);
 * }
 */
public final class SendWindow {
  /** What {@link #send} returns while the window is closed. */
  public static final long BACK_PRESSURED = -1;

  private static final int MAX_CAPACITY = 1 << 24;
  private static final int HANDLES_KEPT_ON_RESET = 128;

  /** What an ack meant. Only {@link #ADVANCED} changes anything but a counter. */
  public enum Ack {
    /** It covered packets in flight, whose handles have been released. */
    ADVANCED,
    /** It repeated the latest ack. */
    REPEATED,
    /** It was older than the latest ack. */
    STALE,
    /** It was for a number that has not been sent. */
    UNSENT
  }

  /** What the retransmission timer asks for. */
  public enum Timer {
    /** Nothing. */
    QUIET,
    /** It fired and has backed off; {@link #resend} now starts from the oldest packet. */
    FIRED,
    /** It fired with the retry budget spent, and keeps saying so until an ack advances. */
    EXHAUSTED
  }

  /** Puts a packet on the wire again. */
  @FunctionalInterface
  public interface Transmitter {
    /** Returns false if the packet cannot go now, so that the next resend starts with it. */
    boolean transmit(int sequence, long handle);
  }

  private final SerialSpace space;
  private final int capacity;
  private final long initialTimeoutNs;
  private final long maxTimeoutNs;
  private final int maxRetries;
  private final HandleConsumer releaseHandler;

  // Unwrapped numbers: oldest <= cursor <= next. Those from the cursor on await a resend.
  private long oldest;
  private long cursor;
  private long next;
  private long receiverEnd = Long.MAX_VALUE;
  private int congestionWindow;
  private long[] handles = new long[2];

  private long timeoutNs;
  private long deadlineNs = Deadlines.NEVER;
  private int retries;
  private long resent;
  private long staleAcks;
  private long unsentAcks;

  private SendWindow(Builder builder) {
    space = builder.space;
    capacity = builder.capacity;
    initialTimeoutNs = builder.initialTimeoutNs;
    maxTimeoutNs = builder.maxTimeoutNs;
    maxRetries = builder.maxRetries;
    releaseHandler = builder.releaseHandler;
    reset(builder.firstSequence);
  }

  /** Starts with the default settings for numbers in {@code space}. */
  public static Builder builder(SerialSpace space) {
    return new Builder(space);
  }

  /**
   * Claims the next number for a packet that the caller is about to send.
   *
   * @return the number, unsigned, or {@link #BACK_PRESSURED} if no room is {@linkplain #available
   *     available}
   */
  public long send(long handle, long nowNs) {
    if (available() == 0) {
      return BACK_PRESSURED;
    }
    if (inFlight() == 0) {
      restartTimer(nowNs);
    } else if (inFlight() == handles.length) {
      grow();
    }
    handles[slot(next)] = handle;
    cursor += cursor == next ? 1 : 0;
    return Integer.toUnsignedLong(space.wrap(next++));
  }

  /** Applies an ack for {@code sequence} and everything before it. */
  public Ack ack(int sequence, long nowNs) {
    long end = space.unwrap(sequence, oldest - 1) + 1;
    if (end == oldest) {
      return Ack.REPEATED;
    }
    if (end < oldest) {
      staleAcks++;
      return Ack.STALE;
    }
    if (end > next) {
      unsentAcks++;
      return Ack.UNSENT;
    }
    restartTimer(nowNs);
    releaseBefore(end);
    return Ack.ADVANCED;
  }

  /**
   * Sets the receiver's limit: the last number that may be sent. There is none until the first
   * call. The timer runs only while packets are in flight, so a caller whose receiver may shut the
   * window needs a probe of its own.
   *
   * @return false, changing nothing, if it is below a limit set before
   */
  public boolean limitTo(int lastSequence) {
    long end = space.unwrap(lastSequence, oldest - 1) + 1;
    if (receiverEnd != Long.MAX_VALUE && end < receiverEnd) {
      return false;
    }
    receiverEnd = end;
    return true;
  }

  /** Limits packets in flight, resends included, to {@code packets}: from 1 to the capacity. */
  public void congestionWindow(int packets) {
    congestionWindow = Arguments.within("packets", packets, 1, capacity);
  }

  /** Returns the congestion window, which starts at the capacity. */
  public int congestionWindow() {
    return congestionWindow;
  }

  /** Runs the retransmission timer, which an advancing ack resets along with the retry budget. */
  public Timer poll(long nowNs) {
    if (nowNs < deadlineNs()) {
      return Timer.QUIET;
    }
    if (retries == maxRetries) {
      return Timer.EXHAUSTED;
    }
    retries++;
    timeoutNs = Math.min(maxTimeoutNs, Deadlines.after(timeoutNs, timeoutNs));
    deadlineNs = Deadlines.after(nowNs, timeoutNs);
    rewind();
    return Timer.FIRED;
  }

  /** Resets the timer and the retry budget as an advancing ack does, for other signs of life. */
  public void restartTimer(long nowNs) {
    retries = 0;
    timeoutNs = initialTimeoutNs;
    deadlineNs = Deadlines.after(nowNs, timeoutNs);
  }

  /** Makes everything in flight due for a resend, as after a negative ack. */
  public void rewind() {
    cursor = oldest;
  }

  /** Calls off the resends that are still due. The timer keeps running. */
  public void cancelResend() {
    cursor = next;
  }

  /** Resends what is due, oldest first, as far as the limits allow, and returns how many went. */
  public int resend(Transmitter transmitter) {
    int count = 0;
    while (cursor < Math.min(next, end())) {
      long number = cursor;
      if (!transmitter.transmit(space.wrap(number), handles[slot(number)])) {
        break;
      }
      cursor = Math.clamp(number + 1, cursor, next);
      resent++;
      count++;
    }
    return count;
  }

  /**
   * Releases every handle, lifts both limits and starts again at {@code firstSequence}. A release
   * handler that sends meanwhile is back-pressured.
   */
  public void reset(int firstSequence) {
    receiverEnd = Math.min(receiverEnd, next);
    releaseBefore(next);
    if (handles.length > HANDLES_KEPT_ON_RESET) {
      handles = new long[HANDLES_KEPT_ON_RESET];
    }
    oldest = firstSequence;
    cursor = firstSequence;
    next = firstSequence;
    receiverEnd = Long.MAX_VALUE;
    congestionWindow = capacity;
    retries = 0;
  }

  /** Returns the handle of a packet in flight, and throws for any other number. */
  public long handle(int sequence) {
    int distance = space.distance(oldestSequence(), sequence);
    if (distance < 0 || distance >= inFlight()) {
      throw new IllegalArgumentException("not in flight: " + sequence + " in " + this);
    }
    return handles[slot(oldest + distance)];
  }

  /** Returns how many more packets the limits allow now. */
  public int available() {
    return (int) Math.max(0, end() - next);
  }

  /** Returns how many packets are sent and not acknowledged. */
  public int inFlight() {
    return (int) (next - oldest);
  }

  /** Returns how many packets in flight are due for a resend. */
  public int dueForResend() {
    return (int) (next - cursor);
  }

  /** Returns the oldest number not acknowledged: the next number, if nothing is in flight. */
  public int oldestSequence() {
    return space.wrap(oldest);
  }

  /** Returns the number that the next packet will get. */
  public int nextSequence() {
    return space.wrap(next);
  }

  /** Returns when the timer fires, or {@link Deadlines#NEVER} if nothing is in flight. */
  public long deadlineNs() {
    return inFlight() == 0 ? Deadlines.NEVER : deadlineNs;
  }

  /** Returns how often the timer has fired since the last advancing ack. */
  public int retries() {
    return retries;
  }

  /** Returns how many packets {@link #resend} has sent. */
  public long resent() {
    return resent;
  }

  /** Returns how many acks answered {@link Ack#STALE}. */
  public long staleAcks() {
    return staleAcks;
  }

  /** Returns how many acks answered {@link Ack#UNSENT}. */
  public long unsentAcks() {
    return unsentAcks;
  }

  /** Prints the state, as in {@code next=48 inFlight=[43..47] available=3 retries=0}. */
  @Override
  public String toString() {
    return "next=%s inFlight=[%s] available=%d retries=%d"
        .formatted(
            space.format(nextSequence(), 1),
            inFlight() == 0 ? "" : space.format(oldestSequence(), inFlight()),
            available(),
            retries);
  }

  private long end() {
    return Math.min(receiverEnd, oldest + congestionWindow);
  }

  private void releaseBefore(long end) {
    while (oldest < Math.min(end, next)) {
      long number = oldest++;
      cursor = Math.max(cursor, oldest);
      releaseHandler.accept(space.wrap(number), handles[slot(number)]);
    }
  }

  private int slot(long number) {
    return (int) number & (handles.length - 1);
  }

  private void grow() {
    long[] old = handles;
    handles = new long[old.length * 2];
    for (long number = oldest; number < next; number++) {
      handles[slot(number)] = old[(int) number & (old.length - 1)];
    }
  }

  /** The settings of a window. */
  public static final class Builder {
    private final SerialSpace space;
    private int firstSequence;
    private int capacity;
    private long initialTimeoutNs = TimeUnit.MILLISECONDS.toNanos(200);
    private long maxTimeoutNs = TimeUnit.SECONDS.toNanos(10);
    private int maxRetries = 7;
    private HandleConsumer releaseHandler = (_, _) -> {};

    private Builder(SerialSpace space) {
      this.space = space;
      capacity(Math.min(1024, space.maxDistance()));
    }

    /** Sets the number of the first packet. The default is 0. */
    public Builder firstSequence(int firstSequence) {
      this.firstSequence = firstSequence;
      return this;
    }

    /** Limits packets in flight: less than half the space, at most 2^24, and 1024 by default. */
    public Builder capacity(int capacity) {
      this.capacity =
          Arguments.within("capacity", capacity, 1, Math.min(MAX_CAPACITY, space.maxDistance()));
      return this;
    }

    /** Sets the first timeout and the most that it doubles to. The defaults are 200 ms and 10 s. */
    public Builder timeoutNs(long initialNs, long maxNs) {
      initialTimeoutNs = Arguments.within("initialNs", initialNs, 1, Long.MAX_VALUE);
      maxTimeoutNs = Arguments.within("maxNs", maxNs, initialNs, Long.MAX_VALUE);
      return this;
    }

    /** Sets how often the timer may fire without an advancing ack. The default is 7. */
    public Builder maxRetries(int maxRetries) {
      this.maxRetries = Arguments.within("maxRetries", maxRetries, 0, Integer.MAX_VALUE);
      return this;
    }

    /**
     * Sets who takes back each handle, in order, once it is acknowledged or the window is reset.
     */
    public Builder onRelease(HandleConsumer releaseHandler) {
      this.releaseHandler = releaseHandler;
      return this;
    }

    /** Creates an empty window. */
    public SendWindow build() {
      return new SendWindow(this);
    }
  }
}
