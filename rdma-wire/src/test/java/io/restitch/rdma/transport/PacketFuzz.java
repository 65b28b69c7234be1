package io.restitch.rdma.transport;

import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

/** Decodes any bytes as a packet of each fabric, whole and cut. */
public final class PacketFuzz {
  private PacketFuzz() {}

  /** Checks that an accepted packet lies within its bytes, and can be checked and printed. */
  public static void fuzzerTestOneInput(byte[] input) {
    var packet = new Packet();
    for (Fabric fabric : Fabric.values()) {
      for (int wireLength : new int[] {input.length, Integer.MAX_VALUE}) {
        if (packet.wrap(fabric, MemorySegment.ofArray(input), 0, input.length, wireLength, 1, 0)
            == Packet.Result.OK) {
          boolean sound =
              packet.payloadLength() >= 0
                  && packet.payloadOffset() + packet.payloadLength() <= input.length
                  && packet.payloadLength() <= packet.payloadWireLength()
                  && packet.wireLength() <= wireLength
                  && packet.isCut() == (packet.icrc() == Packet.Checksum.UNKNOWN)
                  && (packet.vcrc() == Packet.Checksum.UNKNOWN || fabric == Fabric.INFINIBAND)
                  && packet.toString().contains("BTH");
          if (!sound) {
            throw new AssertionError(packet);
          }
        }
      }
    }
  }

  /** Returns a recorded packet of each opcode, and a written one for each envelope. */
  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (String name : List.of("rc-mixed-ipv6", "uc-mixed", "ud")) {
      var opcodes = new HashSet<Opcode>();
      TrackerCapturesTest.read(
          Samples.recorded(name),
          packet -> {
            if (opcodes.add(packet.opcode())) {
              seeds.add(
                  packet
                      .buffer()
                      .asSlice(packet.offset(), Math.min(128, packet.wireLength()))
                      .toArray(ValueLayout.JAVA_BYTE));
            }
          });
    }
    for (PacketTest.Path path : PacketTest.Path.values()) {
      new PacketWriter(path.fabric, path.from, path.to, Wire.into(seeds)).fetchAdd(1, 2, 3);
    }
    return seeds;
  }
}
