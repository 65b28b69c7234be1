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

  /**
   * Checks that an accepted packet lies within its bytes, can be checked and printed, and is the
   * same whether it is read in place or copied, as from read-only memory.
   */
  public static void fuzzerTestOneInput(byte[] input) {
    MemorySegment bytes = MemorySegment.ofArray(input);
    for (Fabric fabric : Fabric.values()) {
      for (int wireLength : new int[] {input.length, Integer.MAX_VALUE}) {
        String inPlace = describe(fabric, bytes, wireLength);
        if (!inPlace.equals(describe(fabric, bytes.asReadOnly(), wireLength))) {
          throw new AssertionError(inPlace);
        }
      }
    }
  }

  private static String describe(Fabric fabric, MemorySegment bytes, int wireLength) {
    var packet = new Packet();
    Packet.Result result = packet.wrap(fabric, bytes, 0, (int) bytes.byteSize(), wireLength, 1, 0);
    if (result != Packet.Result.OK) {
      return result.name();
    }
    boolean sound =
        packet.payloadLength() >= 0
            && packet.payloadOffset() + packet.payloadLength() <= bytes.byteSize()
            && packet.payloadLength() <= packet.payloadWireLength()
            && packet.wireLength() <= wireLength
            && packet.isCut() == (packet.icrc() == Packet.Checksum.UNKNOWN)
            && (packet.vcrc() == Packet.Checksum.UNKNOWN || fabric == Fabric.INFINIBAND);
    if (!sound) {
      throw new AssertionError(packet);
    }
    return packet + " " + packet.icrc();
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
