package io.restitch.sequencing;

import static io.restitch.sequencing.SessionStore.ACTIVE;
import static io.restitch.sequencing.SessionStore.FINISHED;
import static io.restitch.sequencing.SessionStore.NONE;

import java.util.concurrent.TimeUnit;

/**
 * Tells a new session from a repeat of one that is under way or just finished.
 *
 * <p>A key is four longs, compared in full; pass zero for the words that a shorter key lacks. Every
 * operation is O(1), under a hash seeded so that chosen keys cannot slow it, and allocates only to
 * grow the table: about 130 bytes a session, at the most sessions ever held.
 *
 * <p>A session is active until it {@linkplain #finish finishes}, after which it lingers to catch
 * late repeats, or until it is {@linkplain #cancel cancelled} or times out, after which it blocks
 * nothing. Each call that takes the time first ends what is due; the time never goes back. An
 * instance belongs to one thread.
 *
 * {@snippet :
 * var sessions = DuplicateSessionDetector.builder().build();
 * if (sessions.open(tid, gidHigh, gidLow, 0, slot, nowNs) == Result.NEW) {
 *   startTransfer(slot);
 * }
 * }
 */
public final class DuplicateSessionDetector {
  /** The answer to {@link #open}. Only {@link #NEW} changes anything. */
  public enum Result {
    /** The session is now active. */
    NEW,
    /** A session with this key is under way. */
    DUPLICATE_ACTIVE,
    /** A session with this key finished within the linger time. */
    DUPLICATE_FINISHED,
    /** Active and lingering sessions are at the limit. None is forgotten early to make room. */
    FULL
  }

  /** Hears of sessions that the clock ended. */
  @FunctionalInterface
  public interface ExpiryHandler {
    /**
     * Receives a session that has just been forgotten. It may call the detector, which still has
     * the sessions that it is about to hear of.
     *
     * @param value the value that the session was opened with
     * @param finished true if it had finished and lingered, false if it timed out while active
     */
    void onExpiry(long value, boolean finished);
  }

  private final SessionStore store = new SessionStore();
  private final int maxSessions;
  private final long timeoutNs;
  private final long lingerNs;
  private final ExpiryHandler expiryHandler;

  private long clockNs = Long.MIN_VALUE;
  private long nextExpiryNs = Deadlines.NEVER;
  private boolean expiring;
  private int lingering;
  private long duplicates;
  private long refusals;
  private long timeouts;

  private DuplicateSessionDetector(Builder builder) {
    maxSessions = builder.maxSessions;
    timeoutNs = builder.timeoutNs;
    lingerNs = builder.lingerNs;
    expiryHandler = builder.expiryHandler;
  }

  /** Starts with the default settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** Opens the session with the key {@code k0..k3}, which then carries {@code value}. */
  public Result open(long k0, long k1, long k2, long k3, long value, long nowNs) {
    expire(nowNs);
    int hash = store.hash(k0, k1, k2, k3);
    int slot = store.slot(hash, k0, k1, k2, k3);
    if (!store.isEmpty(slot)) {
      duplicates++;
      return store.isFinished(slot) ? Result.DUPLICATE_FINISHED : Result.DUPLICATE_ACTIVE;
    }
    if (store.size() == maxSessions) {
      refusals++;
      return Result.FULL;
    }
    store.add(slot, hash, k0, k1, k2, k3, value, schedule(timeoutNs));
    return Result.NEW;
  }

  /** Finishes an active session, which then lingers. Returns false if there is none. */
  public boolean finish(long k0, long k1, long k2, long k3, long nowNs) {
    int slot = findActive(k0, k1, k2, k3, nowNs);
    if (slot == NONE) {
      return false;
    }
    if (lingerNs == 0) {
      store.remove(slot);
    } else {
      store.requeue(slot, FINISHED, schedule(lingerNs));
      lingering++;
    }
    return true;
  }

  /** Restarts an active session's timeout. Returns false if there is none. */
  public boolean renew(long k0, long k1, long k2, long k3, long nowNs) {
    int slot = findActive(k0, k1, k2, k3, nowNs);
    if (slot == NONE) {
      return false;
    }
    store.requeue(slot, ACTIVE, schedule(timeoutNs));
    return true;
  }

  /** Forgets an active or lingering session at once. Returns false if there is none. */
  public boolean cancel(long k0, long k1, long k2, long k3) {
    int slot = find(k0, k1, k2, k3);
    if (slot == NONE) {
      return false;
    }
    forget(slot);
    return true;
  }

  /**
   * Forgets the session that has lingered longest, for a caller that would rather miss its repeats
   * than refuse a new one. The expiry handler does not hear of it. Returns false if none lingers.
   */
  public boolean forgetOldestFinished() {
    int slot = store.due(FINISHED, Deadlines.NEVER);
    if (slot == NONE) {
      return false;
    }
    forget(slot);
    return true;
  }

