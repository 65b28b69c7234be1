package io.restitch.sequencing;

import static io.restitch.sequencing.DuplicateSessionDetector.Result.DUPLICATE_ACTIVE;
import static io.restitch.sequencing.DuplicateSessionDetector.Result.DUPLICATE_FINISHED;
import static io.restitch.sequencing.DuplicateSessionDetector.Result.FULL;
import static io.restitch.sequencing.DuplicateSessionDetector.Result.NEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.testing.Allocation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;

class DuplicateSessionDetectorTest {
  private static final long SECOND_NS = 1_000_000_000;
  private static final long TIMEOUT_NS = 300;

  private record Session(long value, boolean finished, long deadlineNs) {}

  @Example
  void aSessionIsActiveThenLingersThenIsForgotten() {
    var sessions = DuplicateSessionDetector.builder().build();
    assertThat(sessions.open(1, 2, 3, 4, 70, 0)).isEqualTo(NEW);
    assertThat(sessions.open(1, 2, 3, 4, 71, 60 * SECOND_NS - 1)).isEqualTo(DUPLICATE_ACTIVE);
    assertThat(sessions.finish(1, 2, 3, 4, 0)).isTrue();
    assertThat(sessions).hasToString("active=0 lingering=1");
    assertThat(sessions.open(1, 2, 3, 4, 72, 70 * SECOND_NS - 2)).isEqualTo(DUPLICATE_FINISHED);
    assertThat(sessions.open(1, 2, 3, 4, 73, 70 * SECOND_NS - 1)).isEqualTo(NEW);
    assertThat(sessions.duplicates()).isEqualTo(2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DuplicateSessionDetector.builder().maxSessions(0));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DuplicateSessionDetector.builder().lingerNs(-1));
  }

  @Example
  void anExpiryHandlerMayReopenEachOfManySessions() {
    var detectors = new ArrayList<DuplicateSessionDetector>();
    var sessions =
        DuplicateSessionDetector.builder()
            .onExpiry((key, _) -> detectors.getFirst().open(key, 0, 0, 0, key, 60 * SECOND_NS))
            .build();
    detectors.add(sessions);
    for (long key = 0; key < 50_000; key++) {
      sessions.open(key, 0, 0, 0, key, 0);
    }
    assertThat(sessions.expire(60 * SECOND_NS)).isEqualTo(50_000);
    assertThat(sessions.active()).isEqualTo(50_000);
    assertThat(sessions.expire(Long.MAX_VALUE)).isEqualTo(50_000);
    assertThat(sessions.open(0, 0, 0, 0, 0, 0)).isEqualTo(DUPLICATE_ACTIVE);
  }

  @Example
  void sessionsBehindAnExpiryHandlerThatThrewEndOnTheNextCall() {
    var sessions =
        DuplicateSessionDetector.builder()
            .onExpiry(
                (key, _) -> {
                  if (key == 0) {
                    throw new ArithmeticException();
                  }
                })
            .build();
    sessions.open(0, 0, 0, 0, 0, 0);
    sessions.open(1, 0, 0, 0, 1, 0);
    assertThatThrownBy(() -> sessions.expire(60 * SECOND_NS))
        .isInstanceOf(ArithmeticException.class);
    assertThat(sessions.open(1, 0, 0, 0, 1, 0)).isEqualTo(NEW);
  }

  @Example
  @Tag("slow")
  void holdsAMillionKeysThatDifferInOneWordWithoutGarbage() {
    var sessions = DuplicateSessionDetector.builder().maxSessions(1_000_000).lingerNs(0).build();
    Runnable openAndFinishAll =
        () -> {
          int done = 0;
          for (int i = 0; i < 2_000_000; i++) {
            long word = (1 + i % 250_000L) << 32;
            int at = i / 250_000 % 4;
            long k0 = at == 0 ? word : 0;
            long k1 = at == 1 ? word : 0;
            long k2 = at == 2 ? word : 0;
            long k3 = at == 3 ? word : 0;
            boolean right =
                i < 1_000_000
                    ? sessions.open(k0, k1, k2, k3, i, 0) == NEW
                    : sessions.finish(k0, k1, k2, k3, 0);
            done += right ? 1 : 0;
          }
          if (done != 2_000_000) {
            throw new AssertionError(done);
          }
        };
    assertThat(Allocation.onceWarm(openAndFinishAll)).isZero();
  }

  @Property(seed = "1", tries = 200)
  void agreesWithAMapOfRecords(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 200) int maxSessions,
      @ForAll @IntRange(max = 100) int lingerNs) {
    var random = new SplittableRandom(seed);
    var model = new HashMap<List<Long>, Session>();
    var expired = new ArrayList<String>();
    var sessions =
        DuplicateSessionDetector.builder()
            .maxSessions(maxSessions)
            .timeoutNs(TIMEOUT_NS)
            .lingerNs(lingerNs)
            .onExpiry((value, finished) -> expired.add(value + " " + finished))
            .build();
    long refusals = 0;
    long timeouts = 0;
    for (long step = 0, nowNs = -200; step < 600; step++, nowNs += random.nextInt(3)) {
      List<Long> k = random.longs(4, 0, 4).boxed().toList();
      List<Session> due = removeDue(model, nowNs);
      timeouts += due.stream().filter(session -> !session.finished).count();
      Session old = model.get(k);
      boolean active = old != null && !old.finished;
      switch (random.nextInt(8)) {
        case 0 -> {
          assertThat(sessions.expire(nowNs)).isEqualTo(due.size());
          assertThat(sessions.cancel(k.get(0), k.get(1), k.get(2), k.get(3)))
              .isEqualTo(model.remove(k) != null);
        }
        case 1 -> {
          assertThat(sessions.renew(k.get(0), k.get(1), k.get(2), k.get(3), nowNs))
              .isEqualTo(active);
          model.replace(k, active ? new Session(old.value, false, nowNs + TIMEOUT_NS) : old);
        }
        case 2, 3 -> {
          assertThat(sessions.finish(k.get(0), k.get(1), k.get(2), k.get(3), nowNs))
              .isEqualTo(active);
          model.replace(k, active ? new Session(old.value, true, nowNs + lingerNs) : old);
          removeDue(model, nowNs);
        }
        default -> {
          var expected =
              old != null
                  ? active ? DUPLICATE_ACTIVE : DUPLICATE_FINISHED
                  : model.size() == maxSessions ? FULL : NEW;
          assertThat(sessions.open(k.get(0), k.get(1), k.get(2), k.get(3), step, nowNs))
              .isEqualTo(expected);
          refusals += expected == FULL ? 1 : 0;
          if (expected == NEW) {
            model.put(k, new Session(step, false, nowNs + TIMEOUT_NS));
          }
        }
      }
      assertThat(expired)
          .containsExactlyInAnyOrderElementsOf(
              due.stream().map(s -> s.value + " " + s.finished).toList());
      expired.clear();
      assertThat(sessions.value(k.get(0), k.get(1), k.get(2), k.get(3), -1))
          .isEqualTo(model.containsKey(k) ? model.get(k).value : -1);
      assertThat(sessions.lingering())
          .isEqualTo(model.values().stream().filter(Session::finished).count());
      assertThat(sessions.active()).isEqualTo(model.size() - sessions.lingering());
    }
    assertThat(sessions.refusals()).isEqualTo(refusals);
    assertThat(sessions.timeouts()).isEqualTo(timeouts);
  }

  private static List<Session> removeDue(Map<List<Long>, Session> model, long nowNs) {
    List<Session> due = model.values().stream().filter(s -> s.deadlineNs <= nowNs).toList();
    model.values().removeAll(due);
    return due;
  }
}
