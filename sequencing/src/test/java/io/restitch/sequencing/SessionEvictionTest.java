package io.restitch.sequencing;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.sequencing.DuplicateSessionDetector.Result;
import org.junit.jupiter.api.Test;

class SessionEvictionTest {
  @Test
  void forgetsTheSessionThatFinishedFirstAndNeverAnActiveOne() {
    var sessions = DuplicateSessionDetector.builder().maxSessions(3).build();
    for (long key = 1; key <= 3; key++) {
      sessions.open(key, 0, 0, 0, key, 0);
    }
    assertThat(sessions.forgetOldestFinished()).isFalse();
    sessions.finish(3, 0, 0, 0, 1);
    sessions.finish(2, 0, 0, 0, 2);

    assertThat(sessions.forgetOldestFinished()).isTrue();
    assertThat(sessions.open(1, 0, 0, 0, 0, 3)).isEqualTo(Result.DUPLICATE_ACTIVE);
    assertThat(sessions.open(2, 0, 0, 0, 0, 3)).isEqualTo(Result.DUPLICATE_FINISHED);
    assertThat(sessions.open(3, 0, 0, 0, 0, 3)).isEqualTo(Result.NEW);
  }
}
