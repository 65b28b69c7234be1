package io.restitch.rdma.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.cm.CmTracker;
import io.restitch.rdma.rpc.Observer.Seen;
import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The recorded NFS traffic, damaged and multiplied, against what it yields as it is. */
@ParameterizedClass
@ValueSource(strings = {"nfs3", "nfs42", "nfs3-lossy"})
class NfsDamagedCapturesTest {
  private static final int SEEDS = Integer.getInteger("restitch.nfsSeeds", 20);

  // Offsets in an IPv4 packet.
  private static final int SOURCE = 12;
  private static final int DESTINATION = 16;
  private static final int DEST_QP = 32;
  private static final int PSN = 36;
  private static final int PAYLOAD = 40;

  private final List<byte[]> packets = new ArrayList<>();
  private final Map<String, byte[]> expected = new HashMap<>();
  private final int client;

  NfsDamagedCapturesTest(String name) throws IOException {
    try (var capture = Capture.open(Samples.recorded(name))) {
      capture.forEachPacket(
          p ->
              packets.add(
                  p.buffer().asSlice(p.offset(), p.wireLength()).toArray(ValueLayout.JAVA_BYTE)));
    }
    client = word(packets.getFirst(), SOURCE);
    track(packets, true).messages.forEach(seen -> expected.put(nameOf(seen), seen.bytes()));
  }

  @Test
  void reorderingAndRepeatsChangeNothing() {
    for (int seed = 0; seed < SEEDS; seed++) {
      var faults = FaultSchedule.builder(seed).reordering(0.2, 1 + seed % 20 * 10).duplication(0.1);
      var captured = new ArrayList<>(faults.build().apply(packets.subList(1, packets.size())));
      captured.addFirst(packets.getFirst()); // what precedes a REQ is an earlier connection's

      Observer observer = track(captured, seed % 2 == 0);

      assertThat(observer.incomplete).as("seed %d", seed).isEmpty();
      assertThat(wholeMessages(observer)).as("seed %d", seed).isEqualTo(expected.size());
    }
  }

  @Test
  void aLossCostsOneExchangeAtMost() {
    for (int seed = 0; seed < SEEDS; seed++) {
      var random = new Random(seed);
      var captured = new ArrayList<>(packets);
      int losses = 1 + seed % 20;
      for (int i = 0; i < losses; i++) {
        captured.remove(random.nextInt(captured.size()));
      }
      var faults = FaultSchedule.builder(seed).reordering(random.nextDouble(0.1), 30).build();

      Observer observer = track(faults.apply(captured), false);

      assertThat(observer.incomplete).noneMatch(line -> line.contains("UNCERTAIN"));
      assertThat(wholeMessages(observer))
          .as("seed %d", seed)
          .isGreaterThanOrEqualTo(expected.size() - 2 * losses);
    }
  }

  @Test
  void aCaptureMayStartAnywhere() {
    for (int first = 1; first < packets.size() - 50; first += 1 + packets.size() / SEEDS) {
      Observer observer = track(packets.subList(first, packets.size()), true);

      assertThat(wholeMessages(observer)).as("from %d", first).isPositive();
      assertThat(observer.incomplete).as("from %d", first).hasSizeLessThan(2);
    }
  }

  @Test
  void eitherDirectionAloneYieldsItsMessages() {
    Observer calls = track(packets.stream().filter(p -> word(p, SOURCE) == client).toList(), true);
    Observer replies =
        track(packets.stream().filter(p -> word(p, SOURCE) != client).toList(), true);

    assertThat(wholeMessages(calls) + calls.incomplete.size()).isEqualTo(expected.size() / 2);
    assertThat(wholeMessages(replies)).isGreaterThan(expected.size() / 2 - 5);
    assertThat(replies.messages).hasSize(expected.size() / 2);
  }

  @Test
  void aSnapLengthLeavesEachMessageItsLengthOrNamesItself() {
    for (int bytes = 36; bytes < 300; bytes += Math.max(1, 220 / SEEDS)) {
      var observer = new Observer();
      observer.snapLength = PAYLOAD + bytes;

      observer.see(packets).finish();

      wholeMessages(observer);
      assertThat(observer.others).as("%d bytes", bytes).isEmpty();
      assertThat(observer.incomplete).allMatch(line -> line.contains("SNAP_LENGTH"));
      assertThat(observer.incomplete.size() + observer.messages.size()).isEqualTo(expected.size());
      assertThat(observer.messages).as("%d bytes", bytes).allMatch(seen -> seen.loose().isEmpty());
    }
  }

  @Test
  void manyClientsMayShareEveryNumber() {
    for (int seed = 0; seed < SEEDS / 5; seed++) {
      var random = new Random(seed);
      int copies = 12;
      var merged = new ArrayList<byte[]>();
      var next = new int[copies];
      while (merged.size() < copies * packets.size()) {
        int copy = random.nextInt(copies);
        if (next[copy] < packets.size()) {
          // Three connections a host, whose PSNs are far apart, near each other or the same.
          int psnShift = copy % 3 * new int[] {1_000_000, 40, 0}[seed % 3];
          merged.add(moved(packets.get(next[copy]++), copy / 3, copy % 3, psnShift));
        }
      }

      Observer observer = track(merged, false);

      assertThat(observer.incomplete).as("seed %d", seed).isEmpty();
      assertThat(wholeMessages(observer)).as("seed %d", seed).isEqualTo(copies * expected.size());
    }
  }

  /** Checks every delivered byte, and returns how many messages are whole. */
  private int wholeMessages(Observer observer) {
    int whole = 0;
    assertThat(observer.messages.stream().map(Seen::key)).doesNotHaveDuplicates();
    for (Seen seen : observer.messages) {
      byte[] bytes = expected.get(nameOf(seen));
      int length = seen.bytes().length;
      assertThat(seen.wireLength()).as(seen.text()).isEqualTo(bytes.length);
      assertThat(
              Arrays.equals(seen.bytes(), 0, length, bytes, 0, length) || !seen.loose().isEmpty())
          .as(seen.text())
          .isTrue();
      whole += length == bytes.length ? 1 : 0;
    }
    return whole;
  }

  private byte[] moved(byte[] packet, int host, int connection, int psnShift) {
    var copy = ByteBuffer.wrap(packet.clone());
    copy.putInt(word(packet, SOURCE) == client ? SOURCE : DESTINATION, 0x0B00_0000 + host);
    if ((word(packet, DEST_QP) & 0xFF_FFFF) > 1) {
      copy.putInt(DEST_QP, word(packet, DEST_QP) + 100 * connection);
      copy.putInt(PSN, (word(packet, PSN) + psnShift) & 0xFF_FFFF);
    }
    return copy.array();
  }

  private static Observer track(List<byte[]> captured, boolean withCm) {
    var observer = new Observer();
    if (withCm) {
      CmTracker.builder().attachTo(observer.transport);
    }
    return observer.see(captured).finish();
  }

  private static String nameOf(Seen seen) {
    return seen.key().xid() + " " + seen.key().isCall();
  }

  private static int word(byte[] packet, int offset) {
    return ByteBuffer.wrap(packet).getInt(offset);
  }
}
