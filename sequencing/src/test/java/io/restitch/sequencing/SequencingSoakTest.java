package io.restitch.sequencing;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.testing.Allocation;
import io.restitch.testing.Soak;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SequencingSoakTest {
  private static final SerialSpace SPACE = SerialSpace.BITS_16;
  private static final int MAX_DELAY = 50;

  private final FaultSchedule faults =
      FaultSchedule.builder(1)
          .loss(0.002)
          .bursts(0.0002, 20)
          .reordering(0.05, MAX_DELAY)
          .duplication(0.02)
          .build();
  private long sent;
  private long lost;
  private long next;
  private long accepted;
  private long nowNs;
  private long givenUp;
  private boolean skipping;

  @Test
  void theListReleasesOrGivesUpEveryHandle() {
    var list = new FragmentList(SPACE, 0, 1024, this::released);
    soak(
        number -> {
          list.insert(SPACE.wrap(number), number);
          if (list.held() > 2 * MAX_DELAY) {
            skipping = true;
            givenUp += list.giveUpGap();
          }
        });
    while (list.held() > 0) {
      skipping = true;
      givenUp += list.giveUpGap();
    }
    assertThat(accepted).isEqualTo(sent - lost);
    assertThat(accepted + givenUp).isEqualTo(next);
  }

  @Test
  void theFilterPassesEachNumberOnce() {
    var filter = new DuplicateFilter(SPACE, 2 * MAX_DELAY);
    soak(
        number ->
            accepted += filter.offer(SPACE.wrap(number)) == DuplicateFilter.Result.NEW ? 1 : 0);
    assertThat(accepted).isEqualTo(sent - lost);
    assertThat(filter.missed()).isBetween(lost - 2 * MAX_DELAY, lost);
  }

  @Test
  void theDetectorOpensEachSessionOnceAndEndsThemAll() {
    var sessions =
        DuplicateSessionDetector.builder()
            .timeoutNs(1000)
            .lingerNs(2 * MAX_DELAY)
            .onExpiry((_, _) -> next++)
            .build();
    soak(
        number -> {
          accepted +=
              sessions.open(number, 0, 0, ~number, 0, sent) == DuplicateSessionDetector.Result.NEW
                  ? 1
                  : 0;
          if (number % 3 != 0) {
            sessions.finish(number, 0, 0, ~number, sent);
          }
        });
    sessions.expire(Long.MAX_VALUE);
    assertThat(accepted).isEqualTo(sent - lost).isEqualTo(next);
  }

  @Test
  void aWindowAndAListCarryEveryPacketInOrder() {
    var window = SendWindow.builder(SPACE).capacity(128).timeoutNs(200, 400).maxRetries(20).build();
    var list = new FragmentList(SPACE, 0, 128, this::released);
    SendWindow.Transmitter transmit = (_, number) -> faults.offer(number) >= 0;
    LongConsumer carry =
        packets -> {
          for (long end = next + packets; next < end; nowNs++) {
            if (window.send(sent, nowNs) != SendWindow.BACK_PRESSURED) {
              faults.offer(sent++);
            }
            if (window.poll(nowNs) == SendWindow.Timer.EXHAUSTED) {
              throw new AssertionError(window);
            }
            window.resend(transmit);
            while (faults.hasNext()) {
              long number = faults.next();
              list.insert(SPACE.wrap(number), number);
              window.ack(list.nextSequence() - 1, nowNs);
            }
          }
        };
    Soak.run(carry);
    assertThat(Allocation.onceWarm(() -> carry.accept(10_000))).isZero();
    assertThat(window.resent()).isPositive();
  }

  private void soak(LongConsumer receiver) {
    LongConsumer send =
        count -> {
          for (long end = sent + count; sent < end; ) {
            lost += faults.offer(sent++) == 0 ? 1 : 0;
            while (faults.hasNext()) {
              receiver.accept(faults.next());
            }
          }
        };
    Soak.run(send);
    assertThat(Allocation.onceWarm(() -> send.accept(10_000))).isZero();
    for (faults.flush(); faults.hasNext(); ) {
      receiver.accept(faults.next());
    }
  }

  private void released(int sequence, long number) {
    if (number < next || (number > next && !skipping) || sequence != SPACE.wrap(number)) {
      throw new AssertionError(number + " came out as " + sequence + " instead of " + next);
    }
    skipping = false;
    next = number + 1;
    accepted++;
  }
}