  /** Returns the value of an active or lingering session, or {@code absent} if there is none. */
  public long value(long k0, long k1, long k2, long k3, long absent) {
    int slot = find(k0, k1, k2, k3);
    return slot == NONE ? absent : store.value(slot);
  }

  /** Forgets the sessions whose timeout or linger time has passed, and returns how many. */
  public int expire(long nowNs) {
    clockNs = Math.max(clockNs, nowNs);
    return clockNs < nextExpiryNs ? 0 : expireDue();
  }

  /** Returns how many sessions are under way. */
  public int active() {
    return store.size() - lingering;
  }

  /** Returns how many finished sessions are still remembered. */
  public int lingering() {
    return lingering;
  }

  /** Returns how many opens were answered as duplicates. */
  public long duplicates() {
    return duplicates;
  }

  /** Returns how many opens were answered {@link Result#FULL}. */
  public long refusals() {
    return refusals;
  }

  /** Returns how many sessions timed out while active. */
  public long timeouts() {
    return timeouts;
  }

  /** Prints the state, as in {@code active=3 lingering=12}. */
  @Override
  public String toString() {
    return "active=" + active() + " lingering=" + lingering;
  }

  private int find(long k0, long k1, long k2, long k3) {
    int slot = store.slot(store.hash(k0, k1, k2, k3), k0, k1, k2, k3);
    return store.isEmpty(slot) ? NONE : slot;
  }

  private int findActive(long k0, long k1, long k2, long k3, long nowNs) {
    expire(nowNs);
    int slot = find(k0, k1, k2, k3);
    return slot != NONE && !store.isFinished(slot) ? slot : NONE;
  }

  private long schedule(long delayNs) {
    long deadlineNs = Deadlines.after(clockNs, delayNs);
    nextExpiryNs = Math.min(nextExpiryNs, deadlineNs);
    return deadlineNs;
  }

  private int expireDue() {
    // A handler's own calls leave the rest to this loop, or they would nest once for each session.
    if (expiring) {
      return 0;
    }
    expiring = true;
    try {
      return expireQueue(FINISHED) + expireQueue(ACTIVE);
    } finally {
      expiring = false;
      nextExpiryNs = Math.min(store.earliestDeadlineNs(FINISHED), store.earliestDeadlineNs(ACTIVE));
    }
  }

  private int expireQueue(int queue) {
    int expired = 0;
    long dueNs = Math.min(clockNs, Deadlines.NEVER - 1);
    for (int slot; (slot = store.due(queue, dueNs)) != NONE; expired++) {
      long value = store.value(slot);
      forget(slot);
      timeouts += queue == ACTIVE ? 1 : 0;
      expiryHandler.onExpiry(value, queue == FINISHED);
    }
    return expired;
  }

  private void forget(int slot) {
    lingering -= store.isFinished(slot) ? 1 : 0;
    store.remove(slot);
  }

  /** The settings of a detector. */
  public static final class Builder {
    private int maxSessions = (int) Math.min(1 << 22, Runtime.getRuntime().maxMemory() / 1024);
    private long timeoutNs = TimeUnit.SECONDS.toNanos(60);
    private long lingerNs = TimeUnit.SECONDS.toNanos(10);
    private ExpiryHandler expiryHandler = (_, _) -> {};

    private Builder() {}

    /**
     * Limits active and lingering sessions together, to at most 2^26. The default is one for each
     * KiB of the maximum heap, up to 2^22.
     */
    public Builder maxSessions(int maxSessions) {
      this.maxSessions = Arguments.within("maxSessions", maxSessions, 1, SessionStore.MAX_ENTRIES);
      return this;
    }

    /**
     * Sets how long a session may stay active after it was opened or renewed. The default is 60 s;
     * {@code Long.MAX_VALUE} is for ever.
     */
    public Builder timeoutNs(long timeoutNs) {
      this.timeoutNs = Arguments.within("timeoutNs", timeoutNs, 1, Long.MAX_VALUE);
      return this;
    }

    /**
     * Sets how long a finished session is remembered. The default is 10 s. With zero it is
     * forgotten as it finishes, and the expiry handler does not hear of it.
     */
    public Builder lingerNs(long lingerNs) {
      this.lingerNs = Arguments.within("lingerNs", lingerNs, 0, Long.MAX_VALUE);
      return this;
    }

    /** Sets who hears of sessions that the clock ends. */
    public Builder onExpiry(ExpiryHandler expiryHandler) {
      this.expiryHandler = expiryHandler;
      return this;
    }

    /** Creates an empty detector. */
    public DuplicateSessionDetector build() {
      return new DuplicateSessionDetector(this);
    }
  }
}
