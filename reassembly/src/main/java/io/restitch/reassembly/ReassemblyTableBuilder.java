package io.restitch.reassembly;

import io.restitch.reassembly.ReassemblyTable.DropHandler;
import io.restitch.reassembly.ReassemblyTable.MessageHandler;
import io.restitch.reassembly.ReassemblyTable.Policy;
import io.restitch.reassembly.ReassemblyTable.ReleaseHandler;
import io.restitch.reassembly.ReassemblyTable.RestartHandler;
import io.restitch.sequencing.Arguments;
import io.restitch.sequencing.SerialSpace;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link ReassemblyTable}.
 *
 * <p>Every limit is on by default. Those on memory follow the JVM's maximum heap, so that one table
 * at all its limits leaves room for the rest of the program; with many tables, set them lower.
 */
public final class ReassemblyTableBuilder {
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final int MAX_ENTRIES = 1 << 26;

  final SerialSpace space;
  MessageHandler messageHandler = (_, _) -> {};
  DropHandler dropHandler = (_, _, _) -> {};
  RestartHandler restartHandler = (_, _) -> {};
  @Nullable ReleaseHandler releaseHandler;
  Policy policy = Policy.WAIT;
  int repeatWindow;
  int maxFlows = (int) Math.min(1 << 20, HEAP / 2048);
  int maxFragments = (int) Math.min(1 << 22, HEAP / 2048);
  long maxBytes = Math.min(1 << 30, HEAP / 8);
  int maxMessageBytes = Block.MAX_BYTES;
  long maxAgeNs = TimeUnit.SECONDS.toNanos(60);

  ReassemblyTableBuilder(SerialSpace space) {
    this.space = space;
    repeatWindow = Math.min(1 << 16, space.maxDistance() / 2 + 1);
  }

  /** Sets who receives whole messages. */
  public ReassemblyTableBuilder onMessage(MessageHandler handler) {
    messageHandler = handler;
    return this;
  }

  /** Sets who hears of messages and gaps that are given up. */
  public ReassemblyTableBuilder onDrop(DropHandler handler) {
    dropHandler = handler;
    return this;
  }

  /** Sets who hears that a flow went on at a number outside its repeat window. */
  public ReassemblyTableBuilder onRestart(RestartHandler handler) {
    restartHandler = handler;
    return this;
  }

  /**
   * Keeps references to offered buffers instead of copying them. Each comes back through {@code
   * handler} exactly once, and must stay valid and unchanged until then.
   */
  public ReassemblyTableBuilder borrowing(ReleaseHandler handler) {
    releaseHandler = handler;
    return this;
  }

  /** Sets what a new message does to an unfinished one. The default is {@link Policy#WAIT}. */
  public ReassemblyTableBuilder policy(Policy policy) {
    this.policy = policy;
    return this;
  }

  /**
   * Sets how far behind or ahead of a flow's next number a fragment may be without starting a new
   * epoch: at most half the space, and 2^30. The default is 2^16, or a quarter of a smaller space.
   */
  public ReassemblyTableBuilder repeatWindow(int numbers) {
    int max = (int) Math.min(1 << 30, space.maxDistance() + 1L);
    repeatWindow = Arguments.within("repeatWindow", numbers, 1, max);
    return this;
  }

  /**
   * Limits the flows remembered, counting each old epoch as one. The default is one for each 2 KiB
   * of the maximum heap, up to 2^20.
   */
  public ReassemblyTableBuilder maxFlows(int flows) {
    maxFlows = Arguments.within("maxFlows", flows, 1, MAX_ENTRIES);
    return this;
  }

  /**
   * Limits the fragments held, and separately the unfinished messages and gaps. The default is one
   * for each 2 KiB of the maximum heap, up to 2^22.
   */
  public ReassemblyTableBuilder maxFragments(int fragments) {
    maxFragments = Arguments.within("maxFragments", fragments, 1, MAX_ENTRIES);
    return this;
  }

  /** Limits the payload bytes held. The default is an eighth of the maximum heap, up to 1 GiB. */
  public ReassemblyTableBuilder maxBytes(long bytes) {
    maxBytes = Arguments.within("maxBytes", bytes, 1, 1L << 50);
    return this;
  }

  /** Limits the wire length of one message. The default is the most allowed, 1 GiB. */
  public ReassemblyTableBuilder maxMessageBytes(int bytes) {
    maxMessageBytes = Arguments.within("maxMessageBytes", bytes, 1, Block.MAX_BYTES);
    return this;
  }

  /**
   * Sets how long a message waits after its last new fragment, a gap after it opened or was last
   * filled from the front, and an old epoch after its last fragment. The default is 60 s; {@code
   * Long.MAX_VALUE} is for ever.
   */
  public ReassemblyTableBuilder maxAgeNs(long ageNs) {
    maxAgeNs = Arguments.within("maxAgeNs", ageNs, 1, Long.MAX_VALUE);
    return this;
  }

  /** Creates an empty table. */
  public ReassemblyTable build() {
    return new ReassemblyTable(this);
  }
}
