package io.restitch.rdma.interop;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.verbs.Access;
import io.restitch.rdma.verbs.Completion;
import io.restitch.rdma.verbs.CompletionQueue;
import io.restitch.rdma.verbs.CompletionStatus;
import io.restitch.rdma.verbs.Device;
import io.restitch.rdma.verbs.MemoryRegion;
import io.restitch.rdma.verbs.Peer;
import io.restitch.rdma.verbs.ProtectionDomain;
import io.restitch.rdma.verbs.QueuePair;
import io.restitch.rdma.verbs.QueuePairBuilder;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** One end of a test: a device with a queue pair, and a region that the peer may do anything to. */
public final class Side implements AutoCloseable {
  public static final int REGION_BYTES = 1 << 19;
  public static final int DEPTH = 64;

  /** Over half a minute, so that a slow guest sends nothing twice where nothing is lost. */
  public static final int ACK_TIMEOUT = 23;

  /** A copy of a completion. The immediate is null if there was none. */
  public record Done(
      long id,
      Completion.Operation operation,
      CompletionStatus status,
      int length,
      Integer immediate) {
    static Done of(Completion done) {
      Integer immediate = done.hasImmediate() ? done.immediate() : null;
      return new Done(done.id(), done.operation(), done.status(), done.length(), immediate);
    }
  }

  public final Device device;
  public final ProtectionDomain domain;
  public final CompletionQueue completions;
  public final MemoryRegion region;
  public final QueuePair queuePair;

  public Side(int side, QueuePair.Type type) {
    this(side, type, settings -> settings);
  }

  public Side(int side, QueuePair.Type type, UnaryOperator<QueuePairBuilder> settings) {
    device = Testbed.open(side);
    domain = device.protectionDomain();
    completions = device.completionQueue(2 * DEPTH);
    region = domain.allocate(REGION_BYTES, Access.values());
    queuePair =
        settings
            .apply(domain.queuePair(type, completions).depth(DEPTH, DEPTH).maxSegments(3))
            .build();
  }

  /** Connects two sides, both of which start at {@code psn}. */
  public static void connect(Side a, Side b, int psn) {
    connect(a, b, psn, ACK_TIMEOUT);
  }

  public static void connect(Side a, Side b, int psn, int ackTimeout) {
    a.queuePair.connect(Peer.at(b.queuePair.address()).psns(psn, psn).ackTimeout(ackTimeout, 7));
    b.queuePair.connect(Peer.at(a.queuePair.address()).psns(psn, psn).ackTimeout(ackTimeout, 7));
  }

  public void put(long offset, byte[] bytes) {
    MemorySegment.copy(bytes, 0, region.memory(), JAVA_BYTE, offset, bytes.length);
  }

  public byte[] get(long offset, int length) {
    return region.memory().asSlice(offset, length).toArray(JAVA_BYTE);
  }

  /** Sleeps until {@code count} completions have come, whatever their status. */
  public List<Done> completed(int count) {
    List<Done> all = new ArrayList<>();
    while (all.size() < count) {
      assertThat(completions.await(Testbed.PATIENCE)).as("a completion after %s", all).isTrue();
      completions.poll(done -> all.add(Done.of(done)), count - all.size());
    }
    return all;
  }

  /** Sleeps until {@code count} completions have come, all of which must be successes. */
  public List<Done> succeeded(int count) {
    List<Done> all = completed(count);
    assertThat(all).extracting(Done::status).containsOnly(CompletionStatus.SUCCESS);
    return all;
  }

  @Override
  public void close() {
    queuePair.close();
    region.close();
    completions.close();
    domain.close();
    device.close();
  }
}
