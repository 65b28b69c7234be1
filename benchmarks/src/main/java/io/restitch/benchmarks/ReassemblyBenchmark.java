package io.restitch.benchmarks;

import static io.restitch.benchmarks.Frames.FRAGMENTS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.aeron.FragmentAssembler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.restitch.reassembly.ReassemblyTable;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.TreeMap;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One flow's messages of 16 fragments, in order and shuffled. Times are for a fragment. */
@State(Scope.Thread)
@OperationsPerInvocation(FRAGMENTS)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up
public class ReassemblyBenchmark {
  @Param({"64", "1024", "4096"})
  int bytes;

  private final int[] shuffle = Shuffles.inBlocksOf(FRAGMENTS);
  private final TreeMap<Integer, byte[]> tree = new TreeMap<>();
  private Frames frames;
  private MemorySegment onHeap;
  private ReassemblyTable copyingTable;
  private ReassemblyTable borrowingTable;
  private FragmentAssembler assembler;
  private ByteBuf nettyMemory;
  private byte[] joined;
  private MemorySegment joinedView;
  private long sent;
  private long lent;

  @Setup
  public void setUp() {
    frames = new Frames(bytes);
    onHeap = frames.copyOnHeap();
    copyingTable =
        ReassemblyTable.builder(SerialSpace.BITS_24)
            .onMessage((_, message) -> frames.handle(message))
            .build();
    borrowingTable =
        ReassemblyTable.builder(SerialSpace.BITS_24)
            .onMessage((_, message) -> frames.handleGathered(message))
            .borrowing((_, _, _) -> lent--)
            .build();
    assembler = frames.newAeronAssembler();
    nettyMemory = Unpooled.wrappedBuffer(frames.memory.asByteBuffer());
    joined = new byte[FRAGMENTS * bytes];
    joinedView = MemorySegment.ofArray(joined);
  }

  @TearDown
  public void check() {
    frames.check(sent);
    if (lent != 0) {
      throw new AssertionError(lent + " buffers were not handed back");
    }
  }

  @Benchmark
  @Versus(peers = "aeron", when = "bytes=64", target = 2)
  @Versus(peers = "aeron", when = "bytes=1024", target = 1.8)
  @Versus(peers = "aeron", when = "bytes=4096")
  @Versus(peers = "bareCopy", when = "bytes=4096", target = 1 / 1.1)
  public void copying() {
    inOrder(copyingTable, frames.memory);
  }

  /** As {@link #copying}, with every other message on the heap. */
  @Benchmark
  @Versus(peers = "aeron", when = "bytes=64", target = 2)
  @Versus(peers = "aeron", when = "bytes=1024", target = 1.8)
  @Versus(peers = "bareCopy", when = "bytes=4096", target = 1 / 1.1)
  public void copyingMixedSegments() {
    inOrder(copyingTable, (sent & 1) == 0 ? frames.memory : onHeap);
  }

  @Benchmark
  @Versus(
      peers = {"aeron", "netty"},
      target = 2)
  @Versus(peers = "aeron", when = "bytes=4096", target = 8)
  public void borrowing() {
    lent += FRAGMENTS;
    inOrder(borrowingTable, frames.memory);
  }

  @Benchmark
  @Versus(peers = "treeMap", when = "bytes=1024", target = 3.5)
  @Versus(peers = "treeMap", when = "bytes=4096", target = 3.5)
  @Versus(peers = "copying", when = "bytes=1024", target = 0.5)
  @Versus(peers = "copying", when = "bytes=4096", target = 0.5)
  public void shuffled() {
    int first = (int) sent++ * FRAGMENTS;
    for (int i = 0; i < FRAGMENTS; i++) {
      offer(copyingTable, frames.memory, first, shuffledFragment(first + i));
    }
  }

  @Benchmark
  public void aeron() {
    sent++;
    for (int i = 0; i < FRAGMENTS; i++) {
      frames.offer(assembler, i);
    }
  }

  @Benchmark
  public void netty() {
    sent++;
    var composite = new CompositeByteBuf(UnpooledByteBufAllocator.DEFAULT, true, FRAGMENTS);
    for (int i = 0; i < FRAGMENTS; i++) {
      composite.addComponent(true, nettyMemory.retainedSlice(frames.offset(i), bytes));
    }
    int length = composite.readableBytes();
    frames.handle(composite.getLongLE(0), composite.getLongLE(length - Long.BYTES), length);
    composite.release();
  }

  @Benchmark
  public void bareCopy() {
    sent++;
    for (int i = 0; i < FRAGMENTS; i++) {
      MemorySegment.copy(frames.memory, JAVA_BYTE, frames.offset(i), joined, i * bytes, bytes);
    }
    frames.handle(joinedView, 0, joined.length);
  }

  @Benchmark
  public void treeMap() {
    int first = (int) sent++ * FRAGMENTS;
    for (int i = 0; i < FRAGMENTS; i++) {
      int fragment = shuffledFragment(first + i);
      var copy = new byte[bytes];
      MemorySegment.copy(frames.memory, JAVA_BYTE, frames.offset(fragment), copy, 0, bytes);
      tree.put(fragment, copy);
    }
    int length = 0;
    for (byte[] copy : tree.values()) {
      System.arraycopy(copy, 0, joined, length, copy.length);
      length += copy.length;
    }
    tree.clear();
    frames.handle(joinedView, 0, length);
  }

  private void inOrder(ReassemblyTable table, MemorySegment memory) {
    int first = (int) sent++ * FRAGMENTS;
    for (int i = 0; i < FRAGMENTS; i++) {
      offer(table, memory, first, i);
    }
  }

  private void offer(ReassemblyTable table, MemorySegment memory, int first, int fragment) {
    table.offer(
        1,
        first + fragment,
        Frames.position(fragment),
        memory,
        frames.offset(fragment),
        bytes,
        sent);
  }

  private int shuffledFragment(int index) {
    return shuffle[index & (Shuffles.LENGTH - 1)] & (FRAGMENTS - 1);
  }
}
