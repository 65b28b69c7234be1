package io.restitch.examples.rdmadump;

import static io.restitch.examples.rdmadump.Traffic.A;
import static io.restitch.examples.rdmadump.Traffic.B;
import static io.restitch.examples.rdmadump.Traffic.DATA;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.transport.Aeth;
import io.restitch.rdma.transport.PacketWriter;
import io.restitch.testing.Samples;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlotTest {
  private static final int REQUEST = 0xFF0072B2;
  private static final int RETRANSMITTED = 0xFFE69F00;
  private static final int NAK = 0xFFD00000;

  @TempDir Path folder;

  private BufferedImage plot(byte[] capture) throws IOException {
    Path picture = folder.resolve("out.png");
    assertThat(Run.withInput(capture, "plot", "-", "-o", picture).status()).isZero();
    return ImageIO.read(picture.toFile());
  }

  private static int[] colours(BufferedImage image) {
    int width = image.getWidth();
    return Arrays.stream(image.getRGB(0, 0, width, image.getHeight(), null, 0, width))
        .filter(rgb -> rgb == REQUEST || rgb == RETRANSMITTED || rgb == NAK)
        .distinct()
        .toArray();
  }

  @Test
  void marksRetransmissionsAndNaksOnlyWhereThereAreSome() throws IOException {
    assertThat(colours(plot(Edits.bytes("rc-send-reordered")))).contains(RETRANSMITTED, NAK);
    assertThat(colours(plot(Edits.bytes("rc-send-wrap")))).containsExactly(REQUEST);
  }

  @Test
  void findsTheTroubledFlowAmongThousands() throws IOException {
    byte[] capture =
        Traffic.capture(
            traffic -> {
              PacketWriter writer = traffic.writer(A, B, 2);
              for (int qp = 2; qp < 40_000; qp++) {
                for (int copy = qp == 1000 ? 2 : 1; copy > 0; copy--) {
                  writer.destQp(qp).psn(0).send(DATA, 0, 1);
                }
              }
            });
    assertThat(colours(plot(capture))).contains(RETRANSMITTED);
  }

  @Test
  void aReusedQueuePairGetsAPanelForEachConnection() throws IOException {
    assertThat(plot(twoSends(1)).getHeight()).isEqualTo(44 + 700);
    assertThat(plot(twoSends(5_000_000)).getHeight()).isEqualTo(44 + 2 * 360);
  }

  private static byte[] twoSends(int secondPsn) throws IOException {
    return Traffic.capture(
        traffic -> {
          for (int psn : new int[] {0, secondPsn}) {
            traffic.writer(A, B, 17).psn(psn).send(DATA, 0, 1);
            traffic.writer(B, A, 18).acknowledge(psn, Aeth.ACK);
          }
        });
  }

  @Test
  void aShortFlowMayComeACenturyIntoTheCapture() throws IOException {
    byte[] capture =
        Traffic.capture(
            traffic -> {
              traffic.writer(A, B, 17).send(DATA, 0, 1);
              traffic.pause(3_200_000_000_000_000_000L);
              traffic.writer(A, B, 18).send(DATA, 0, 1025);
            });
    assertThat(colours(plot(capture))).containsExactly(REQUEST);
  }

  @Test
  void aCaptureWithoutRdmaGivesACaptionAlone() throws IOException {
    assertThat(colours(plot(Edits.bytes("dapl-scm")))).isEmpty();
  }

  @Test
  void saysWhenThePictureCannotBeWritten() {
    Path picture = folder.resolve("no/out.png");
    assertThat(Run.of("plot", Samples.recorded("ud"), "-o", picture))
        .isEqualTo(
            new Run(1, "", "rdmadump: cannot write " + picture + ": no such file or folder\n"));
  }
}
