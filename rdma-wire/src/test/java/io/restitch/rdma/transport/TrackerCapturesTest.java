package io.restitch.rdma.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.cm.CmTracker;
import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrackerCapturesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "rc-send-wrap",
        "rc-send-reordered",
        "rc-mixed-ipv6",
        "rc-mixed-lossy",
        "rc-any-interface",
        "uc-mixed",
        "ud"
      })
  void yieldsWhatTheReceiverGot(String name) throws IOException {
    Recorder seen = track(Samples.recorded(name));

    assertThat(seen.rows).containsExactlyInAnyOrderElementsOf(Samples.expectedRows(name));
    assertThat(seen.incomplete).isEmpty();
    assertThat(seen.events).isEmpty();
    assertThat(seen.readsWithoutAddress).isZero();
    assertThat(seen.tracker.counters().badIcrc()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rc-mixed-ipv6", "rc-mixed-lossy"})
  void eachDirectionAloneYieldsItsShare(String name) throws IOException {
    Recorder[] directions = {new Recorder(), new Recorder()};
    read(
        Samples.recorded(name),
        packet ->
            directions[packet.sourceLow() < packet.destinationLow() ? 0 : 1].tracker.onPacket(
                packet));

    var rows = new ArrayList<String>();
    for (Recorder direction : directions) {
      assertThat(direction.finish().incomplete).isEmpty();
      rows.addAll(direction.rows);
    }
    assertThat(rows).containsExactlyInAnyOrderElementsOf(Samples.expectedRows(name));
  }

  @ParameterizedTest
  @CsvSource({
    "rc-mixed-lossy, 40",
    "rc-mixed-lossy, 50",
    "rc-mixed-ipv6, 66",
    "ud, 44",
    "uc-mixed, 54"
  })
  void aShortSnapLengthLosesNoMessage(String name, int captured) throws IOException {
    var seen = new Recorder();
    var wire = new Wire(seen.tracker);
    Wire.recorded(name).forEach(packet -> wire.play(packet, Math.min(captured, packet.length)));

    assertThat(seen.finish().incomplete).isEmpty();
    assertThat(seen.messages)
        .map(text -> text.toLowerCase(Locale.ROOT).replaceAll("(\\w+) \\d+ (\\d+).*", "$1\t$2"))
        .containsExactlyInAnyOrderElementsOf(
            Samples.expectedRows(name).stream().map(row -> row.replaceAll("\t\\w+$", "")).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"nfs3", "nfs42"})
  void reorderingAroundTheHandshakeLosesAndRepeatsNothing(String name) throws IOException {
    List<String> rows = track(Samples.recorded(name)).rows;
    List<byte[]> packets = Wire.recorded(name);
    for (int seed = 0; seed < 100; seed++) {
      var seen = new Recorder();
      CmTracker.builder().attachTo(seen.tracker);
      var faults = FaultSchedule.builder(seed).reordering(0.2, 1 + seed).duplication(0.1).build();
      new Wire(seen.tracker).play(faults.apply(packets));

      assertThat(seen.finish().rows).as("seed %d", seed).containsExactlyInAnyOrderElementsOf(rows);
      assertThat(seen.incomplete).isEmpty();
    }
  }

  @Test
  void pairsConnectionsWhosePsnsOverlap() throws IOException {
    List<Flow> flows = track(Samples.recorded("rc-mixed-lossy")).tracker.flows();

    assertThat(flows.stream().map(flow -> flow.destQp() + "-" + flow.reverse().destQp()))
        .containsExactlyInAnyOrder("25-27", "27-25", "26-26", "26-26", "25-27", "27-25");
    assertThat(flows).allMatch(flow -> flow.mtu() == 1024);
  }

  @ParameterizedTest
  @ValueSource(strings = {"nfs3", "nfs42", "nfs3-lossy"})
  void everyReadOfNfsHasItsAddress(String name) throws IOException {
    Recorder seen = track(Samples.recorded(name));

    assertThat(seen.messages).anyMatch(message -> message.startsWith("READ"));
    assertThat(seen.readsWithoutAddress).isZero();
    assertThat(seen.incomplete).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "rxe-rping, 20, 5, 5, 0, 0",
    "rxe-rdma-cm, 32, 5, 0, 0, 0",
    "rxe-rdma-read-bw, 0, 0, 5, 0, 0",
    "rxe-rdma-atomic-bw, 0, 0, 0, 5, 0",
    "hexdump-rocev1, 0, 1, 0, 0, 0",
    "hexdump-cnp-connectx4lx, 0, 0, 0, 0, 1"
  })
  void readsOtherPeoplesCaptures(
      String name, int sends, int writes, int reads, int atomics, int cnps) throws IOException {
    Recorder seen = track(Samples.thirdParty(name));

    assertThat(seen.messages).filteredOn(text -> text.startsWith("SEND")).hasSize(sends);
    assertThat(seen.messages).filteredOn(text -> text.startsWith("WRITE")).hasSize(writes);
    assertThat(seen.messages).filteredOn(text -> text.startsWith("READ")).hasSize(reads);
    assertThat(seen.incomplete).isEmpty();
    assertThat(seen.tracker.counters().atomics()).isEqualTo(atomics);
    assertThat(seen.tracker.counters().cnps()).isEqualTo(cnps);
    assertThat(seen.tracker.counters().badIcrc()).isZero();
  }

  @Test
  void bothCrcsOfANativeCaptureAreRight() throws IOException {
    var checks = new ArrayList<String>();
    read(
        Samples.thirdParty("ib-native-erf"),
        packet -> checks.add(packet.icrc() + " " + packet.vcrc()));

    assertThat(checks).hasSize(43).containsOnly("GOOD GOOD");
  }

  static void read(Path file, PacketHandler handler) throws IOException {
    try (var capture = Capture.open(file)) {
      capture.forEachPacket(handler);
    }
  }

  private static Recorder track(Path file) throws IOException {
    var seen = new Recorder();
    read(file, seen.tracker);
    return seen.finish();
  }
}
