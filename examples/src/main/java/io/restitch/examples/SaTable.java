package io.restitch.examples;

import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.MemoryNetwork;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MadAgent;
import io.restitch.rdma.mad.MadHeaderWriter;
import io.restitch.rdma.mad.MadMessage;
import io.restitch.rdma.mad.MadMethod;
import io.restitch.rdma.mad.MgmtClass;
import io.restitch.rdma.mad.NodeRecord;
import io.restitch.rdma.mad.NodeRecordWriter;
import io.restitch.rdma.mad.SaHeader;
import io.restitch.rdma.mad.SaHeaderWriter;
import io.restitch.sequencing.FaultSchedule;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/**
 * Serves a table of 10,000 nodes over a link that loses a tenth of its packets, to a requester that
 * asks again every 20 ms. The server answers every retry, and still there is one RMPP session and
 * one delivery. Time is simulated.
 */
public final class SaTable {
  private static final int NODES = 10_000;
  private static final int STRIDE = 112; // a NodeRecord, padded to eight bytes
  private static final long MS = 1_000_000;

  private SaTable() {}

  /** Prints what arrived, and what it took. */
  public static void main(String[] args) {
    run(1, System.out::println);
  }

  static void run(long seed, Consumer<String> log) {
    var faults = FaultSchedule.builder(seed).loss(0.1).build();
    var network = MemoryNetwork.builder().mtu(Mad.LENGTH).faults(faults).build();
    MemorySegment table = nodeTable();
    MemorySegment query = MemorySegment.ofArray(new byte[Mad.LENGTH]);
    writeHeader(query, MadMethod.GET_TABLE, 42);

    try (Link serverLink = network.attach();
        Link clientLink = network.attach();
        var server =
            MadAgent.builder(serverLink)
                .timeoutNs(30 * MS)
                .onRequest(
                    (agent, from, request) -> {
                      writeHeader(table, MadMethod.GET_TABLE_RESP, request.header().tid());
                      agent.respond(from, table, 0, (int) table.byteSize());
                    })
                .build();
        var client =
            MadAgent.builder(clientLink)
                .timeoutNs(20 * MS)
                .retries(10_000)
                .onResponse((_, response) -> log.accept(describe(response)))
                .onFailure((_, _, failure, _) -> log.accept("no table: " + failure))
                .build()) {
      client.request(serverLink.address(), query, 0, Mad.LENGTH, 0);
      for (long nowNs = 0; client.activeSends() + server.activeSends() > 0; nowNs += MS) {
        while (client.poll(nowNs) + server.poll(nowNs) > 0) {}
      }
      var served = server.counters();
      log.accept(
          "sessions: " + served.transfers() + ", deliveries: " + client.counters().responses());
      log.accept(
          "requests: "
              + served.requests()
              + ", refused as duplicates: "
              + served.duplicatesRefused());
      log.accept("packets: " + network.sent() + ", lost: " + network.lost());
    }
  }

  private static void writeHeader(MemorySegment message, int method, long tid) {
    new MadHeaderWriter()
        .wrap(
            message, 0, MgmtClass.SA, SaHeader.CLASS_VERSION, method, tid, NodeRecord.ATTRIBUTE_ID);
  }

  private static MemorySegment nodeTable() {
    var table = MemorySegment.ofArray(new byte[SaHeader.LENGTH + NODES * STRIDE]);
    new SaHeaderWriter().wrap(table, 0).table(NodeRecord.LENGTH);
    var node = new NodeRecordWriter();
    for (int lid = 1; lid <= NODES; lid++) {
      node.wrap(table, SaHeader.LENGTH + (lid - 1L) * STRIDE).lid(lid).description("node " + lid);
    }
    return table;
  }

  private static String describe(MadMessage response) {
    var table = new SaHeader();
    var node = new NodeRecord();
    table.wrap(response.buffer(), response.offset(), response.length());
    int intact = 0;
    for (int i = 0; i < table.recordCount(); i++) {
      node.wrap(response.buffer(), table.recordOffset(i), table.recordLength());
      intact += node.lid() == i + 1 && node.description().equals("node " + node.lid()) ? 1 : 0;
    }
    return intact + " intact records: " + response;
  }
}
