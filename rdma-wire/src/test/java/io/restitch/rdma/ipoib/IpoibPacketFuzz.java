package io.restitch.rdma.ipoib;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** A SEND's payload is no IPoIB, or prints as one line without a read past its end. */
public final class IpoibPacketFuzz {
  private IpoibPacketFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    var packet = new IpoibPacket();
    if (packet.wrap(MemorySegment.ofArray(input), 0, input.length)) {
      assertThat(packet.toString()).matches("IPoIB [ -~]+");
      assertThat(packet.networkOffset() + packet.networkLength()).isEqualTo(input.length);
    }
  }

  public static List<byte[]> seeds() {
    return List.of(
        Tcp.hex(IpoibPacketTest.ARP),
        Tcp.hex(IpoibPacketTest.SOLICITATION),
        Tcp.asIpoib(new Tcp().frame(4)));
  }
}
