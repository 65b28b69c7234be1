package io.restitch.rdma.mad;

import static io.restitch.rdma.mad.Mads.ACTIVE;
import static io.restitch.rdma.mad.Mads.FIRST;
import static io.restitch.rdma.mad.Mads.LAST;
import static io.restitch.rdma.mad.Mads.VENDOR;
import static io.restitch.rdma.mad.Mads.reply;
import static io.restitch.rdma.mad.Mads.rmpp;
import static io.restitch.rdma.mad.Mads.segments;
import static io.restitch.rdma.mad.Mads.single;
import static io.restitch.rdma.mad.Mads.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.transport.TransportTracker;
import io.restitch.testing.Allocation;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class MadTrackerTest {
  private final byte[] message = transfer(VENDOR, MadMethod.SET, 1, 1000);
  private final List<byte[]> segments = segments(message);
  private Tap tap = new Tap();

  private void see(int... numbers) {
    IntStream.of(numbers).forEach(n -> tap.see(tap.forth, segments.get(n - 1)));
  }

  @Test
  void theKernelsTransfersComeOutExactlyOnce() throws IOException {
    for (String name : List.of("rmpp", "rmpp-lossy")) {
      tap = new Tap();
      try (var capture = Capture.open(Samples.recorded(name))) {
        capture.forEachPacket(tap.tracker);
      }
      tap.tracker.finish();
      assertThat(tap.delivered.stream().map(data -> Samples.row("rmpp", data)))
          .containsExactlyInAnyOrderElementsOf(Samples.expectedRows(name));
      assertThat(tap.events).allMatch(event -> event.startsWith("whole"));
    }
  }

  @Test
  void listensToASharedTransportTracker() throws IOException {
    var transport = TransportTracker.create();
    var origins = new ArrayList<String>();
    var tracker =
        MadTracker.builder(
                new MadListener() {
                  @Override
                  public void onTransfer(MadOrigin origin, MadMessage transfer) {
                    origins.add(origin + " " + transfer);
                  }
                })
            .attachTo(transport);
    try (var capture = Capture.open(Samples.recorded("rmpp-lossy"))) {
      capture.forEachPacket(transport);
    }
    assertThat(origins.getFirst())
        .isEqualTo(
            "2001:db8::1 > 2001:db8::2 qp=1 frame=3 Vendor0x34 Set 0x0010 tid=0x500000100 segments=2 bytes=217");
    assertThat(tracker.counters().segments()).isEqualTo(179);
    assertThat(tracker.counters().acks()).isEqualTo(14);
  }

  @Test
  void readsTheSingleMadsOfARealFabric() throws IOException {
    try (var capture = Capture.open(Samples.thirdParty("ib-native-erf"))) {
      capture.forEachPacket(tap.tracker);
    }
    assertThat(tap.events.stream().map(event -> event.replaceAll(" tid.*", "")))
        .hasSize(17)
        .containsOnly(
            "DirectedSMP Get SMInfo",
            "DirectedSMP GetResp SMInfo",
            "CM Send REQ",
            "CM Send REP",
            "CM Send RTU",
            "SA Get PathRecord",
            "SA GetResp PathRecord");
  }

  @Property(seed = "5", tries = 150)
  void aTransferIsWholeIfEverySegmentCameAndElseNamesTheOthers(
      @ForAll @Size(min = 1, max = 14) List<@IntRange(min = 1, max = 5) Integer> arrivals) {
    var missing = new ArrayList<Integer>();
    var listener =
        new MadListener() {
          @Override
          public void onIncomplete(MadOrigin origin, IncompleteTransfer lost) {
            for (int i = 0; i < lost.rangeCount(); i++) {
              IntStream.rangeClosed(lost.firstMissing(i), lost.lastMissing(i))
                  .forEach(missing::add);
            }
          }

          @Override
          public void onTransfer(MadOrigin origin, MadMessage transfer) {
            tap.delivered.add(transfer.data());
          }
        };
    tap = new Tap(_ -> MadTracker.builder(listener));
    segments(transfer(VENDOR, MadMethod.SET, 9, 300)).forEach(mad -> tap.see(tap.forth, mad));
    tap.delivered.clear();
    arrivals.forEach(this::see);
    tap.tracker.finish();

    int known = arrivals.contains(1) ? 5 : Math.min(5, Collections.max(arrivals) + 1);
    List<Integer> absent =
        IntStream.rangeClosed(1, known).boxed().filter(n -> !arrivals.contains(n)).toList();
    assertThat(missing).isEqualTo(absent);
    assertThat(tap.delivered)
        .hasSize(absent.isEmpty() ? 1 : 0)
        .allMatch(data -> Arrays.equals(data, Mads.data(message)));
  }

  @Test
  void otherTrafficAgesATransferOutAndItsLateSegmentsStayGivenUp() {
    see(1, 2, 4);
    tap.nowNs = 61_000_000_000L;
    tap.back.destQp(9);
    tap.see(tap.back, new byte[8]);
    assertThat(tap.events).containsExactly("AGED [3, 5]");
    see(3, 5);
    see(1, 2, 3, 4, 5);
    tap.tracker.finish();
    assertThat(tap.events).containsExactly("AGED [3, 5]", "whole 1000");
  }

  @Test
  void aSenderThatRepeatsItselfForMinutesMakesOneTransfer() {
    see(1, 2, 3, 4, 5);
    for (; tap.nowNs < 200_000_000_000L; tap.nowNs += 2_000_000_000L) {
      see(2, 3, 4, 5);
    }
    tap.tracker.finish();
    assertThat(tap.events).containsExactly("whole 1000");
  }

  @Test
  void anAbortedTransferIsNotMixedWithItsRetry() {
    see(1, 2, 4);
    tap.see(tap.back, reply(message, RmppHeader.ABORT, 118, 0, 0));
    Arrays.fill(message, 40, message.length, (byte) 7);
    segments(message).forEach(mad -> tap.see(tap.forth, mad));
    assertThat(tap.events).containsExactly("SUPERSEDED [3, 5] 118", "whole 1000");
    assertThat(tap.delivered).containsExactly(Mads.data(message));
  }

  @Test
  void theTwoDirectionsAreTwoTransfers() {
    for (byte[] segment : segments) {
      tap.see(tap.forth, segment);
      tap.see(tap.back, segment);
    }
    assertThat(tap.events).containsExactly("whole 1000", "whole 1000");
  }

  @Test
  void cutSegmentsAreNoLoss() {
    tap.snapLength = 50;
    see(1, 2, 3, 4, 5);
    tap.snapLength = 37;
    segments(transfer(VENDOR, 2, 2, 300)).forEach(mad -> tap.see(tap.forth, mad));
    tap.snapLength = 35;
    see(1);
    assertThat(tap.events).containsExactly("cut 1000", "cut 300");
    assertThat(tap.delivered).containsExactly(Arrays.copyOf(Mads.data(message), 10), new byte[0]);
    assertThat(tap.tracker.counters().unreadable()).isEqualTo(1);
  }

  @Test
  void aCutMadIsSingleOnceItsActiveFlagShows() {
    for (tap.snapLength = 26; tap.snapLength <= 27; tap.snapLength++) {
      tap.see(tap.forth, single(MgmtClass.SA, MadMethod.GET, 1));
    }
    assertThat(tap.events).containsExactly("SA Get 0x0000 tid=0x1");
    assertThat(tap.tracker.counters().unreadable()).isEqualTo(1);
  }

  @Test
  void impossibleSegmentsAreCountedAndOpenNothing() {
    for (long segment : new long[] {0, 1, 1L << 31, (1L << 32) - 1}) {
      tap.see(tap.forth, rmpp(message, 1, ACTIVE, 0, segment, 0));
    }
    tap.see(tap.forth, rmpp(message, 1, ACTIVE | FIRST | LAST, 0, 1, 3));
    tap.see(tap.forth, new byte[100]);
    tap.tracker.finish();
    assertThat(tap.events).isEmpty();
    assertThat(tap.tracker.counters().malformed()).isEqualTo(6);
  }

  @Test
  void aFloodOfFarSegmentsIsBoundedAndAnHonestTransferCompletes() {
    tap = new Tap(settings -> settings.maxTransfers(1000).maxBytes(1 << 20));
    for (int i = 0; i < 4000; i++) {
      if (i % 800 == 0) {
        see(i / 800 + 1);
      }
      byte[] stray = single(VENDOR, 2, 100 + i);
      tap.see(tap.forth, rmpp(stray, 1, ACTIVE | FIRST, 0, 1, (1L << 32) - 1));
      tap.see(tap.forth, rmpp(stray, 1, ACTIVE, 0, 1 << 23, 0));
    }
    assertThat(tap.tracker.counters().incomplete()).isGreaterThanOrEqualTo(3000);
    tap.tracker.finish();
    assertThat(tap.events).hasSize(4001);
    assertThat(tap.delivered).containsExactly(Mads.data(message));
  }

  @Test
  void letsGoOfTheRoomThatALargeTransferLeft() {
    tap = new Tap(_ -> MadTracker.builder(new MadListener() {}));
    long before = Allocation.liveBytes();
    segments(transfer(VENDOR, 2, 2, 4 << 20)).forEach(mad -> tap.see(tap.forth, mad));
    for (tap.back.destQp(9); tap.nowNs < 5_000_000_000L; tap.nowNs += 500_000_000) {
      tap.see(tap.back, new byte[8]);
    }
    assertThat(Allocation.liveBytes() - before).isLessThan(2 << 20);
    assertThat(tap.tracker.counters().transfers()).isOne();
  }

  @Test
  void makesNoGarbage() {
    tap = new Tap(_ -> MadTracker.builder(new MadListener() {}).maxTransfers(4));
    MemorySegment[] mads = segments.stream().map(Mads::of).toArray(MemorySegment[]::new);
    MadCounters counters = tap.tracker.counters();
    Runnable work =
        () -> {
          for (int i = 0; i < 500; i++) {
            BigEndian.put64(mads[i % 5], 8, counters.transfers());
            tap.forth.send(mads[i % 5], 0, 256);
          }
        };
    assertThat(Allocation.onceWarm(work)).isZero();
    assertThat(counters.transfers() * 5).isPositive().isEqualTo(counters.segments());
  }
}
