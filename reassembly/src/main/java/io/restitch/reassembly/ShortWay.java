package io.restitch.reassembly;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The way through a table for messages that come uncut and in order: as a {@link Run}, or straight
 * to the handler. A method that returns false has taken nothing, and leaves the fragment for the
 * {@link Reassembler} to judge.
 */
final class ShortWay {
  private final int sequenceMask;
  private final boolean discards;
  private final int maxMessageBytes;
  private final EpochIndex index;
  private final Holdings holdings;
  private final Clock clock;

  /** The run that began last, which saves a look-up as long as its flow keeps sending. */
  private Run recent = Run.NONE;

  ShortWay(ReassemblyTableBuilder settings, EpochIndex index, Holdings holdings, Clock clock) {
    sequenceMask = settings.space.wrap(-1);
    discards = settings.policy == ReassemblyTable.Policy.DISCARD;
    maxMessageBytes = settings.maxMessageBytes;
    this.index = index;
    this.holdings = holdings;
    this.clock = clock;
  }

  /** Returns the run that a Middle continues, marked as used, or null. Most fragments come here. */
  @Nullable Run runFor(long flow, int sequence, int length, long nowNs) {
    Run run = runOf(flow);
    if (!continues(run, sequence, length) || !clock.tryAdvance(nowNs)) {
      return null;
    }
    clock.touch(run);
    return run;
  }

  boolean first(long flow, int sequence, MemorySegment buffer, long offset, int length, long tag) {
    Epoch epoch = index.newest(flow);
    if (epoch == null || epoch.messageBytesHint == 0 || !starts(epoch, sequence)) {
      return false;
    }
    Run run = holdings.runOf(epoch);
    if (!run.suits(epoch.fragmentsHint, epoch.messageBytesHint)) {
      run.resize(epoch.fragmentsHint, epoch.messageBytesHint);
    }
    int maxCount = run.capacity();
    int maxBytes = Math.min(maxMessageBytes, run.capacity(epoch.messageBytesHint));
    if (maxCount == 0 || length > maxBytes || !holdings.hasRoomFor(maxCount, maxBytes)) {
      return false;
    }
    run.expect(buffer, length, tag);
    run.append(buffer, offset, length, tag);
    run.first = sequence;
    run.maxCount = maxCount;
    run.maxBytes = maxBytes;
    holdings.begun(run);
    if (recent != run) {
      recent = run;
    }
    return true;
  }

  boolean last(long flow, int sequence, MemorySegment buffer, long offset, int length, long tag) {
    Run run = runOf(flow);
    if (!continues(run, sequence, length)) {
      return false;
    }
    run.append(buffer, offset, length, tag);
    holdings.deliver(run);
    return true;
  }

  boolean only(long flow, int sequence, MemorySegment buffer, long offset, int length, long tag) {
    Epoch epoch = index.newest(flow);
    if (epoch == null || length > maxMessageBytes || !starts(epoch, sequence)) {
      return false;
    }
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    clock.touch(epoch);
    holdings.deliver(epoch, epoch.next++, buffer, offset, length, length, tag);
    return true;
  }

  private Run runOf(long flow) {
    Run run = recent;
    if (run.flow == flow) {
      return run;
    }
    Epoch epoch = index.newest(flow);
    return epoch == null ? Run.NONE : epoch.run;
  }

  private boolean continues(Run run, int sequence, int length) {
    return run.hasRoomFor(length) && isSame(sequence, run.first + run.count);
  }

  private boolean starts(Epoch epoch, int sequence) {
    return !epoch.run.inUse()
        && isSame(sequence, (int) epoch.next)
        && !epoch.tailGivenUp
        && epoch.retirement == null
        && (epoch.last() == null || (!discards && epoch.tail() == null));
  }

  private boolean isSame(int sequence, int other) {
    return ((sequence - other) & sequenceMask) == 0;
  }
}
