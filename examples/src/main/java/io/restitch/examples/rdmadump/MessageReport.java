package io.restitch.examples.rdmadump;

import static java.lang.Integer.toUnsignedLong;

import io.restitch.rdma.mad.MadTracker;
import io.restitch.rdma.rpc.RpcTracker;
import io.restitch.rdma.transport.IncompleteMessage;
import io.restitch.rdma.transport.MessageKind;
import io.restitch.rdma.transport.TransportMessage;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.rdma.ud.UdTracker;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The {@code messages} command, and the lines of the transport's own messages. */
final class MessageReport implements Report {
  private final MessageLines lines;
  private final Census census;
  private final Set<Kind> kinds;
  private final Map<String, LongSupplier> unreadable = new LinkedHashMap<>();

  MessageReport(Options options, Census census, Output out) {
    lines = new MessageLines(options, census, out);
    this.census = census;
    kinds = options.kinds();
  }

  /** Attaches the upper protocols. Coming last, their lines follow those of what carried them. */
  @Override
  public void start(TransportTracker transport) {
    if (kinds.contains(Kind.RPC)) {
      var rpc = RpcTracker.builder(new RpcLines(lines)).attachTo(transport);
      unreadable.put("RPC message", rpc.counters()::unreadable);
    }
    if (kinds.contains(Kind.CM) || kinds.contains(Kind.MAD) || kinds.contains(Kind.RMPP)) {
      var mad = MadTracker.builder(new MadLines(lines)).attachTo(transport).counters();
      unreadable.put("MAD", () -> mad.malformed() + mad.unreadable());
    }
    if (kinds.contains(Kind.UCX)) {
      var ucx = UdTracker.builder(new UcxLines(lines, census)).attachTo(transport);
      unreadable.put("UCX packet", ucx.counters()::malformed);
    }
  }

  @Override
  public List<String> leftOut() {
    var sentences = new ArrayList<String>();
    unreadable.forEach(
        (noun, count) -> {
          if (count.getAsLong() > 0) {
            sentences.add(
                ("Unreadable: " + Words.count(count.getAsLong(), noun))
                    + " had a cut or malformed header, and got left out.");
          }
        });
    return sentences;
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
