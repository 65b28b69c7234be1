package io.restitch.examples.rdmadump;

import static java.lang.Integer.toUnsignedLong;

import io.restitch.rdma.mad.MadTracker;
import io.restitch.rdma.rpc.RpcTracker;
import io.restitch.rdma.transport.IncompleteMessage;
import io.restitch.rdma.transport.MessageKind;
import io.restitch.rdma.transport.TransportMessage;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.rdma.ud.UdTracker;
import org.jspecify.annotations.Nullable;

/** The {@code messages} command, and the lines of the transport's own messages. */
final class MessageReport implements Report {
  private final MessageLines lines;
  private final Census census;

  MessageReport(Options options, Census census, Output out) {
    lines = new MessageLines(options, census, out);
    this.census = census;
  }

  /** Attaches the upper protocols. Coming last, their lines follow those of what carried them. */
  @Override
  public void start(TransportTracker transport) {
    RpcTracker.builder(new RpcLines(lines)).attachTo(transport);
    MadTracker.builder(new MadLines(lines)).attachTo(transport);
    UdTracker.builder(new UcxLines(lines, census)).attachTo(transport);
  }

  @Override
  public void onMessage(TransportMessage m) {
    if (!lines.begin(kind(m.kind()), m.flow(), m.psn(), m.frame(), m.timeNs())) {
      return;
    }
    Line line = lines.whole(m.buffer(), m.offset(), m.intactLength(), m.wireLength());
    line.number("lastPsn", m.lastPsn());
    if (m.hasRemoteAddress()) {
      line.hex("va", m.va()).hex("rkey", toUnsignedLong(m.rkey()));
    }
    if (m.hasImmediate()) {
      line.hex("immediate", toUnsignedLong(m.immediate()));
    }
    if (m.hasInvalidatedKey()) {
      line.hex("invalidate", toUnsignedLong(m.invalidatedKey()));
    }
    lines.end();
  }

  @Override
  public void onIncomplete(IncompleteMessage m) {
    if (lines.begin(kind(m.kind()), m.flow(), m.psn(), m.frame(), m.timeNs())) {
      lines
          .partial(m.receivedBytes(), m.reason())
          .missing(m.rangeCount(), m::firstMissing, m::lastMissing);
      lines.end();
    }
  }

  private static Kind kind(@Nullable MessageKind kind) {
    if (kind == null) {
      return Kind.GAP;
    }
    return switch (kind) {
      case SEND -> Kind.SEND;
      case WRITE -> Kind.WRITE;
      case READ -> Kind.READ;
    };
  }
}
