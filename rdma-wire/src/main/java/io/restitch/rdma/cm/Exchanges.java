package io.restitch.rdma.cm;

import io.restitch.rdma.transport.Host;
import io.restitch.sequencing.Deadlines;
import io.restitch.sequencing.DuplicateSessionDetector;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds exchanges within the limits, and ends them.
 *
 * <p>An exchange is in one of three queues, oldest first: waiting for a message, open, or closed
 * and remembered to catch repeats. As in Linux, one table finds it by comm id and one by queue
 * pair.
 */
final class Exchanges {
  private static final long NONE = -1;

  private final Long2ObjectHashMap<Exchange> byId = new Long2ObjectHashMap<>();
  private final SequencedSet<Exchange> waiting = new LinkedHashSet<>();
  private final SequencedSet<Exchange> open = new LinkedHashSet<>();
  private final SequencedSet<Exchange> closed = new LinkedHashSet<>();
  private final DuplicateSessionDetector commIds;
  private final DuplicateSessionDetector queuePairs;
  private final int maxHandshakes;
  private final int maxConnections;
  private final long timeoutNs;
  private final Reports reports;

  private long nextId;
  private long clockNs;

  Exchanges(int maxHandshakes, int maxConnections, long timeoutNs, Reports reports) {
    this.maxHandshakes = maxHandshakes;
    this.maxConnections = maxConnections;
    this.timeoutNs = timeoutNs;
    this.reports = reports;
    // The queues make room by dropping their oldest, so neither table is ever full.
    var table = DuplicateSessionDetector.builder().timeoutNs(Deadlines.NEVER);
    queuePairs = table.maxSessions(2 * (maxHandshakes + maxConnections + 1)).build();
    commIds = table.lingerNs(timeoutNs).onExpiry(new Lingered()).build();
  }

  /** Returns the exchange of an active side's comm id, or null. */
  @Nullable Exchange find(Host active, int commId) {
    return lookUp(commIds, active, commId);
  }

  /** Starts an exchange, or returns null if the comm id has one already. */
  @Nullable Exchange start(Host active, Host passive, int commId, long frame) {
    var result = commIds.open(active.high(), active.low(), active.lid(), commId, nextId, clockNs);
    if (result != DuplicateSessionDetector.Result.NEW) {
      return null;
    }
    var exchange = new Exchange(nextId++, active, passive, commId, frame);
    byId.put(exchange.id, exchange);
    await(exchange);
    return exchange;
  }

  /** Starts or restarts the wait for an exchange's next message. */
  void await(Exchange exchange) {
    exchange.deadlineNs = Deadlines.after(clockNs, timeoutNs);
    open.remove(exchange);
    waiting.addLast(exchange);
    if (waiting.size() > maxHandshakes) {
      end(waiting.getFirst(), CmEnd.EVICTED);
    }
  }

  void connect(Exchange exchange, Req request, Rep reply) {
    var connection =
        new CmConnection(exchange.active, exchange.passive, exchange.frame, request, reply);
    if (isTakenLater(exchange, exchange.active, connection.activeQp())
        || isTakenLater(exchange, exchange.passive, connection.passiveQp())) {
      end(exchange, CmEnd.STALE);
      return;
    }
    claim(exchange, exchange.active, connection.activeQp());
    claim(exchange, exchange.passive, connection.passiveQp());
    exchange.connection = connection;
    if (!exchange.disconnecting) {
      if (open.size() == maxConnections) {
        end(open.getFirst(), CmEnd.EVICTED);
      }
      waiting.remove(exchange);
      open.add(exchange);
    }
    reports.connected(connection);
  }

  /** Reports an exchange as ended. After a failed attempt, the same request may be made again. */
  void end(Exchange exchange, CmEnd cause) {
    CmEnd end = exchange.disconnecting ? CmEnd.DISCONNECTED : cause;
    CmConnection connection = exchange.connection;
    waiting.remove(exchange);
    open.remove(exchange);
    exchange.closed = true;
    if (connection == null) {
      reports.failed(exchange.attempt(), end);
    } else {
      cancel(queuePairs, exchange.active, connection.activeQp());
      cancel(queuePairs, exchange.passive, connection.passiveQp());
      reports.ended(connection, end);
    }
    if (connection == null && end != CmEnd.DISCONNECTED) {
      forget(exchange);
    } else {
      linger(exchange);
    }
  }

  /** Frees an exchange's comm id for a new one. */
  void supersede(Exchange exchange) {
    if (!exchange.closed) {
      end(exchange, CmEnd.STALE);
    }
    forget(exchange);
  }

  void expire(long nowNs) {
    clockNs = Math.clamp(nowNs, clockNs, Deadlines.NEVER - 1);
    commIds.expire(clockNs);
    while (!waiting.isEmpty() && waiting.getFirst().deadlineNs <= clockNs) {
      end(waiting.getFirst(), CmEnd.TIMED_OUT);
    }
  }

  void finish() {
    while (!open.isEmpty()) {
      end(open.getFirst(), CmEnd.FINISHED);
    }
    while (!waiting.isEmpty()) {
      end(waiting.getFirst(), CmEnd.FINISHED);
    }
    while (!closed.isEmpty()) {
      forget(closed.getFirst());
    }
  }

  @Override
  public String toString() {
    return "waiting=%d open=%d closed=%d commIds=%d queuePairs=%d"
        .formatted(
            waiting.size(),
            open.size(),
            closed.size(),
            commIds.active() + commIds.lingering(),
            queuePairs.active());
  }

  /** A REP may be resent long after its requester has given up and connected anew. */
  private boolean isTakenLater(Exchange exchange, Host host, int qp) {
    Exchange owner = lookUp(queuePairs, host, qp);
    return owner != null && owner.id > exchange.id;
  }

  /** Gives a queue pair to a new connection, which proves that its last one is over. */
  private void claim(Exchange exchange, Host host, int qp) {
    Exchange owner = lookUp(queuePairs, host, qp);
    if (owner != null && owner.id != exchange.id) {
      end(owner, CmEnd.STALE);
    }
    queuePairs.open(host.high(), host.low(), host.lid(), qp, exchange.id, clockNs);
  }

  private void linger(Exchange exchange) {
    Host active = exchange.active;
    closed.add(exchange);
    commIds.finish(active.high(), active.low(), active.lid(), exchange.commId, clockNs);
    if (closed.size() > maxHandshakes) {
      forget(closed.getFirst());
    }
  }

  private void forget(Exchange exchange) {
    cancel(commIds, exchange.active, exchange.commId);
    closed.remove(exchange);
    byId.remove(exchange.id);
  }

  private @Nullable Exchange lookUp(DuplicateSessionDetector table, Host host, int number) {
    return byId.get(table.value(host.high(), host.low(), host.lid(), number, NONE));
  }

  private static void cancel(DuplicateSessionDetector table, Host host, int number) {
    table.cancel(host.high(), host.low(), host.lid(), number);
  }

  private final class Lingered implements DuplicateSessionDetector.ExpiryHandler {
    @Override
    public void onExpiry(long id, boolean finished) {
      closed.remove(byId.remove(id));
    }
  }
}
