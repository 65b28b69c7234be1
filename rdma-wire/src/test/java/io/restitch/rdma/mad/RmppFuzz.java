package io.restitch.rdma.mad;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.link.Address;
import io.restitch.testing.Samples;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * Drives an agent and a tracker, both with small limits, through the same steps. A step is a
 * control byte, a delay, and the first 36 bytes of a MAD that arrives or that the agent is asked to
 * send.
 */
public final class RmppFuzz {
  private static final int STEP = 2 + 36;
  private static final int ARRIVE = 0;
  private static final int REQUEST = 1;
  private static final int SEND = 2;
  private static final int OTHER_PEER = 4;
  private static final int LINK_FULL = 8;

  private RmppFuzz() {}

  /** Runs one input. */
  public static void fuzzerTestOneInput(byte[] input) {
    var rig =
        new Rig(
            settings -> settings.window(3).retries(2).maxSends(3).maxTransfers(3).maxBytes(4000));
    var tap = new Tap(settings -> settings.maxTransfers(3).maxBytes(4000));
    int owed = 0;
    for (int at = 0; at + STEP <= input.length; at += STEP) {
      int control = input[at] & 0xFF;
      byte[] mad = Arrays.copyOf(Arrays.copyOfRange(input, at + 2, at + STEP), 256);
      Arrays.fill(mad, 36, 256, mad[31]); // a segment's data is its number
      Address peer = (control & OTHER_PEER) == 0 ? Rig.PEER : new Address().gid(1, 2).qp(1);
      rig.room = (control & LINK_FULL) == 0 ? Integer.MAX_VALUE : 0;
      rig.nowNs += 1_000_000L * input[at + 1] * input[at + 1];
      tap.nowNs = rig.nowNs;
      if ((control & 3) == ARRIVE) {
        tap.snapLength = control < 0x80 ? 1000 : 30 + (control >> 3);
        tap.see((control & OTHER_PEER) == 0 ? tap.forth : tap.back, mad);
        rig.receive(peer, mad);
      } else {
        owed += act(rig, control, peer, mad);
      }
      assertThat(rig.agent.activeSends()).isBetween(0, 3);
      assertThat(rig.agent.activeReceives()).isBetween(0, 3);
    }
    for (int turn = 0; turn < 4; turn++) {
      rig.afterMs(41_000);
    }
    assertThat(rig.agent.activeSends() + rig.agent.activeReceives()).isZero();
    AgentCounters counters = rig.agent.counters();
    long sent = rig.events.stream().filter("sent"::equals).count();
    assertThat(sent + counters.responses() + counters.failures()).isEqualTo(owed);

    tap.tracker.finish();
    MadCounters seen = tap.tracker.counters();
    assertThat(seen.transfers() + seen.incomplete())
        .isLessThanOrEqualTo(seen.segments() - seen.repeats());
    tap.delivered.forEach(RmppFuzz::checkSegmentsAreInOrder);
  }

  /** Returns the kernel's first transfers, as received, and as sent with the kernel's ACKs. */
  public static List<byte[]> seeds() throws IOException {
    List<byte[]> mads = Tap.madsOf(Samples.recorded("rmpp-lossy")).subList(0, 24);
    return List.of(script(mads, ARRIVE), script(mads, REQUEST), script(mads, SEND));
  }

  /** Makes one call on the agent, and returns the change in how many endings it owes. */
  private static int act(Rig rig, int control, Address peer, byte[] mad) {
    MadHeader header = Mads.header(mad);
    boolean rmpp =
        MgmtClass.usesRmpp(header.mgmtClass()) && (mad[26] & 1) != 0 && (mad[25] & 0xFE) == 0;
    byte[] message = rmpp ? Arrays.copyOf(mad, 64 + 100 * (control >> 4)) : mad;
    if ((control & 3) == REQUEST && !header.isResponse()) {
      return rig.request(peer, message) == SendResult.ACCEPTED ? 1 : 0;
    }
    if ((control & 3) <= SEND) {
      return rig.submit(peer, message) == SendResult.ACCEPTED && rmpp ? 1 : 0;
    }
    return rig.agent.cancel(peer, header) ? -1 : 0;
  }

  private static void checkSegmentsAreInOrder(byte[] data) {
    for (int i = 0, expected = 1; i < data.length; i++) {
      expected += i > 0 && data[i] != data[i - 1] ? 1 : 0;
      assertThat(data[i]).isEqualTo((byte) expected);
    }
  }

  private static byte[] script(List<byte[]> mads, int onFirstSegment) {
    var script = new ByteArrayOutputStream();
    for (byte[] mad : mads) {
      script.write((mad[26] & Mads.FIRST) == 0 ? ARRIVE : onFirstSegment | 0x30);
      script.write(1);
      script.write(mad, 0, STEP - 2);
    }
    return script.toByteArray();
  }
}
