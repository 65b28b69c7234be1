package io.restitch.sequencing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SendWindowRestartTest {
  @Test
  void restartingTheTimerUndoesItsBackoffAndRefillsTheBudget() {
    var window = SendWindow.builder(SerialSpace.BITS_16).timeoutNs(10, 1000).maxRetries(1).build();
    window.send(0, 0);
    assertThat(window.poll(10)).isEqualTo(SendWindow.Timer.FIRED);
    assertThat(window.deadlineNs()).isEqualTo(30);

    window.restartTimer(15);

    assertThat(window.poll(24)).isEqualTo(SendWindow.Timer.QUIET);
    assertThat(window.poll(25)).isEqualTo(SendWindow.Timer.FIRED);
    assertThat(window.inFlight()).isOne();
  }
}
