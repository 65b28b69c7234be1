package io.restitch.rdma.link;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.testing.Allocation;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UdpLinkTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  private final MemorySegment text = MemorySegment.ofArray("..hello..".getBytes(US_ASCII));

  private static void receiveOne(Link link, Link.Receiver receiver) {
    while (link.poll(receiver, 1) == 0) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aReplyReachesTheSender() throws IOException {
    try (var a = UdpLink.bind(ANY_PORT);
        var b = UdpLink.bind(ANY_PORT)) {
      var seen = new ArrayList<String>();
      a.send(b.address(), text, 2, 5);
      receiveOne(b, b::send);
      receiveOne(
          a,
          (from, bytes, offset, length) -> {
            seen.add(
                new String(bytes.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE), US_ASCII));
            seen.add(from.toString());
          });
      assertThat(seen).containsExactly("hello", b.address().toString());
    }
  }

  @Test
  void anAddressIsTheIpAddressAndThePort() {
    assertThat(UdpLink.addressOf(new InetSocketAddress(InetAddress.ofLiteral("192.0.2.1"), 7)))
        .hasToString("lid=0 gid=00000000000000000000ffffc0000201 qp=7 qkey=0x00000000");
    assertThat(UdpLink.addressOf(new InetSocketAddress(InetAddress.ofLiteral("2001:db8::5"), 7)))
        .hasToString("lid=0 gid=20010db8000000000000000000000005 qp=7 qkey=0x00000000");
  }

  @Test
  void aDatagramAboveTheMtuIsDroppedAndNeverCut() throws IOException {
    try (var a = UdpLink.bind(ANY_PORT);
        var b = UdpLink.bind(ANY_PORT, 4)) {
      var lengths = new ArrayList<Integer>();
      a.send(b.address(), text, 0, 5);
      a.send(b.address(), text, 0, 4);
      a.send(b.address(), text, 0, 0);
      receiveOne(b, (_, _, _, length) -> lengths.add(length));
      receiveOne(b, (_, _, _, length) -> lengths.add(length));
      assertThat(lengths).containsExactly(4, 0);
      assertThat(b.oversized()).isEqualTo(1);
      assertThatIllegalArgumentException().isThrownBy(() -> b.send(a.address(), text, 0, 5));
    }
  }

  @Test
  void anAddressThatNamesNoSocketIsALoss() throws IOException {
    try (var link = UdpLink.bind(ANY_PORT)) {
      link.send(new Address().lid(1).qp(1), text, 0, 1);
      link.send(new Address().set(link.address()).qp(0), text, 0, 1);
      link.send(new Address().set(link.address()).qp(1 << 16), text, 0, 1);
      assertThat(link.undeliverable()).isEqualTo(3);
    }
  }

  @Test
  void aReceiverMayCloseItsLink() throws IOException {
    var link = UdpLink.bind(ANY_PORT);
    link.send(link.address(), text, 0, 1);
    while (link.poll((_, _, _, _) -> link.close(), 16) == 0) {
      Thread.onSpinWait();
    }
    assertThatIllegalStateException().isThrownBy(() -> link.poll((_, _, _, _) -> {}, 1));
    assertThatIllegalStateException().isThrownBy(() -> link.send(link.address(), text, 0, 1));
  }

  @Test
  void makesNoGarbage() throws IOException {
    try (var a = UdpLink.bind(ANY_PORT);
        var b = UdpLink.bind(ANY_PORT)) {
      Runnable work =
          () -> {
            for (int i = 0; i < 200; i++) {
              a.send(b.address(), text, 0, 9);
              receiveOne(b, (_, _, _, _) -> {});
            }
          };
      assertThat(Allocation.onceWarm(work)).isZero();
    }
  }
}
