package io.restitch.benchmarks;

import static io.restitch.benchmarks.Frames.FRAGMENTS;

import io.aeron.FragmentAssembler;
import io.restitch.reassembly.ReassemblyTable;
import io.restitch.sequencing.SerialSpace;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Flows with random ids that take turns, a 64-byte fragment each. Times are for a fragment. */
@State(Scope.Thread)
@Warmup(iterations = 20) // each of 100,000 flows must end a few messages
@OperationsPerInvocation(InterleavedFlowsBenchmark.BATCH)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up
public class InterleavedFlowsBenchmark {
  static final int BATCH = 1024;

  @Param({"1", "1000", "100000"})
  int flows;

  private final Frames frames = new Frames(64);
  private final FragmentAssembler assembler = frames.newAeronAssembler();
  private final ReassemblyTable table =
      ReassemblyTable.builder(SerialSpace.BITS_24)
          .onMessage((_, message) -> frames.handle(message))
          .build();
  private int[] ids;
  private int turn;
  private int round;

  @Setup
  public void setUp() {
    ids = new SplittableRandom(1).ints().distinct().limit(flows).toArray();
  }

  @TearDown
  public void check() {
    frames.check(round / FRAGMENTS * (long) flows + (fragment() == FRAGMENTS - 1 ? turn : 0));
  }

  @Benchmark
  @Versus(peers = "aeron", target = 2)
  public void copying() {
    for (int i = 0; i < BATCH; i++, nextTurn()) {
      int offset = frames.offset(fragment());
      table.offer(
          ids[turn],
          round,
          Frames.position(fragment()),
          frames.memory,
          offset,
          frames.bytes,
          round);
    }
  }

  @Benchmark
  public void aeron() {
    for (int i = 0; i < BATCH; i++, nextTurn()) {
      frames.offer(assembler, ids[turn], fragment());
    }
  }

  private int fragment() {
    return round & (FRAGMENTS - 1);
  }

  private void nextTurn() {
    if (++turn == flows) {
      turn = 0;
      round++;
    }
  }
}
