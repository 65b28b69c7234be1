package io.restitch.rdma.ud;

import static io.restitch.rdma.ud.Packets.ack;
import static io.restitch.rdma.ud.Packets.message;
import static io.restitch.rdma.ud.Packets.put;
import static io.restitch.rdma.ud.Packets.segment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReceiveTest {
  private final Rig rig = new Rig();
  private final int id = rig.connected().id();

  @Test
  void holdsWhatIsEarlyAndAcksWhenTheGapCloses() {
    assertThat(rig.receive(message(id, 2, 0, 0), message(id, 4, 0, 0)))
        .containsExactly("dst 5 psn 1 apsn 0 -- NACK");
    assertThat(rig.receive(message(id, 1, 0, 0))).containsExactly("dst 5 psn 1 apsn 2 -- NACK");
    assertThat(rig.receive(message(id, 3, 0, 0))).containsExactly("dst 5 psn 1 apsn 4 -- ACK");
    assertThat(rig.delivered).containsExactly(1, 2, 3, 4);
    assertThat(rig.ud.keptPackets()).isZero();
  }

  @Test
  void withoutHoldingItDropsAndNacksAsUcxDoes() {
    var rig = new Rig(settings -> settings.holdWindow(0));
    int id = rig.connected().id();

    assertThat(rig.receive(message(id, 2, 0, 0), message(id, 1, 0, 0)))
        .containsExactly("dst 5 psn 1 apsn 1 -- NACK");
    assertThat(rig.delivered).containsExactly(1);
    assertThat(rig.drops).containsExactly(UdDrop.OUT_OF_ORDER);
  }

  @Test
  void aDuplicateIsAckedOnlyOnRequest() {
    assertThat(rig.receive(message(id, 1, 0, 0), message(id, 1, 0, 0))).isEmpty();
    assertThat(rig.receive(message(id, 1, 0, Neth.ACK_REQ)))
        .containsExactly("dst 5 psn 1 apsn 1 -- ACK");
    assertThat(rig.delivered).containsExactly(1);
  }

  @Test
  void aBareAckFromBeyondALostTailDrawsANack() {
    assertThat(rig.receive(ack(id, 2, 0, Neth.ACK_REQ)))
        .containsExactly("dst 5 psn 1 apsn 0 -- NACK");
  }

  @Test
  void aNackIsNotAnsweredWithANackUnlessItAsks() {
    assertThat(rig.receive(ack(id, 2, 0, Neth.NACK))).isEmpty();
    assertThat(rig.receive(ack(id, 2, 0, Neth.NACK | Neth.ACK_REQ)))
        .containsExactly("dst 5 psn 1 apsn 0 -- NACK");
  }

  @Test
  void aReplyFromTheHandlerCarriesTheAck() {
    var rig = new Rig(s -> s.onMessage(3, (from, b, at, length) -> from.send(7, b, at, length)));

    assertThat(rig.receive(message(rig.connected().id(), 1, 0, Neth.ACK_REQ)))
        .containsExactly("dst 5 psn 1 apsn 1 -- am 7 len 1");
  }

  @Test
  void aHeldRunCrossesTheWrap() {
    for (int psn = 1; psn <= 65532; psn++) {
      rig.inject(rig.peer, message(id, psn, 0, 0));
      rig.ud.poll(0);
    }
    rig.delivered.clear();
    for (int psn : new int[] {65534, 0, 65535, 0, 65533, 1}) {
      rig.receive(message(id, psn, 0, 0));
    }

    assertThat(rig.delivered).containsExactly(-3, -2, -1, 0, 1);
    assertThat(rig.drops).containsExactly(UdDrop.DUPLICATE);
  }

  @Test
  void badPacketsAreCountedAndChangeNothing() {
    byte[] unhandled = message(id, 1, 0, 0);
    new NethWriter().wrap(segment(unhandled), 0).activeMessage(id, 31, 0);
    rig.inject(rig.network.attach(), message(id, 1, 0, 0));
    rig.receive(
        message(id ^ 1, 1, 0, 0),
        message(Neth.NULL_ID, 1, 0, 0),
        new byte[0],
        Arrays.copyOf(message(id, 1, 0, 0), 7),
        Arrays.copyOf(ack(id, 1, 0, 0), 9),
        Arrays.copyOf(put(id, 1, 0, new byte[0]), 15),
        Arrays.copyOf(Packets.creq(1, 0), 47),
        unhandled,
        message(id, 2, 0, 0));

    assertThat(rig.ud)
        .hasToString(
            "endpoints=1 kept=0 MALFORMED=5 UNKNOWN_ENDPOINT=2 WRONG_SOURCE=1 NO_HANDLER=1");
    assertThat(rig.delivered).containsExactly(2);
  }

  @Test
  void aFullHoldStillTakesThePacketThatDrainsIt() {
    var rig = new Rig(settings -> settings.maxHeldBytes(2 * 1024).holdWindow(8));
    int id = rig.connected().id();
    for (int psn : new int[] {2, 3, 4, 10, 1, 4}) {
      rig.receive(message(id, psn, 0, 0));
    }

    assertThat(rig.drops).containsExactly(UdDrop.HOLD_LIMIT, UdDrop.OUT_OF_ORDER);
    assertThat(rig.delivered).containsExactly(1, 2, 3, 4);
  }

  @Test
  void aHandlerThatThrowsLosesNoOtherMessage() {
    List<Integer> seen = new ArrayList<>();
    var rig =
        new Rig(
            settings ->
                settings.onMessage(
                    3,
                    (_, buffer, offset, _) -> {
                      seen.add(Rig.first(buffer, offset));
                      if (seen.size() < 3) {
                        throw new IllegalStateException();
                      }
                    }));
    int id = rig.connected().id();
    rig.receive(message(id, 2, 0, 0), message(id, 3, 0, 0));

    assertThatIllegalStateException().isThrownBy(() -> rig.receive(message(id, 1, 0, 0)));
    assertThatIllegalStateException().isThrownBy(() -> rig.at(0));
    assertThat(rig.at(0)).containsExactly("dst 5 psn 1 apsn 3 -- ACK");
    assertThat(seen).containsExactly(1, 2, 3);
    assertThat(rig.ud.keptPackets()).isZero();
  }

  @Test
  void aHandlerMayCloseItsEndpoint() {
    var rig = new Rig(settings -> settings.onMessage(3, (from, _, _, _) -> from.close()));
    int id = rig.connected().id();

    assertThat(rig.receive(message(id, 2, 0, 0), message(id, 9, 0, 0), message(id, 1, 0, 0)))
        .containsExactly("dst 5 psn 1 apsn 1 -- NACK");
    assertThat(rig.closed).containsExactly("CLOSED 0");
    assertThat(rig.ud.keptPackets()).isZero();
  }

  @Test
  void aPutLandsOnlyInsideExposedMemory() {
    byte[] data = {1, 2};
    byte[] low = new byte[4];
    byte[] top = new byte[4];
    rig.receive(put(id, 1, 0x1000, data));
    rig.ud.expose(-4, segment(top));
    rig.ud.expose(0x1000, segment(low));
    int psn = 2;
    for (long rva : new long[] {0, 0xFFF, 0x1003, 0x1004, 1L << 31, Long.MIN_VALUE, -5, -1}) {
      rig.receive(put(id, psn++, rva, data));
    }
    assertThat(List.of(low, top)).containsOnly(new byte[4]);

    rig.receive(put(id, psn++, 0x1002, data), put(id, psn++, -4, data));
    assertThat(low).containsExactly(0, 0, 1, 2);
    assertThat(top).containsExactly(1, 2, 0, 0);

    assertThat(rig.ud.withdraw(0x1000)).isTrue();
    try (Arena arena = Arena.ofConfined()) {
      rig.ud.expose(0x2000, arena.allocate(8));
    }
    rig.receive(put(id, psn++, 0x1000, data), put(id, psn++, 0x2000, data));
    rig.receive(put(id, psn, 0, new byte[0]));
    assertThat(low).containsExactly(0, 0, 1, 2);
    assertThat(rig.drops).hasSize(11).containsOnly(UdDrop.PUT_REFUSED);
  }

  @Test
  void regionsMayTouchButNotOverlap() {
    var memory = segment(new byte[8]);
    rig.ud.expose(16, memory);
    for (long rva : new long[] {9, 16, 23, -7}) {
      assertThatIllegalArgumentException().isThrownBy(() -> rig.ud.expose(rva, memory));
    }
    assertThatIllegalArgumentException().isThrownBy(() -> rig.ud.expose(0, memory.asReadOnly()));
    rig.ud.expose(8, memory);
    rig.ud.expose(24, memory);
  }
}
