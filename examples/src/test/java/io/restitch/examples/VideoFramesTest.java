package io.restitch.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class VideoFramesTest {
  @Test
  void everyPictureIsIntactOrReportedLost() {
    var lines = new ArrayList<String>();
    VideoFrames.run(lines::add);
    assertThat(lines)
        .hasSize(10)
        .allMatch(line -> line.endsWith("10000 bytes, intact") || line.contains(": lost ["))
        .anyMatch(line -> line.contains("lost"))
        .contains("camera 1: [65529..1] 10000 bytes, intact");
  }
}
