package io.restitch.rdma.ud;

import io.restitch.sequencing.Deadlines;
import java.util.ArrayList;
import java.util.List;

/**
 * The endpoints that wait for a time, earliest first, in a heap.
 *
 * <p>Nearly every ack moves a deadline later. That costs nothing here: the alarm rings early, and
 * its endpoint sets it again.
 */
final class Alarms {
  /** One endpoint's place in the heap. */
  static final class Alarm {
    private final UdEndpoint endpoint;
    private long atNs = Deadlines.NEVER;
    private int index;

    Alarm(UdEndpoint endpoint) {
      this.endpoint = endpoint;
    }
  }

  private final List<Alarm> heap = new ArrayList<>();

  /** Returns when the first alarm rings, or {@link Deadlines#NEVER}. */
  long nextNs() {
    return heap.isEmpty() ? Deadlines.NEVER : heap.getFirst().atNs;
  }

  /** Makes an alarm ring no later than {@code atNs}. */
  void set(Alarm alarm, long atNs) {
    if (atNs >= alarm.atNs) {
      return;
    }
    if (alarm.atNs == Deadlines.NEVER) {
      alarm.index = heap.size();
      heap.add(alarm);
    }
    alarm.atNs = atNs;
    settle(alarm, alarm.index);
  }

  void cancel(Alarm alarm) {
    if (alarm.atNs == Deadlines.NEVER) {
      return;
    }
    alarm.atNs = Deadlines.NEVER;
    Alarm last = heap.removeLast();
    if (alarm.index < heap.size()) {
      settle(last, alarm.index);
    }
  }

  /** Schedules the endpoints whose alarms are due. */
  void ring(long nowNs) {
    while (!heap.isEmpty() && nextNs() <= nowNs) {
      Alarm alarm = heap.getFirst();
      cancel(alarm);
      alarm.endpoint.schedule();
    }
  }

  /** Moves the hole at {@code index} up or down to where the alarm belongs, and fills it. */
  private void settle(Alarm alarm, int index) {
    while (index > 0 && heap.get((index - 1) / 2).atNs > alarm.atNs) {
      put(heap.get((index - 1) / 2), index);
      index = (index - 1) / 2;
    }
    for (int child = 2 * index + 1; child < heap.size(); child = 2 * index + 1) {
      if (child + 1 < heap.size() && heap.get(child + 1).atNs < heap.get(child).atNs) {
        child++;
      }
      if (heap.get(child).atNs >= alarm.atNs) {
        break;
      }
      put(heap.get(child), index);
      index = child;
    }
    put(alarm, index);
  }

  private void put(Alarm alarm, int index) {
    heap.set(index, alarm);
    alarm.index = index;
  }
}
