package io.restitch.sequencing;

import static io.restitch.sequencing.SendWindow.Ack.ADVANCED;
import static io.restitch.sequencing.SendWindow.Ack.REPEATED;
import static io.restitch.sequencing.SendWindow.Ack.STALE;
import static io.restitch.sequencing.SendWindow.Ack.UNSENT;
import static io.restitch.sequencing.SendWindow.Timer.EXHAUSTED;
import static io.restitch.sequencing.SendWindow.Timer.FIRED;
import static io.restitch.sequencing.SendWindow.Timer.QUIET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class SendWindowTest {
  private static final int CAPACITY = 12;

  private final List<Long> released = new ArrayList<>();

  @Example
  void anAckForWhatWasNeverSentMovesNothing() {
    var window = SendWindow.builder(SerialSpace.BITS_16).firstSequence(1).build();
    assertThat(window.ack(3, 0)).isEqualTo(UNSENT);
    assertThat(window.ack(65_535, 0)).isEqualTo(STALE);
    assertThat(window).hasToString("next=1 inFlight=[] available=1024 retries=0");
    assertThat(window.unsentAcks()).isEqualTo(1);
    assertThat(window.staleAcks()).isEqualTo(1);
  }

  @Example
  void theTimerBacksOffUntilTheBudgetIsSpentAndAnAckResetsBoth() {
    var window = SendWindow.builder(SerialSpace.BITS_16).timeoutNs(10, 30).maxRetries(2).build();
    assertThat(window.poll(1000)).isEqualTo(QUIET);
    window.send(0, 0);
    window.send(0, 5);
    assertThat(LongStream.of(9, 10, 29, 30, 59, 60, 61).mapToObj(window::poll))
        .containsExactly(QUIET, FIRED, QUIET, FIRED, QUIET, EXHAUSTED, EXHAUSTED);
    assertThat(window.retries()).isEqualTo(2);
    assertThat(window).hasToString("next=2 inFlight=[0..1] available=1022 retries=2");
    window.ack(0, 100);
    assertThat(window.deadlineNs()).isEqualTo(110);
    assertThat(window.poll(110)).isEqualTo(FIRED);
    assertThat(window.dueForResend()).isEqualTo(1);
    window.ack(1, 111);
    assertThat(window.deadlineNs()).isEqualTo(Deadlines.NEVER);
  }

  @Example
  void restartingTheTimerUndoesItsBackoffAndRefillsTheBudget() {
    var window = SendWindow.builder(SerialSpace.BITS_16).timeoutNs(10, 1000).maxRetries(1).build();
    window.send(0, 0);
    assertThat(window.poll(10)).isEqualTo(FIRED);
    assertThat(window.deadlineNs()).isEqualTo(30);

    window.restartTimer(15);

    assertThat(window.poll(24)).isEqualTo(QUIET);
    assertThat(window.poll(25)).isEqualTo(FIRED);
    assertThat(window.inFlight()).isOne();
  }

  @Example
  void aWindowThatGrewLargeKeepsItsHandlesAfterAReset() {
    var window = SendWindow.builder(SerialSpace.BITS_16).build();
    for (int first : new int[] {0, 65_000}) {
      window.reset(first);
      LongStream.range(0, 1024).forEach(handle -> window.send(handle, 0));
      assertThat(window.send(0, 0)).isEqualTo(SendWindow.BACK_PRESSURED);
      assertThat(LongStream.range(0, 1024))
          .allMatch(i -> window.handle((int) (first + i) & 0xFFFF) == i);
    }
  }

  @Example
  void resetReleasesEverythingAndLiftsTheLimits() {
    var window =
        SendWindow.builder(SerialSpace.BITS_32)
            .firstSequence(-1)
            .onRelease((_, handle) -> released.add(handle))
            .build();
    assertThat(window.send(7, 0)).isEqualTo(0xFFFF_FFFFL);
    window.send(8, 0);
    window.limitTo(0);
    window.congestionWindow(2);
    assertThat(window.congestionWindow()).isEqualTo(2);
    assertThatIllegalArgumentException().isThrownBy(() -> window.handle(1));
    assertThatIllegalArgumentException().isThrownBy(() -> window.handle(-2));
    assertThatIllegalArgumentException().isThrownBy(() -> window.congestionWindow(1025));
    window.reset(5);
    assertThat(released).containsExactly(7L, 8L);
    assertThat(window).hasToString("next=5 inFlight=[] available=1024 retries=0");
  }

  @Example
  void aReleaseHandlerThatRefillsTheWindowLosesNoHandleToAReset() {
    var windows = new ArrayList<SendWindow>();
    var answers = new ArrayList<Long>();
    var window =
        SendWindow.builder(SerialSpace.BITS_16)
            .onRelease((_, handle) -> answers.add(windows.getFirst().send(handle, 0)))
            .build();
    windows.add(window);
    window.send(7, 0);
    window.ack(0, 0);
    window.reset(5);
    assertThat(answers).containsExactly(1L, SendWindow.BACK_PRESSURED);
    assertThat(window.available()).isEqualTo(1024);
  }

  @Example
  void aTransmitterMayResetTheWindow() {
    var window = SendWindow.builder(SerialSpace.BITS_16).firstSequence(100).build();
    window.send(7, 0);
    window.rewind();
    window.resend(
        (_, _) -> {
          window.reset(0);
          return true;
        });
    assertThat(window.dueForResend()).isZero();
  }

  @Property(seed = "1", tries = 400)
  void agreesWithSetsOfNumbers(
      @ForAll @IntRange(min = 7, max = 32) int bits,
      @ForAll @Size(max = 400) List<@IntRange(max = 9999) Integer> operations) {
    var space = new SerialSpace(bits);
    long next = -20;
    long limit = Long.MAX_VALUE;
    int congestion = CAPACITY;
    long resent = 0;
    var inFlight = new TreeSet<Long>();
    var due = new TreeSet<Long>();
    var window =
        SendWindow.builder(space)
            .firstSequence(space.wrap(next))
            .capacity(CAPACITY)
            .onRelease(
                (sequence, handle) -> released.add(sequence == space.wrap(handle) ? handle : null))
            .build();
    for (int operation : operations) {
      long oldest = next - inFlight.size();
      long allowed = Math.min(limit, oldest + congestion - 1);
      int amount = operation / 16 % CAPACITY;
      long number = oldest - 3 + amount;
      assertThat(window.available()).isEqualTo(Math.max(0, allowed - next + 1));
      switch (operation % 16) {
        case 0, 1, 2 -> {
          var expected =
              number < oldest - 1
                  ? STALE
                  : number < oldest ? REPEATED : number < next ? ADVANCED : UNSENT;
          List<Long> covered =
              expected == ADVANCED ? List.copyOf(inFlight.headSet(number, true)) : List.of();
          released.clear();
          assertThat(window.ack(space.wrap(number), 0)).isEqualTo(expected);
          assertThat(released).isEqualTo(covered);
          inFlight.removeAll(covered);
          due.removeAll(covered);
        }
        case 3 -> {
          boolean taken = limit == Long.MAX_VALUE || number >= limit;
          assertThat(window.limitTo(space.wrap(number))).isEqualTo(taken);
          limit = taken ? number : limit;
        }
        case 4 -> {
          congestion = amount + 1;
          window.congestionWindow(congestion);
        }
        case 5 -> {
          window.rewind();
          due.addAll(inFlight);
        }
        case 6 -> {
          window.cancelResend();
          due.clear();
        }
        case 7, 8 -> {
          List<Long> expected = due.headSet(allowed, true).stream().limit(amount).toList();
          var sent = new ArrayList<Long>();
          int count =
              window.resend(
                  (sequence, handle) ->
                      sent.size() < amount && sequence == space.wrap(handle) && sent.add(handle));
          assertThat(sent).hasSize(count).isEqualTo(expected);
          due.removeAll(expected);
          resent += count;
        }
        default -> {
          long expected =
              next > allowed ? SendWindow.BACK_PRESSURED : Integer.toUnsignedLong(space.wrap(next));
          assertThat(window.send(next, 0)).isEqualTo(expected);
          if (next <= allowed) {
            // A resend under way runs on through what is sent after it began, as go-back-N does.
            if (!due.isEmpty()) {
              due.add(next);
            }
            inFlight.add(next++);
          }
        }
      }
      assertThat(window.dueForResend()).isEqualTo(due.size());
      assertThat(window.inFlight()).isEqualTo(inFlight.size());
      assertThat(window.nextSequence()).isEqualTo(space.wrap(next));
      assertThat(inFlight).allMatch(held -> window.handle(space.wrap(held)) == held);
    }
    assertThat(window.resent()).isEqualTo(resent);
  }
}
