package io.restitch.rdma.verbs;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * A link on a UD queue pair of its own. A send copies the datagram once, into registered memory; a
 * receive copies nothing. Neither makes garbage, except for the first send to a port.
 *
 * <p>It belongs to its device's thread, and must be closed before the device.
 */
public final class UdLink implements Link {
  private static final int DEPTH = 256;
  private static final int MAX_PATHS = 1024;

  /** A datagram longer than its receive would stop the queue pair, so each has the largest MTU. */
  private static final int RECEIVE_BYTES = GrhRoom.BYTES + 4096;

  private static final int RECEIVE_STRIDE = BitUtil.align(RECEIVE_BYTES, BitUtil.CACHE_LINE_LENGTH);

  private final Deque<Runnable> closers;
  private final CompletionQueue sent;
  private final CompletionQueue received;
  private final MemoryRegion outgoing;
  private final MemoryRegion incoming;
  private final QueuePair queuePair;
  private final Paths paths;
  private final Address address;
  private final Address from = new Address();
  private final Completion.Handler deliver = this::deliver;
  private final int mtu;
  private @Nullable Receiver receiver;
  private int nextSlot;
  private long unroutable;

  private UdLink(Device device, Consumer<QueuePairBuilder> settings, Deque<Runnable> closers) {
    this.closers = closers;
    ProtectionDomain domain = device.protectionDomain();
    closers.push(domain::close);
    sent = device.completionQueue(DEPTH);
    closers.push(sent::close);
    received = device.completionQueue(DEPTH);
    closers.push(received::close);
    QueuePairBuilder builder = domain.queuePair(QueuePair.Type.UD, sent);
    settings.accept(builder);
    queuePair = builder.receiveCompletions(received).depth(DEPTH, DEPTH).build();
    closers.push(queuePair::close);
    mtu = queuePair.port().mtu();
    address = queuePair.address();
    paths = new Paths(queuePair, MAX_PATHS);
    closers.push(paths::close);
    outgoing = domain.allocate((long) DEPTH * mtu);
    closers.push(outgoing::close);
    incoming = domain.allocate((long) DEPTH * RECEIVE_STRIDE);
    closers.push(incoming::close);
    closers.push(queuePair::close); // First of all, since its work holds the regions and paths.
    for (int slot = 0; slot < DEPTH; slot++) {
      stageReceive(slot);
    }
    queuePair.receives().post();
  }

  /** Opens a link on the first active port, with its preferred GID and the default Q_Key. */
  public static UdLink open(Device device) {
    return open(device, settings -> {});
  }

  /**
   * Opens a link whose port, GID, Q_Key or inline size is chosen, as in {@code open(device,
   * settings -> settings.gidIndex(2).qkey(7))}. The link sets the depths and completion queues.
   */
  public static UdLink open(Device device, Consumer<QueuePairBuilder> settings) {
    Deque<Runnable> closers = new ArrayDeque<>();
    try {
      return new UdLink(device, settings, closers);
    } catch (RuntimeException | OutOfMemoryError e) {
      closers.forEach(Runnable::run);
      throw e;
    }
  }

  @Override
  public int mtu() {
    return mtu;
  }

  @Override
  public Address address() {
    return address;
  }

  /**
   * {@inheritDoc}
   *
   * <p>On RoCE the first send to a port waits while the kernel finds the neighbour. If there is no
   * path the datagram is lost, and counted by {@link #unroutable}.
   */
  @Override
  public boolean send(Address to, MemorySegment buffer, long offset, int length) {
    Arguments.within("length", length, 0, mtu);
    SendQueue sends = queuePair.sends();
    if (sends.available() == 0) {
      sent.poll(Completion::orThrow, DEPTH);
      if (sends.available() == 0) {
        return false;
      }
    }
    long at = (long) nextSlot * mtu;
    MemorySegment.copy(buffer, offset, outgoing.memory(), at, length);
    AddressHandle path = paths.to(to);
    if (path == null) {
      unroutable++;
      return true;
    }
    sends.sendTo(nextSlot, outgoing, at, length, path, to.qp(), to.qkey()).unsignaled().post();
    nextSlot = (nextSlot + 1) % DEPTH;
    return true;
  }

  @Override
  public int poll(Receiver receiver, int limit) {
    queuePair.lifetime.check();
    if (this.receiver != null) {
      throw new IllegalStateException("a receiver cannot poll the link that is calling it");
    }
    this.receiver = Objects.requireNonNull(receiver);
    try {
      return received.poll(deliver, limit);
    } finally {
      this.receiver = null;
      if (!queuePair.lifetime.isClosed()) {
        queuePair.receives().post();
      }
    }
  }

  /** Sleeps until a datagram is waiting, as {@link CompletionQueue#await} does. */
  public boolean await(Duration timeout) {
    return received.await(timeout);
  }

  /** Returns how many datagrams were lost because there was no path to their address. */
  public long unroutable() {
    return unroutable;
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }

  private void deliver(Completion completion) {
    int slot = (int) completion.orThrow().id();
    long at = (long) slot * RECEIVE_STRIDE;
    Port port = queuePair.port();
    // The sender's Q_Key is not reported. A protocol's two ends use the same one.
    from.qp(completion.sourceQp() & 0xFFFFFF).qkey(address.qkey()).gid(0, 0).gidIndex(0);
    if (!port.ethernet()) {
      from.lid(completion.sourceLid()).pathBits(completion.pathBits() & 0x7F);
    }
    if (completion.hasGrh()) {
      GrhRoom.read(incoming.memory(), at, port, queuePair.gid, from);
    }
    try {
      Objects.requireNonNull(receiver)
          .onDatagram(
              from, incoming.memory(), at + GrhRoom.BYTES, completion.length() - GrhRoom.BYTES);
    } finally {
      if (!queuePair.lifetime.isClosed()) {
        stageReceive(slot);
      }
    }
  }

  private void stageReceive(int slot) {
    queuePair.receives().receive(slot, incoming, (long) slot * RECEIVE_STRIDE, RECEIVE_BYTES);
  }
}
