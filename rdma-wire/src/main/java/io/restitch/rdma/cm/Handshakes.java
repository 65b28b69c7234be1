package io.restitch.rdma.cm;

import io.restitch.rdma.transport.Host;
import java.util.Objects;

/**
 * The rules: what each message does to its exchange.
 *
 * <p>Messages are joined by comm id, never by TID, which Linux repeats. Each one but a REQ carries
 * the active side's comm id as either its local or its remote one.
 */
final class Handshakes {
  private final Exchanges exchanges;

  Handshakes(Exchanges exchanges) {
    this.exchanges = exchanges;
  }

  CmVerdict accept(Host source, Host destination, CmMessage message, long frame) {
    return switch (message.type()) {
      case REQ -> request(source, destination, (Req) message, frame);
      case REP -> reply(destination, source, (Rep) message, frame);
      case MRA, REJ, RTU, DREQ, DREP ->
          followUp(source, destination, (CmMessage.OfConnection) message);
      case SIDR_REQ, SIDR_REP, LAP, APR -> CmVerdict.UNTRACKED;
    };
  }

  private CmVerdict request(Host active, Host passive, Req request, long frame) {
    Exchange exchange = exchanges.start(active, passive, request.localCommId(), frame);
    if (exchange == null) {
      exchange = Objects.requireNonNull(exchanges.find(active, request.localCommId()));
      if (!exchange.passive.equals(passive) || !exchange.agreesWith(request)) {
        return reuse(exchange, passive, request, frame);
      }
      if (exchange.closed || exchange.request != null) {
        keepWaiting(exchange);
        return CmVerdict.REPEATED;
      }
    }
    exchange.request = request;
    connectIfWhole(exchange);
    return CmVerdict.NEW;
  }

  /** Takes a different request under a known comm id. Alone, it never ends a live connection. */
  private CmVerdict reuse(Exchange exchange, Host passive, Req request, long frame) {
    if (exchange.connection != null && !exchange.closed && exchange.passive.equals(passive)) {
      exchange.challenger = request;
      exchange.challengerFrame = frame;
      return CmVerdict.NEW;
    }
    exchanges.supersede(exchange);
    return request(exchange.active, passive, request, frame);
  }

  private CmVerdict reply(Host active, Host passive, Rep reply, long frame) {
    Exchange exchange = exchanges.find(active, reply.remoteCommId());
    if (exchange == null) {
      Objects.requireNonNull(exchanges.start(active, passive, reply.remoteCommId(), frame)).reply =
          reply;
      return CmVerdict.UNMATCHED;
    }
    if (!exchange.passive.equals(passive)) {
      return CmVerdict.UNMATCHED;
    }
    if (!exchange.agreesWith(reply)) {
      Req challenger = exchange.challenger;
      if (challenger == null) {
        return CmVerdict.UNMATCHED;
      }
      exchanges.supersede(exchange);
      request(active, passive, challenger, exchange.challengerFrame);
      return reply(active, passive, reply, frame);
    }
    if (exchange.closed || exchange.reply != null) {
      keepWaiting(exchange);
      return CmVerdict.REPEATED;
    }
    exchange.reply = reply;
    connectIfWhole(exchange);
    return CmVerdict.NEW;
  }

  private CmVerdict followUp(Host source, Host destination, CmMessage.OfConnection message) {
    Exchange exchange = exchanges.find(source, message.localCommId());
    if (exchange != null
        && exchange.passive.equals(destination)
        && exchange.accepts(message, true)) {
      return step(exchange, message.type(), true);
    }
    exchange = exchanges.find(destination, message.remoteCommId());
    if (exchange != null && exchange.passive.equals(source) && exchange.accepts(message, false)) {
      return step(exchange, message.type(), false);
    }
    return CmVerdict.UNMATCHED;
  }

  private CmVerdict step(Exchange exchange, CmType type, boolean fromActive) {
    if (!exchange.closed) {
      switch (type) {
        case REJ -> exchanges.end(exchange, CmEnd.REJECTED);
        case DREP -> exchanges.end(exchange, CmEnd.DISCONNECTED);
        case DREQ -> {
          // The peer goes on sending, and resending, until it has answered.
          exchange.disconnecting = true;
          exchanges.await(exchange);
        }
        default -> keepWaiting(exchange);
      }
    }
    return exchange.isFirst(type, fromActive) ? CmVerdict.NEW : CmVerdict.REPEATED;
  }

  /** Connects at the REP, since data may come before the RTU, and the RTU may be lost. */
  private void connectIfWhole(Exchange exchange) {
    if (exchange.request != null && exchange.reply != null) {
      exchanges.connect(exchange, exchange.request, exchange.reply);
    }
  }

  /** Any sign of life gives an attempt its full time again. */
  private void keepWaiting(Exchange exchange) {
    if (exchange.connection == null && !exchange.closed) {
      exchanges.await(exchange);
    }
  }
}
