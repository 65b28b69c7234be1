package io.restitch.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class UdOverUdpTest {
  @Test
  void messagesCrossBetweenTwoProcessesDespiteFaults() throws IOException {
    assertThat(UdOverUdp.receive(3000))
        .startsWith("3000 messages arrived once each and in order")
        .contains("DUPLICATE=");
  }
}
