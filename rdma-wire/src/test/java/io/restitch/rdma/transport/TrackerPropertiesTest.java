package io.restitch.rdma.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.transport.GoBackN.Sent;
import io.restitch.reassembly.Position;
import io.restitch.sequencing.FaultSchedule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Simulated connections start just short of the wrap, at equal or overlapping PSNs. */
class TrackerPropertiesTest {
  private static final int TRIES = 150;

  @Property(seed = "1", tries = TRIES)
  void yieldsEveryMessageOnceUnderGoBackN(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 4) int connections,
      @ForAll @IntRange(max = 30) int lossPercent,
      @ForAll boolean freshFirst,
      @ForAll boolean atSenders,
      @ForAll boolean announced) {
    var network = new GoBackN(seed, connections, lossPercent / 100.0, freshFirst);

    Recorder seen = track(network, atSenders ? network.sent : network.arrived, announced);

    assertThat(seen.rows).containsExactlyInAnyOrderElementsOf(network.rows);
    assertThat(seen.incomplete).isEmpty();
    assertThat(seen.events).isEmpty();
    assertThat(seen.tracker.counters().readRequests()).isEqualTo(network.reads);
    assertThat(network.messages).containsAll(withAddresses(seen));
    assertThat(seen.tracker.flows())
        .allMatch(
            flow ->
                flow.reverse() == null || Math.abs(flow.destQp() - flow.reverse().destQp()) == 10);
    if (announced || connections == 1) {
      assertThat(seen.readsWithoutAddress).isZero();
    }
  }

  @Property(seed = "2", tries = TRIES)
  void eachDirectionAloneYieldsItsShare(
      @ForAll long seed, @ForAll @IntRange(max = 30) int lossPercent, @ForAll boolean freshFirst) {
    var network = new GoBackN(seed, 2, lossPercent / 100.0, freshFirst);

    var rows = new ArrayList<String>();
    for (boolean fromA : new boolean[] {true, false}) {
      Recorder seen =
          track(
              network,
              network.arrived.stream().filter(sent -> sent.fromA() == fromA).toList(),
              false);
      assertThat(seen.incomplete).isEmpty();
      rows.addAll(seen.rows);
    }
    assertThat(rows).containsExactlyInAnyOrderElementsOf(network.rows);
  }

  @Property(seed = "3", tries = TRIES)
  void aCaptureThatReordersLosesNothing(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 3) int connections,
      @ForAll boolean announced) {
    var network = new GoBackN(seed, connections, 0.1, false);
    var capture = FaultSchedule.builder(seed).reordering(0.3, 60).duplication(0.1).build();

    Recorder seen = track(network, capture.apply(network.arrived), announced);

    assertThat(seen.rows).containsExactlyInAnyOrderElementsOf(network.rows);
    assertThat(seen.incomplete).isEmpty();
  }

  @Property(seed = "4", tries = TRIES)
  void aCaptureThatStartsLateAndDropsPacketsYieldsOnlyTrueMessages(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 3) int connections,
      @ForAll @IntRange(max = 60) int start) {
    var network = new GoBackN(seed, connections, 0.1, false);
    List<Sent> rest =
        network.arrived.subList(Math.min(start, network.arrived.size()), network.arrived.size());
    List<Sent> capture = FaultSchedule.builder(seed).loss(0.1).build().apply(rest);

    Recorder seen = track(network, capture, false);

    var left = new ArrayList<>(network.rows);
    assertThat(seen.rows).allMatch(left::remove);
    assertThat(seen.rows).hasSize(wholeRuns(capture));
  }

  @Property(seed = "5", tries = TRIES)
  void withFreshFirstsACaptureThatReordersYieldsNoTailAsAWholeRead(
      @ForAll long seed, @ForAll boolean announced) {
    var network = new GoBackN(seed, 1, 0.1, true);
    var capture = FaultSchedule.builder(seed).reordering(0.1, 8).build();
    Recorder seen = track(network, capture.apply(network.arrived), announced);

    assertThat(network.rows).containsAll(seen.rows);
  }

  /** In each of these, a READ once matched a request of another connection by chance. */
  @Example
  void aWrongPairingCostsNoMessage() {
    for (int seed : new int[] {440, 613, 758}) {
      aCaptureThatStartsLateAndDropsPacketsYieldsOnlyTrueMessages(seed, 1 + seed % 3, seed % 61);
    }
  }

  /** The slow model: counts unbroken runs from a First to a Last, in each PSN space. */
  private static int wholeRuns(List<Sent> capture) {
    record Place(int qp, boolean response, int psn) {}
    var positions = new HashMap<Place, Position>();
    new Wire(
            packet -> {
              Operation operation = packet.opcode().operation();
              if (operation.kind() != null) {
                positions.put(
                    new Place(packet.destQp(), operation.isResponse(), packet.psn()),
                    operation.position());
              }
            })
        .play(capture.stream().map(Sent::bytes).toList());
    int runs = 0;
    for (Place place : positions.keySet()) {
      Position position = positions.get(place).starts() ? positions.get(place) : null;
      for (int i = 1; position != null && !position.ends(); i++) {
        position =
            positions.get(new Place(place.qp(), place.response(), (place.psn() + i) & 0xFFFFFF));
      }
      runs += position == null ? 0 : 1;
    }
    return runs;
  }

  private static List<String> withAddresses(Recorder seen) {
    return seen.messages.stream()
        .filter(text -> !text.startsWith("READ") || text.contains("va="))
        .toList();
  }

  private static Recorder track(GoBackN network, List<Sent> capture, boolean announced) {
    var seen = new Recorder();
    if (announced) {
      network.announceTo(seen.tracker);
    }
    new Wire(seen.tracker).play(capture.stream().map(Sent::bytes).toList());
    return seen.finish();
  }
}
