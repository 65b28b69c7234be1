package io.restitch.benchmarks;

import io.restitch.sequencing.SendWindow;
import io.restitch.sequencing.SerialSpace;
import org.agrona.collections.LongArrayQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Bursts of packets that one ack releases, beside a bare queue. A score is for one packet. */
@State(Scope.Thread)
@OperationsPerInvocation(SendWindowBenchmark.BURST)
public class SendWindowBenchmark {
  static final int BURST = 64;

  private long outstanding; // the sum of the handles not yet released
  private long nowNs;
  private final LongArrayQueue handles = new LongArrayQueue();
  private final SendWindow window =
      SendWindow.builder(SerialSpace.BITS_16)
          .onRelease((_, handle) -> outstanding -= handle)
          .build();

  /** Checks that every handle came back. */
  @TearDown
  public void tearDown() {
    if (outstanding != 0) {
      throw new IllegalStateException("handles were lost: " + window);
    }
  }

  /** Numbers each packet, keeps its handle and runs the timer. */
  @Benchmark
  @Versus(peers = "queue")
  public SendWindow.Timer sendAndAck() {
    long last = 0;
    for (long handle = 1; handle <= BURST; handle++) {
      last = window.send(handle, ++nowNs);
      outstanding += handle;
    }
    window.ack((int) last, nowNs);
    return window.poll(nowNs);
  }

  /** Only keeps the handles. */
  @Benchmark
  public void queue() {
    for (long handle = 1; handle <= BURST; handle++) {
      handles.offerLong(handle);
      outstanding += handle;
    }
    while (!handles.isEmpty()) {
      outstanding -= handles.pollLong();
    }
  }
}
