package io.restitch.rdma.mad;

import static io.restitch.rdma.mad.Mads.FIRST;
import static io.restitch.rdma.mad.Rig.PEER;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.testing.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Plays each side of the Linux kernel's recorded transfers against ours. */
class KernelCaptureTest {
  private static boolean isData(byte[] mad) {
    return mad[25] == RmppHeader.DATA;
  }

  @Test
  void ourSegmentsEqualTheKernels() throws IOException {
    List<byte[]> mads = Tap.madsOf(Samples.recorded("rmpp"));
    var tap = new Tap();
    mads.forEach(mad -> tap.see(isData(mad) ? tap.forth : tap.back, mad));
    var data = tap.delivered.iterator();

    var sender = new Rig();
    for (byte[] mad : mads) {
      if (!isData(mad)) {
        sender.offer(mad);
      } else if ((mad[26] & FIRST) != 0) {
        byte[] bytes = data.next();
        byte[] message =
            ByteBuffer.allocate(40 + bytes.length).put(mad, 0, 24).put(40, bytes).array();
        new VendorHeaderWriter().wrap(Mads.of(message), 0).oui(0x001405);
        new RmppHeaderWriter().wrap(Mads.of(message), 0).active(true);
        sender.submit(PEER, message);
      }
    }
    assertThat(sender.sent)
        .containsExactlyElementsOf(mads.stream().filter(KernelCaptureTest::isData).toList());
    assertThat(sender.events).hasSameSizeAs(Samples.expectedRows("rmpp")).containsOnly("sent");
  }

  @Test
  void ourAcksEqualTheKernels() throws IOException {
    List<byte[]> mads = Tap.madsOf(Samples.recorded("rmpp"));
    var receiver = new Rig();
    mads.stream().filter(KernelCaptureTest::isData).forEach(receiver::offer);
    assertThat(receiver.sent)
        .containsExactlyElementsOf(mads.stream().filter(mad -> !isData(mad)).toList());
  }

  @Test
  void ourReceiverDeliversTheLossyTransfersOnce() throws IOException {
    var receiver = new Rig();
    Tap.madsOf(Samples.recorded("rmpp-lossy")).stream()
        .filter(KernelCaptureTest::isData)
        .forEach(receiver::offer);
    assertThat(receiver.delivered.stream().map(data -> Samples.row("rmpp", data)))
        .containsExactlyInAnyOrderElementsOf(Samples.expectedRows("rmpp-lossy"));
  }
}
