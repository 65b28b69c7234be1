package io.restitch.rdma.transport;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Drives a tracker with small limits through any packets, connects and disconnects.
 *
 * <p>Each six bytes are one step: opcode, flow, PSN, flags, payload size and RETH length.
 */
public final class TransportTrackerFuzz implements TransportListener {
  private static final int STEP = 6;
  private static final int BTH_START = 28;
  private static final int CONNECT = 0xFE;
  private static final int DISCONNECT = 0xFF;
  private static final int[] PAYLOADS = {0, 4, 256, 256, 512, 1024, 1024, 4096};
  private static final int[] PSN_JUMPS = {0, 0, 0, 0, 0, 65_500, 1 << 22, 1 << 23};

  private final TransportTracker tracker =
      TransportTracker.builder()
          .checkIcrc(false)
          .maxFlows(6)
          .maxPackets(24)
          .maxBytes(16_384)
          .maxAgeNs(1000)
          .build();
  private final MemorySegment bytes =
      MemorySegment.ofArray(Arrays.copyOf(Wire.send(0, 0).getFirst(), 4300));
  private final Packet packet = new Packet();
  private final Set<Long> ended = new HashSet<>();
  private long packets;
  private long reports;
  private long timeNs;

  private TransportTrackerFuzz() {}

  /** Checks that nothing throws, that every report is sound, and that the counts add up. */
  public static void fuzzerTestOneInput(byte[] input) {
    var fuzz = new TransportTrackerFuzz();
    fuzz.tracker.addListener(fuzz);
    for (int at = 0; at + STEP <= input.length; at += STEP) {
      fuzz.step(
          input[at] & 0xFF,
          input[at + 1],
          input[at + 2],
          input[at + 3],
          input[at + 4],
          input[at + 5]);
    }
    fuzz.tracker.finish();
    FlowCounters totals = fuzz.tracker.counters();
    check(totals.packets() == fuzz.packets, totals);
    check(totals.messages() + totals.incomplete() + totals.gaps() == fuzz.reports, totals);
  }

  /** Returns the opcodes, flows and PSNs of recorded captures. */
  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (String name : List.of("rc-mixed-lossy", "rc-send-reordered", "uc-mixed")) {
      var steps = ByteBuffer.allocate(150 * STEP);
      TrackerCapturesTest.read(
          Samples.recorded(name),
          packet -> {
            if (steps.hasRemaining()) {
              long length = packet.opcode().has(Extension.RETH) ? packet.reth().dmaLength() : 0;
              steps
                  .put((byte) packet.opcode().value())
                  .put((byte) (2L * packet.destQp() + (packet.sourceLow() & 1)));
              steps
                  .put((byte) packet.psn())
                  .put((byte) 0)
                  .put((byte) 5)
                  .put((byte) (4 * Math.ceilDiv(length, 1024)));
            }
          });
      seeds.add(steps.array());
    }
    return seeds;
  }

  @Override
  public void onMessage(TransportMessage message) {
    reports++;
    check(!ended.contains(message.flow().id()), message);
    check(
        message.intactLength() >= 0 && message.intactLength() <= message.toByteArray().length,
        message);
    check(message.length() <= message.wireLength(), message);
  }

  @Override
  public void onIncomplete(IncompleteMessage message) {
    reports++;
    check(!ended.contains(message.flow().id()), message);
    check(message.receivedBytes() >= 0 && (!message.isGap() || message.rangeCount() > 0), message);
  }

  @Override
  public void onPacket(Flow flow, Packet seen, Arrival arrival) {
    check(flow.reverse() == null || flow.reverse().reverse() == flow, flow);
    check(flow.reverse() == null || !ended.contains(flow.reverse().id()), flow);
  }

  @Override
  public void onFlowEnd(Flow flow, boolean evicted) {
    check(ended.add(flow.id()), flow);
  }

  private void step(int opcode, int flow, int lowPsn, int flags, int size, int reth) {
    int qp = (flow >> 1) & 3;
    int psn = lowPsn + PSN_JUMPS[flags & 7];
    timeNs += (flags & 0x78) == 0x78 ? 600 : 1;
    if (opcode == CONNECT) {
      tracker.connect(
          Wire.A, qp, psn, (flow & 1) == 0 ? Wire.B : Wire.A, size & 3, reth, 256 << (reth & 3));
    } else if (opcode == DISCONNECT) {
      tracker.disconnect(Wire.A, qp, Wire.B, size & 3);
    } else {
      int length = write(Opcode.of(opcode), flow & 1, qp, psn, PAYLOADS[size & 7], reth);
      int captured = flags < 0 ? Math.min(length, 40 + ((size & 0xFF) >> 3)) : length;
      check(
          packet.wrapIp(bytes, 0, captured, length, ++packets, timeNs) == Packet.Result.OK, opcode);
      tracker.onPacket(packet);
    }
  }

  private int write(Opcode opcode, int direction, int qp, int psn, int payload, int reth) {
    int length = BTH_START + opcode.headersLength() + payload + Icrc.LENGTH;
    BigEndian.put16(bytes, 2, length);
    BigEndian.put8(bytes, 15, 1 + direction);
    BigEndian.put8(bytes, 19, 2 - direction);
    BigEndian.put16(bytes, 24, length - 20);
    new Bth.Writer().opcode(opcode.value()).destQp(qp).psn(psn).writeTo(bytes, BTH_START);
    if (opcode.has(Extension.RETH)) {
      long dmaLength = reth == -1 ? 0xFFFF_FFFFL : reth == -2 ? 1L << 31 : 256L * (reth & 31);
      new Reth.Writer()
          .va(256L * psn)
          .dmaLength(dmaLength)
          .writeTo(bytes, BTH_START + opcode.offsetOf(Extension.RETH));
    }
    return length;
  }

  private static void check(boolean holds, Object subject) {
    if (!holds) {
      throw new AssertionError(subject);
    }
  }
}
