package io.restitch.benchmarks;

import io.restitch.sequencing.FragmentList;
import io.restitch.sequencing.SerialSpace;
import java.util.PriorityQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Handles shuffled in blocks, put back in order. Times are for a handle. The runner runs the same
 * order through UCX's list.
 */
@State(Scope.Thread)
@OperationsPerInvocation(Shuffles.LENGTH)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up
public class FragmentListBenchmark {
  @Param({"8", "64", "1024"})
  int block;

  private final FragmentList list =
      new FragmentList(SerialSpace.BITS_16, 0, 1024, (_, handle) -> release(handle));
  private final PriorityQueue<Long> queue = new PriorityQueue<>();
  private int[] order;
  private long sent;
  private long released;
  private long wrong;

  @Setup
  public void setUp() {
    order = Shuffles.inBlocksOf(block);
  }

  @TearDown
  public void check() {
    if (wrong != 0 || released != sent) {
      throw new AssertionError(released + " of " + sent + " handles came, wrong bits " + wrong);
    }
  }

  @Benchmark
  @Versus(peers = "priorityQueue")
  public void fragmentList() {
    for (int sequence : order) {
      list.insert(sequence, sent + sequence);
    }
    sent += order.length;
  }

  @Benchmark
  public void priorityQueue() {
    for (int sequence : order) {
      if (sent + sequence != released) {
        queue.add(sent + sequence);
        continue;
      }
      release(sent + sequence);
      for (Long head; (head = queue.peek()) != null && head == released; ) {
        release(queue.remove());
      }
    }
    sent += order.length;
  }

  private void release(long handle) {
    wrong |= handle ^ released++;
  }
}
