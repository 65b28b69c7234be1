package io.restitch.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.testing.Samples;
import java.io.IOException;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class CutAndCoalesceTest {
  @Test
  void largeFramesComeBackAndSmallOnesAreRefused() throws IOException {
    var lines = new ArrayList<String>();
    CutAndCoalesce.run(Samples.recorded("lso-ipv4-large"), 1448, lines::add);
    assertThat(lines)
        .startsWith("frame 1: TOO_FEW_SEGMENTS")
        .containsSequence(
            "frame 11: template=56 payload=7240 mss=1448",
            "  merged: PUSHED segments=5 payload=7240 mss=1448");
  }
}
