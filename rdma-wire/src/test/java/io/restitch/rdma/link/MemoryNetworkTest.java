package io.restitch.rdma.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Allocation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MemoryNetworkTest {
  private final MemorySegment buffer = MemorySegment.ofArray(new byte[64]);

  private boolean send(Link link, Address to, int number) {
    BigEndian.put32(buffer, 8, number);
    return link.send(to, buffer, 8, 4);
  }

  private static List<Integer> drain(Link link) {
    var numbers = new ArrayList<Integer>();
    while (link.poll((_, bytes, at, _) -> numbers.add(BigEndian.i32(bytes, at)), 7) > 0) {}
    return numbers;
  }

  private static FaultSchedule faults(long seed) {
    return FaultSchedule.builder(seed).loss(0.1).reordering(0.3, 20).duplication(0.2).build();
  }

  @Property(seed = "1", tries = 50)
  void deliversWhatTheScheduleAloneWould(@ForAll long seed) {
    var network = MemoryNetwork.builder().mtu(4).faults(faults(seed)).build();
    Link sender = network.attach();
    List<Link> receivers = List.of(network.attach(), network.attach());
    List<Integer> numbers = IntStream.range(0, 200).boxed().toList();
    numbers.forEach(number -> send(sender, receivers.get(number % 2).address(), number));

    List<Integer> expected = faults(seed).apply(numbers);
    assertThat(drain(receivers.get(0)))
        .isEqualTo(expected.stream().filter(n -> n % 2 == 0).toList());
    assertThat(drain(receivers.get(1)))
        .isEqualTo(expected.stream().filter(n -> n % 2 == 1).toList());
    assertThat(network.lost()).isEqualTo(200 - expected.stream().distinct().count());
  }

  @Test
  void aDelayedDatagramComesOutWhenTheStreamPauses() {
    var delayAll = FaultSchedule.builder(1).reordering(1, 1000).build();
    var network = MemoryNetwork.builder().faults(delayAll).build();
    Link link = network.attach();
    send(network.attach(), link.address(), 5);
    assertThat(drain(link)).containsExactly(5);
  }

  @Test
  void aFullLinkPushesBackOnlyOnItsOwnSenders() {
    var network = MemoryNetwork.builder().queueDepth(2).build();
    Link a = network.attach();
    Link b = network.attach();
    assertThat(IntStream.range(0, 3).mapToObj(n -> send(a, b.address(), n)))
        .containsExactly(true, true, false);
    assertThat(send(b, a.address(), 9)).isTrue();
    assertThat(drain(b)).containsExactly(0, 1);
    assertThat(send(a, b.address(), 2)).isTrue();
    assertThat(network).hasToString("sent=4 lost=0 undeliverable=0 backPressured=1");
  }

  @Test
  void aReplyRetracesThePathBits() {
    var network = MemoryNetwork.builder().build();
    Link a = network.attach(new Address().lid(8).qp(1), 2);
    Link b = network.attach(new Address().lid(16).qp(3), 1);
    var seen = new ArrayList<Integer>();
    send(a, new Address().lid(17).qp(3).pathBits(2), 0);
    b.poll(
        (from, _, _, _) ->
            seen.addAll(List.of(from.lid(), from.pathBits(), send(b, from, 1) ? 1 : 0)),
        1);
    a.poll((from, _, _, _) -> seen.addAll(List.of(from.lid(), from.pathBits(), from.qp())), 1);
    assertThat(seen).containsExactly(10, 1, 1, 17, 2, 3);
  }

  @Test
  void gidsWithTheSameHashStayApart() {
    var network = MemoryNetwork.builder().build();
    Link a = network.attach(new Address().gid(1, 0).qp(1));
    Link b = network.attach(new Address().gid(0, 31).qp(1));
    send(a, b.address(), 1);
    send(b, a.address(), 2);
    assertThat(drain(a)).containsExactly(2);
    a.close();
    send(b, b.address(), 3);
    assertThat(drain(b)).containsExactly(1, 3);
  }

  @Test
  void closingCountsWhatWasWaitingAndFreesTheAddress() {
    var network = MemoryNetwork.builder().build();
    Link a = network.attach();
    Link b = network.attach();
    send(a, b.address(), 1);
    b.close();
    b.close();
    send(a, b.address(), 2);
    assertThat(network.undeliverable()).isEqualTo(2);
    assertThat(drain(network.attach(b.address()))).isEmpty();
    assertThatIllegalStateException().isThrownBy(() -> drain(b));
  }

  @Test
  void badCallsThrow() {
    var network = MemoryNetwork.builder().mtu(8).build();
    Link a = network.attach();
    assertThatIllegalArgumentException().isThrownBy(() -> a.send(a.address(), buffer, 0, 9));
    assertThatIllegalArgumentException().isThrownBy(() -> network.attach(a.address()));
    assertThatIllegalArgumentException().isThrownBy(() -> network.attach(new Address()));
    assertThatIllegalArgumentException().isThrownBy(() -> network.attach(new Address().lid(3), 1));
  }

  @Test
  void aReceiverThatThrowsFreesItsSlot() {
    var network = MemoryNetwork.builder().queueDepth(1).build();
    Link a = network.attach();
    send(a, a.address(), 1);
    Link.Receiver failing =
        (_, _, _, _) -> {
          throw new IllegalStateException();
        };
    assertThatIllegalStateException().isThrownBy(() -> a.poll(failing, 1));
    assertThat(send(a, a.address(), 2)).isTrue();
  }

  @Test
  void makesNoGarbage() {
    var network = MemoryNetwork.builder().faults(faults(1)).build();
    Link a = network.attach();
    Link b = network.attach();
    Runnable work =
        () -> {
          for (int i = 0; i < 1000; i++) {
            send(a, b.address(), i);
            b.poll((_, _, _, _) -> {}, 2);
          }
        };
    assertThat(Allocation.onceWarm(work)).isZero();
  }
}
