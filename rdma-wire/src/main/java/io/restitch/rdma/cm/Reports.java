package io.restitch.rdma.cm;

import io.restitch.rdma.transport.Packet;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;

/**
 * Counts what happens, and holds it for the listeners until the tables are in order again. So a
 * listener may throw, or call the tracker, and nothing is reported twice or out of order.
 */
final class Reports {
  private final Queue<Report> due = new ArrayDeque<>();
  private final CmCounters counters = new CmCounters();
  private CmListener[] listeners = {};
  private int nextListener;

  private interface Report {
    void to(CmListener listener);
  }

  private record Connected(CmConnection connection) implements Report {
    @Override
    public void to(CmListener listener) {
      listener.onConnect(connection);
    }
  }

  private record Ended(CmConnection connection, CmEnd end) implements Report {
    @Override
    public void to(CmListener listener) {
      listener.onDisconnect(connection, end);
    }
  }

  private record Failed(CmAttempt attempt, CmEnd end) implements Report {
    @Override
    public void to(CmListener listener) {
      listener.onFailure(attempt, end);
    }
  }

  void add(CmListener listener) {
    listeners = Arrays.copyOf(listeners, listeners.length + 1);
    listeners[listeners.length - 1] = listener;
  }

  CmCounters counters() {
    return counters;
  }

  void connected(CmConnection connection) {
    counters.connections++;
    due.add(new Connected(connection));
  }

  void ended(CmConnection connection, CmEnd end) {
    counters.disconnects.add(end);
    due.add(new Ended(connection, end));
  }

  void failed(CmAttempt attempt, CmEnd end) {
    counters.failures.add(end);
    due.add(new Failed(attempt, end));
  }

  /** Reports a message, and then what followed from it. */
  void message(Packet packet, CmMad mad, CmVerdict verdict) {
    counters.verdicts.add(verdict);
    try {
      for (CmListener listener : listeners) {
        listener.onMessage(packet, mad, verdict);
      }
    } finally {
      deliver();
    }
  }

  void malformed(Packet packet, CmMad.Fault fault) {
    counters.malformed++;
    for (CmListener listener : listeners) {
      listener.onMalformed(packet, fault);
    }
  }

  /** Tells the listeners what is due. After an exception, the next call goes on from there. */
  void deliver() {
    for (Report report; (report = due.peek()) != null; ) {
      if (nextListener < listeners.length) {
        report.to(listeners[nextListener++]);
      } else {
        nextListener = 0;
        due.remove();
      }
    }
  }
}
