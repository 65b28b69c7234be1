package io.restitch.rdma.verbs;

import io.restitch.rdma.link.Address;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** The address handles of the ports that a link has sent to most recently. */
final class Paths implements AutoCloseable {
  private final QueuePair queuePair;
  private final int capacity;
  private final PathKey probe = new PathKey();
  private final LinkedHashMap<PathKey, AddressHandle> handles =
      new LinkedHashMap<>(16, 0.75f, true);
  private final DeadPaths dead = new DeadPaths();

  /** With {@code capacity} above the send depth, the stalest handle is in no unfinished send. */
  Paths(QueuePair queuePair, int capacity) {
    this.queuePair = queuePair;
    this.capacity = capacity;
  }

  /** Returns the handle for {@code to}, or null: an address can come from a peer's packet. */
  @Nullable AddressHandle to(Address to) {
    AddressHandle handle = handles.get(probe.set(to));
    return handle != null ? handle : create(to);
  }

  @Override
  public void close() {
    handles.values().forEach(AddressHandle::close);
    handles.clear();
  }

  private @Nullable AddressHandle create(Address to) {
    Port port = queuePair.port();
    long startNs = System.nanoTime();
    if (!port.canAddress(to) || dead.contains(to, startNs)) {
      return null;
    }
    if (handles.size() == capacity) {
      handles.pollFirstEntry().getValue().close();
    }
    try {
      var handle =
          new AddressHandle(queuePair.domain, port, port.sourceIndex(to, queuePair.gid), to);
      handles.put(new PathKey().set(to), handle);
      return handle;
    } catch (VerbsException noPath) {
      dead.add(to, startNs, System.nanoTime());
      return null;
    }
  }
}
