package io.restitch.rdma.transport;

import io.restitch.testing.Allocation;
import java.lang.foreign.MemorySegment;

/**
 * Floods a default tracker with flows that finish nothing, first between two hosts and then from
 * hosts of their own, beside one honest flow. It throws unless that flow's messages all come out,
 * the others are all reported, and half of the heap stays free.
 */
final class FlowFlood {
  private static final int FLOWS = 100_000;
  private static final int FLOWS_A_MESSAGE = 1000;

  private final TransportTracker tracker = TransportTracker.create();
  private final PacketSink sink = PacketSink.parsing(Fabric.ROCE_V2, tracker);
  private final MemorySegment data = Wire.bytes(1025);
  private boolean passes;

  void main() {
    var wire = new Wire(tracker);
    for (int i = 0; i < FLOWS; i++) {
      flood(i < FLOWS / 2 ? Wire.B : Host.ipv4(i), 2 + i);
      if (i % (FLOWS_A_MESSAGE / 2) == 0) {
        wire.play(Wire.send(2 * (i / FLOWS_A_MESSAGE), 1025), i % FLOWS_A_MESSAGE == 0 ? 0 : 1);
      }
      if (i % (FLOWS / 2) == FLOWS / 2 - 1) {
        long live = Allocation.liveBytes();
        require(live < Runtime.getRuntime().maxMemory() / 2, live + " bytes are live");
      }
    }
    tracker.finish();
    TransportCounters counters = tracker.counters();
    require(counters.messages() == FLOWS / FLOWS_A_MESSAGE, counters);
    require(counters.incomplete() == 3L * FLOWS, counters);
  }

  /** Sends the first packet of each kind of message, and a READ request that is not answered. */
  private void flood(Host source, int qp) {
    var writer = new PacketWriter(Fabric.ROCE_V2, source, Host.ipv4(1), this::firstOnly).destQp(qp);
    passes = true;
    writer.readRequest(0, 0, 0);
    passes = true;
    writer.write(0, 0, data, 0, 1025);
    passes = true;
    writer.readResponse(7, data, 0, 1025);
    passes = true;
    writer.service(Service.UC).write(0, 0, data, 0, 1025);
  }

  private void firstOnly(MemorySegment buffer, long offset, int length) {
    if (passes) {
      sink.accept(buffer, offset, length);
    }
    passes = false;
  }

  private static void require(boolean holds, Object otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
