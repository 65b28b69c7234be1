package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.VERBS;

import io.restitch.rdma.verbs.LibcAbi.Pollfd;
import io.restitch.rdma.verbs.VerbsAbi.IbvCompChannel;
import io.restitch.rdma.verbs.VerbsAbi.IbvContext;
import io.restitch.rdma.verbs.VerbsAbi.IbvWc;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.agrona.collections.Int2ObjectHashMap;

/**
 * Where finished work is reported. Spin on {@link #poll} for the least latency, or sleep in {@link
 * #await} between polls. Neither makes garbage.
 *
 * <p>A queue pair is refused unless the queue has room for all of its work, so the queue does not
 * overrun.
 */
public final class CompletionQueue implements AutoCloseable {
  private static final int BATCH = 32;

  final Device device;
  final Lifetime lifetime;
  final long pointer;
  private final long channel;
  private final int capacity;
  private final MemorySegment pollCq;
  private final MemorySegment notifyCq;
  private final long entries;
  private final long scratch;
  private final Completion completion = new Completion();
  private final Int2ObjectHashMap<WorkRing> rings = new Int2ObjectHashMap<>();
  private int lastRingId;
  private int reserved;

  // Completions taken from the device stay here until handled, so a handler that throws loses none.
  private int next;
  private int fetched;

  CompletionQueue(Device device, int capacity) {
    this.device = device;
    this.capacity = capacity;
    pollCq = Operations.find(device.context, IbvContext.OPS__POLL_CQ);
    notifyCq = Operations.find(device.context, IbvContext.OPS__REQ_NOTIFY_CQ);
    lifetime = new Lifetime("a completion queue", device.lifetime);
    try {
      entries = lifetime.allocate((long) capacity * IbvWc.SIZEOF);
      scratch = lifetime.allocate(Math.max(Pollfd.SIZEOF, 2 * Long.BYTES));
      channel = VERBS.create("ibv_create_comp_channel", device.context);
      pointer = create(device, capacity, channel);
    } catch (RuntimeException | OutOfMemoryError e) {
      lifetime.abandon();
      throw e;
    }
  }

  /**
   * Passes up to {@code limit} waiting completions to {@code handler}, and returns how many. Those
   * of queue pairs that have since closed are left out.
   */
  public int poll(Completion.Handler handler, int limit) {
    lifetime.check();
    int handled = 0;
    boolean drained = false;
    while (handled < limit) {
      if (next == fetched) {
        if (drained || !fetch()) {
          break;
        }
        drained = fetched < BATCH;
      }
      long wc = entry(next++);
      long wrId = IbvWc.WR_ID.get(wc);
      WorkRing ring = rings.get(WorkRing.ringId(wrId));
      if (ring != null && ring.complete(wrId, wc, completion)) {
        handled++;
        handler.onCompletion(completion);
        if (lifetime.isClosed()) {
          break;
        }
      }
    }
    return handled;
  }

  /**
   * Sleeps until the device reports a completion. Follow it with {@link #poll}.
   *
   * @return false after {@code timeout}, or if the thread is interrupted, which it stays
   */
  public boolean await(Duration timeout) {
    lifetime.check();
    long deadlineNs = Libc.deadlineNs(timeout);
    while (next == fetched && !fetch()) {
      int result = Operations.call(notifyCq, pointer, 0, 0);
      if (result != 0) {
        throw Libc.failure("ibv_req_notify_cq", Math.abs(result));
      }
      // A completion that came before the request for an event raises none.
      if (fetch()) {
        break;
      }
      if (!Libc.awaitReadable(IbvCompChannel.FD.get(channel), scratch, deadlineNs)) {
        return false;
      }
      if (VERBS.callWithoutErrno("ibv_get_cq_event", channel, scratch, scratch + 8) != 0) {
        // It failed, so nothing was taken: a second call brings errno.
        VERBS.run("ibv_get_cq_event", channel, scratch, scratch + 8);
      }
      VERBS.callWithoutErrno("ibv_ack_cq_events", pointer, 1, 0);
    }
    return true;
  }

  /**
   * Closes the queue. Repeats do nothing.
   *
   * @throws IllegalStateException if a queue pair that uses it is open
   */
  @Override
  public void close() {
    lifetime.close(
        () -> {
          VERBS.run("ibv_destroy_cq", pointer);
          VERBS.call("ibv_destroy_comp_channel", channel);
        });
  }

  /** Throws unless work queues of {@code depth} in all, on {@code user}, can complete here. */
  void checkRoom(Device user, int depth) {
    if (user != device) {
      throw new IllegalArgumentException("the completion queue belongs to another open device");
    }
    lifetime.check();
    if (depth > capacity - reserved) {
      throw new IllegalArgumentException(
          "a completion queue of %d, with %d taken, has no room for %d more work requests"
              .formatted(capacity, reserved, depth));
    }
  }

  /** Returns an id for the ring, which no completion still in the queue can have. */
  int attach(WorkRing ring, int depth) {
    do {
      lastRingId++;
    } while (rings.containsKey(lastRingId));
    rings.put(lastRingId, ring);
    reserved += depth;
    return lastRingId;
  }

  /**
   * Forgets a ring whose queue pair is gone. Soft-RoCE leaves its completions in the queue, where
   * they would take the room promised to others, so all are taken out and the living kept here.
   */
  void detach(int ringId, int depth) {
    rings.remove(ringId);
    reserved -= depth;
    int kept = 0;
    do {
      for (; next < fetched; next++) {
        if (rings.containsKey(WorkRing.ringId(IbvWc.WR_ID.get(entry(next))))) {
          MemorySegment.copy(Field.MEMORY, entry(next), Field.MEMORY, entry(kept++), IbvWc.SIZEOF);
        }
      }
      next = kept;
      // A close must not throw by now. The next poll meets the same failure.
      fetched = kept + Math.max(0, fetchTo(kept));
    } while (next < fetched);
    next = 0;
  }

  private long entry(int index) {
    return entries + (long) index * IbvWc.SIZEOF;
  }

  private int fetchTo(int index) {
    return Operations.callBriefly(pollCq, pointer, Math.min(BATCH, capacity - index), entry(index));
  }

  private boolean fetch() {
    int count = fetchTo(0);
    if (count < 0) {
      throw new VerbsException("ibv_poll_cq failed with " + count, 0);
    }
    next = 0;
    fetched = count;
    return count > 0;
  }

  /** Creates the native queue, or else destroys its channel. */
  private static long create(Device device, int capacity, long channel) {
    try {
      return VERBS.create("ibv_create_cq", device.context, capacity, 0, channel, 0);
    } catch (VerbsException e) {
      VERBS.call("ibv_destroy_comp_channel", channel);
      throw e;
    }
  }
}
