package io.restitch.rdma.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.restitch.rdma.interop.Side;
import io.restitch.rdma.interop.Side.Done;
import io.restitch.rdma.interop.Testbed;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A completion queue never overruns, and outlives the queue pairs that share it. */
class CompletionQueueInterop {
  private final Side a = new Side(0, QueuePair.Type.RC);
  private final ReceiveQueue receives = a.queuePair.receives();

  @AfterEach
  void close() {
    a.close();
  }

  @Test
  void aCompletionQueueTakesNoMoreWorkThanItHasRoomFor() {
    assertThatIllegalArgumentException()
        .isThrownBy(a.domain.queuePair(QueuePair.Type.RC, a.completions)::build)
        .withMessageContaining("no room for 128 more");
    try (Side b = new Side(1, QueuePair.Type.RC)) {
      assertThatIllegalArgumentException()
          .isThrownBy(a.domain.queuePair(QueuePair.Type.RC, b.completions)::build)
          .withMessageContaining("another open device");
    }
  }

  @Test
  void completionsOfAClosedQueuePairDoNotReachItsSuccessor() {
    receives.receive(1, a.region, 0, 8).receive(2, a.region, 0, 8).post();
    a.queuePair.flush();
    assertThat(a.completed(1)).extracting(Done::id).containsExactly(1L);
    a.queuePair.close();

    try (QueuePair successor = a.domain.queuePair(QueuePair.Type.RC, a.completions).build()) {
      successor.receives().receive(3, a.region, 0, 8).post();
      assertThat(a.completions.poll(Completion::orThrow, 8)).isZero();
      assertThat(successor.receives().available()).isEqualTo(63);
    }
  }

  @Test
  void completionsOfClosedQueuePairsTakeNoRoomFromTheLiving() {
    try (CompletionQueue shared = a.device.completionQueue(3 + 41);
        QueuePair first = flushed(shared, 2)) {
      for (int i = 0; i < 20; i++) {
        flushed(shared, 40).close();
      }
      try (QueuePair last = flushed(shared, 40)) {
        List<Integer> owners = new ArrayList<>();
        while (owners.size() < 42) {
          assertThat(shared.await(Testbed.PATIENCE)).isTrue();
          shared.poll(done -> owners.add(done.qp()), 42);
        }
        assertThat(owners).filteredOn(qp -> qp == first.number()).hasSize(2);
        assertThat(owners).filteredOn(qp -> qp == last.number()).hasSize(40);
      }
    }
  }

  @Test
  void aHandlerThatClosesOneQueuePairStillHearsOfTheOthers() {
    try (CompletionQueue shared = a.device.completionQueue(2 * 41);
        QueuePair doomed = flushed(shared, 40);
        QueuePair other = flushed(shared, 40)) {
      Runnable closeDoomed = doomed::close;
      List<Long> ids = new ArrayList<>();
      while (ids.size() < 40) {
        assertThat(shared.await(Testbed.PATIENCE)).isTrue();
        shared.poll(
            done -> {
              if (done.qp() == other.number()) {
                ids.add(done.id());
              } else {
                assertThat(doomed.lifetime.isClosed()).isFalse();
                closeDoomed.run();
              }
            },
            80);
      }
      assertThat(ids).isEqualTo(LongStream.range(0, 40).boxed().toList());
    }
  }

  @Test
  void aHandlerMayCloseEverything() {
    receives.receive(1, a.region, 0, 8).receive(2, a.region, 0, 8).post();
    a.queuePair.flush();
    assertThat(a.completions.await(Testbed.PATIENCE)).isTrue();
    assertThat(a.completions.poll(done -> a.close(), 8)).isOne();
  }

  /** Returns a new queue pair with that many flushed receives, which nobody has polled. */
  private QueuePair flushed(CompletionQueue completions, int count) {
    QueuePair queuePair =
        a.domain.queuePair(QueuePair.Type.RC, completions).depth(1, count).build();
    for (int id = 0; id < count; id++) {
      queuePair.receives().receive(id, a.region, 0, 8).post();
    }
    queuePair.flush();
    return queuePair;
  }
}
