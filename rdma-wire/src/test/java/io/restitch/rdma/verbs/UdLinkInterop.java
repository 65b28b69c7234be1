package io.restitch.rdma.verbs;

import static io.restitch.rdma.interop.Testbed.randomBytes;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.rdma.interop.InGuest;
import io.restitch.rdma.interop.Testbed;
import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.testing.Allocation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class UdLinkInterop {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Datagram(Address from, byte[] bytes) {}

  private final Device first = Testbed.open(0);
  private final Device second = Testbed.open(1);
  private final UdLink a = UdLink.open(first);
  private final UdLink b = UdLink.open(second);

  @AfterEach
  void close() {
    a.close();
    b.close();
    first.close();
    second.close();
  }

  @Test
  void aReplyFindsItsWayBack() {
    for (int length : new int[] {0, 1, 40, a.mtu()}) {
      send(a, b.address(), randomBytes(length, length));
      Datagram request = receive(b);
      assertThat(request.bytes()).isEqualTo(randomBytes(length, length));
      assertThat(request.from()).hasToString(a.address().toString());

      send(b, request.from(), request.bytes());
      assertThat(receive(a).bytes()).isEqualTo(request.bytes());
    }
    assertThatThrownBy(() -> send(a, b.address(), new byte[a.mtu() + 1]))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  @InGuest
  void aLinkOnIpv4AlsoAnswersIpv6() {
    try (UdLink ipv6 = UdLink.open(first, settings -> settings.gidIndex(Testbed.GUEST_IPV6_GID))) {
      send(ipv6, new Address().set(b.address()).gid(0x2001_0DB8L << 32, 2), new byte[] {6});
      Address from = receive(b).from();
      assertThat(from).hasToString(ipv6.address().toString());
      assertThat(from.gidIndex()).isEqualTo(Testbed.GUEST_IPV6_GID);

      send(b, from, new byte[] {7});
      assertThat(receive(ipv6).bytes()).containsExactly(7);
    }
  }

  @Test
  @InGuest
  void anAddressWithNoPathIsALossAndNoException() {
    send(a, new Address().qp(2), new byte[1]);
    // The guest has no route to this other documentation network.
    send(a, new Address().gid(0, 0xFFFF_C633_6401L).qp(2), new byte[1]);
    assertThat(a.unroutable()).isEqualTo(2);

    send(a, b.address(), new byte[] {1});
    assertThat(receive(b).bytes()).containsExactly(1);
  }

  @Test
  @InGuest
  void morePathsThanTheCacheHoldsAreAllServed() {
    // Path bits and a LID mean nothing on RoCE, but each makes a new path.
    for (int lid = 1; lid <= 1100; lid++) {
      send(a, new Address().set(b.address()).lid(lid), new byte[] {(byte) lid});
      assertThat(receive(b).bytes()).containsExactly((byte) lid);
    }
    assertThat(a.unroutable()).isZero();
  }

  @Test
  void aReceiverThatThrowsCostsNoBuffer() {
    Link.Receiver broken =
        (from, buffer, offset, length) -> {
          throw new ArithmeticException();
        };
    for (int i = 0; i < 300; i++) {
      send(a, b.address(), new byte[1]);
      assertThat(b.await(Testbed.PATIENCE)).isTrue();
      assertThatThrownBy(() -> b.poll(broken, 1)).isInstanceOf(ArithmeticException.class);
    }
  }

  @Test
  void aReceiverCannotPollTheLinkThatCallsIt() {
    send(a, b.address(), new byte[] {1});
    send(a, b.address(), new byte[] {2});
    assertThat(b.await(Testbed.PATIENCE)).isTrue();
    assertThatThrownBy(() -> b.poll((_, _, _, _) -> b.poll((_, _, _, _) -> {}, 1), 1))
        .isInstanceOf(IllegalStateException.class);
    assertThat(receive(b).bytes()).containsExactly(2);
  }

  @Test
  void aReceiverMayCloseTheLink() {
    send(a, b.address(), new byte[1]);
    send(a, b.address(), new byte[1]);
    assertThat(b.await(Testbed.PATIENCE)).isTrue();
    assertThat(b.poll((from, buffer, offset, length) -> b.close(), 2)).isOne();
    assertThatThrownBy(() -> send(b, a.address(), new byte[1])).hasMessageContaining("is closed");
  }

  @Test
  void makesNoGarbage() {
    MemorySegment payload = MemorySegment.ofArray(new byte[200]);
    long[] bytes = new long[1];
    Link.Receiver count = (from, buffer, offset, length) -> bytes[0] += length;
    Runnable exchange =
        () -> {
          for (int i = 0; i < 300; i++) {
            while (!a.send(b.address(), payload, 0, 200)) {
              Thread.onSpinWait();
            }
            if (!b.await(Testbed.PATIENCE) || b.poll(count, 1) != 1) {
              throw new AssertionError("datagram " + i + " was lost");
            }
          }
        };
    assertThat(Allocation.onceWarm(exchange)).isZero();
    assertThat(bytes[0]).isGreaterThanOrEqualTo(300 * 200);
  }

  private static void send(Link link, Address to, byte[] bytes) {
    Testbed.await("room", () -> link.send(to, MemorySegment.ofArray(bytes), 0, bytes.length));
  }

  private static Datagram receive(UdLink link) {
    List<Datagram> all = new ArrayList<>();
    assertThat(link.await(Testbed.PATIENCE)).isTrue();
    link.poll(
        (from, buffer, offset, length) -> {
          byte[] bytes = buffer.asSlice(offset, length).toArray(JAVA_BYTE);
          all.add(new Datagram(new Address().set(from), bytes));
        },
        1);
    return all.getFirst();
  }
}
