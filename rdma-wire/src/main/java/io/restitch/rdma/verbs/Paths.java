package io.restitch.rdma.verbs;

import io.restitch.rdma.link.Address;
import java.util.LinkedHashMap;

/** The address handles of the ports that a link has sent to most recently. */
final class Paths implements AutoCloseable {
  /** The part of an address that a handle depends on. Only the probe is ever changed. */
  private static final class Key {
    private long gidHigh;
    private long gidLow;
    private int rest;

    Key set(Address to) {
      gidHigh = to.gidHigh();
      gidLow = to.gidLow();
      rest = to.lid() << 16 | to.gidIndex() << 8 | to.pathBits();
      return this;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Key key
          && gidHigh == key.gidHigh
          && gidLow == key.gidLow
          && rest == key.rest;
    }

    @Override
    public int hashCode() {
      return Long.hashCode((gidHigh * 31 + gidLow) * 31 + rest);
    }
  }

  private final QueuePair queuePair;
  private final int capacity;
  private final Key probe = new Key();
  private final LinkedHashMap<Key, AddressHandle> handles = new LinkedHashMap<>(16, 0.75f, true);

  /** With {@code capacity} above the send depth, the stalest handle is in no unfinished send. */
  Paths(QueuePair queuePair, int capacity) {
    this.queuePair = queuePair;
    this.capacity = capacity;
  }

  /** Returns the handle for {@code to}, or throws {@link VerbsException} if there is no path. */
  AddressHandle to(Address to) {
    AddressHandle handle = handles.get(probe.set(to));
    if (handle == null) {
      if (handles.size() == capacity) {
        handles.pollFirstEntry().getValue().close();
      }
      Port port = queuePair.port();
      handle = new AddressHandle(queuePair.domain, port, port.sourceIndex(to, queuePair.gid), to);
      handles.put(new Key().set(to), handle);
    }
    return handle;
  }

  @Override
  public void close() {
    handles.values().forEach(AddressHandle::close);
    handles.clear();
  }
}
