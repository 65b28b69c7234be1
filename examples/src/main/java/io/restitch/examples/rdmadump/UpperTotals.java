package io.restitch.examples.rdmadump;

import io.restitch.rdma.cm.CmCounters;
import io.restitch.rdma.cm.CmEnd;
import io.restitch.rdma.cm.CmTracker;
import io.restitch.rdma.cm.CmVerdict;
import io.restitch.rdma.mad.MadCounters;
import io.restitch.rdma.mad.MadListener;
import io.restitch.rdma.mad.MadTracker;
import io.restitch.rdma.rpc.RpcCounters;
import io.restitch.rdma.rpc.RpcMessage;
import io.restitch.rdma.rpc.RpcTracker;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.rdma.ud.UdCounters;
import io.restitch.rdma.ud.UdTracker;
import java.util.List;

/** The summary's part on the upper protocols. A filter applies to the latencies alone. */
final class UpperTotals {
  private final Latencies latencies = new Latencies();
  private final Filter filter;
  private final CmCounters cm;
  private final RpcCounters rpc;
  private final MadCounters mad;
  private final UdCounters ucx;

  UpperTotals(Filter filter, TransportTracker transport, CmTracker cm) {
    this.filter = filter;
    this.cm = cm.counters();
    rpc = RpcTracker.builder(this::onRpc).attachTo(transport).counters();
    mad = MadTracker.builder(new MadListener() {}).attachTo(transport).counters();
    ucx = UdTracker.builder(_ -> {}).attachTo(transport).counters();
  }

  private void onRpc(RpcMessage message) {
    if (message.hasLatency() && filter.keeps(message.flow())) {
      latencies.add(message);
    }
  }

  /** Returns the sentences on troubles, or those on the other counts. */
  List<String> sentences(boolean troubles) {
    return all().stream()
        .map(totals -> totals.sentence(troubles))
        .filter(sentence -> !sentence.isEmpty())
        .map(sentence -> filter.keepsAll() ? sentence : sentence + " (Whole capture.)")
        .toList();
  }

  void print(Output out) {
    sentences(false).forEach(out::line);
    latencies.print(out);
  }

  void write(Json json) {
    all().forEach(totals -> totals.write(json));
    latencies.write(json);
  }

  private List<Totals> all() {
    return List.of(cm(), rpc(), mad(), ucx());
  }

  private Totals cm() {
    long rejected = cm.failures(CmEnd.REJECTED);
    long dropped = cm.failures(CmEnd.EVICTED);
    return new Totals("cm", "CM")
        .count("messages", cm.messages(), "message(s)")
        .count("repeats", cm.messages(CmVerdict.REPEATED), "repeated")
        .count("connections", cm.connections(), "connection(s)")
        .count("disconnects", cm.disconnects(CmEnd.DISCONNECTED), "disconnect(s)")
        .count("unreadable", cm.malformed(), "cut or unknown")
        .trouble("rejected", rejected, "request(s) rejected")
        .trouble("unfinished", cm.failures() - rejected - dropped, "handshake(s) unfinished")
        .trouble("dropped", dropped + cm.disconnects(CmEnd.EVICTED), "dropped to bound memory");
  }

  private Totals rpc() {
    return new Totals("rpc", "RPC")
        .count("calls", rpc.calls(), "call(s)")
        .count("replies", rpc.replies(), rpc.replies() == 1 ? "reply" : "replies")
        .count("unpaired", rpc.unpaired(), "without a known call")
        .trouble("incomplete", rpc.incomplete(), "message(s) given up")
        .trouble("unanswered", rpc.unanswered(), "call(s) unanswered")
        .trouble("errors", rpc.errors(), "RDMA_ERROR(s)")
        .trouble("unplaced", rpc.withLooseChunks(), "with chunks that cannot be placed")
        .trouble("unreadable", rpc.unreadable(), "SEND(s) cut or malformed");
  }

  private Totals mad() {
    return new Totals("mad", "MAD")
        .count("mads", mad.mads(), "single MAD(s) (CM included)")
        .count("transfers", mad.transfers(), "RMPP transfer(s)")
        .count("segments", mad.segments(), "segment(s)")
        .trouble("repeats", mad.repeats(), "segment(s) repeated")
        .trouble("incomplete", mad.incomplete(), "transfer(s) given up")
        .trouble("aborts", mad.aborts(), "stopped or aborted")
        .trouble("unreadable", mad.malformed() + mad.unreadable(), "cut or malformed");
  }

  private Totals ucx() {
    boolean onlyRequests = ucx.packets() == ucx.requests();
    return new Totals("ucx", "UCX")
        .count("messages", ucx.messages(), "active message(s)")
        .count("puts", ucx.puts(), "PUT(s)")
        .count("requests", ucx.requests(), "connection request(s)")
        .trouble("unanswered", onlyRequests ? ucx.requests() : 0, "request(s) without any answer")
        .trouble("duplicates", ucx.duplicates(), "packet(s) repeated")
        .trouble("nacks", ucx.nacks(), "NACK(s)")
        .trouble("gaps", ucx.gaps(), "gap(s) never filled")
        .trouble("unreadable", ucx.malformed(), "cut or malformed")
        .trouble("dropped", ucx.evictedStreams(), "stream(s) dropped to bound memory");
  }
}
