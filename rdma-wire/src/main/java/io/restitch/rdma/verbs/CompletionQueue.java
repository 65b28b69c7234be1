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
  private final long batch;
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
    channel = VERBS.create("ibv_create_comp_channel", device.context);
    try {
      pointer = VERBS.create("ibv_create_cq", device.context, capacity, 0, channel, 0);
    } catch (VerbsException e) {
      VERBS.call("ibv_destroy_comp_channel", channel);
      throw e;
    }
    lifetime = new Lifetime("a completion queue", device.lifetime);
    pollCq = Operations.find(device.context, IbvContext.OPS__POLL_CQ);
    notifyCq = Operations.find(device.context, IbvContext.OPS__REQ_NOTIFY_CQ);
    batch = lifetime.allocate((long) BATCH * IbvWc.SIZEOF);
    scratch = lifetime.allocate(Math.max(Pollfd.SIZEOF, 2 * Long.BYTES));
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
      long wc = batch + (long) next++ * IbvWc.SIZEOF;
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
      if ((int) VERBS.call("ibv_get_cq_event", channel, scratch, scratch + 8, 0, 0, 0) != 0) {
        throw Libc.failure("ibv_get_cq_event", Library.errno());
      }
      VERBS.call("ibv_ack_cq_events", pointer, 1, 0, 0, 0, 0);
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

  void detach(int ringId, int depth) {
    rings.remove(ringId);
    reserved -= depth;
  }

  private boolean fetch() {
    int count = Operations.callBriefly(pollCq, pointer, BATCH, batch);
    if (count < 0) {
      throw new VerbsException("ibv_poll_cq failed with " + count, 0);
    }
    next = 0;
    fetched = count;
    return count > 0;
  }
}
