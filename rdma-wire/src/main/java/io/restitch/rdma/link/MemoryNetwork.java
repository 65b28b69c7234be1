package io.restitch.rdma.link;

import io.restitch.sequencing.Arguments;
import io.restitch.sequencing.FaultSchedule;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Any number of links in one thread's memory, joined under a {@link FaultSchedule}.
 *
 * <p>A datagram goes to the link with its QP and its GID, or its LID if it has no GID. Q_Keys are
 * passed on but not checked. A link holds a limited number of datagrams, the delayed ones included,
 * and past that its senders get back pressure. A delayed datagram comes out at the latest when its
 * link is polled with nothing else waiting, so a poll returns 0 only if nothing is on its way.
 *
 * <p>A datagram costs one copy and, once warm, no allocation. The same calls and the same seed give
 * the same run.
 *
 * {@snippet :
 * var network = MemoryNetwork.builder().faults(FaultSchedule.builder(7).loss(0.1).build()).build();
 * Link a = network.attach();
 * Link b = network.attach();
 * a.send(b.address(), buffer, 0, length);
 * b.poll((from, bytes, offset, size) -> b.send(from, bytes, offset, size), 16);
 * }
 */
public final class MemoryNetwork {
  private final int mtu;
  private final int queueDepth;
  private final FaultSchedule faults;

  // Each key heads a chain of the ports that share it.
  private final Long2ObjectHashMap<List<Port>> routes = new Long2ObjectHashMap<>();
  private final List<Datagram> datagrams = new ArrayList<>();
  private final ArrayDeque<Datagram> spares = new ArrayDeque<>();
  private int lastLid;
  private long sent;
  private long lost;
  private long undeliverable;
  private long backPressured;

  private MemoryNetwork(Builder builder) {
    mtu = builder.mtu;
    queueDepth = builder.queueDepth;
    faults = builder.faults != null ? builder.faults : FaultSchedule.builder(0).build();
  }

  /** Starts with the default settings, and no faults. */
  public static Builder builder() {
    return new Builder();
  }

  /** Adds a link with QP 1 on the next free LID. */
  public Link attach() {
    var address = new Address().qp(1);
    for (int tries = 0; tries < 0xFFFF; tries++) {
      lastLid = lastLid % 0xFFFF + 1;
      if (find(address.lid(lastLid)) == null) {
        return attach(address);
      }
    }
    throw new IllegalStateException("every LID is in use");
  }

  /** Adds a link at a copy of {@code address}, and throws if that is in use. */
  public Link attach(Address address) {
    return attach(address, 0);
  }

  /** Adds a link that has the 2^{@code lmc} LIDs from its own on, which must be aligned to that. */
  public Link attach(Address address, int lmc) {
    var port = new Port(address, (1 << Arguments.within("lmc", lmc, 0, 7)) - 1);
    List<Address> names = port.names();
    if (names.isEmpty() || (address.lid() & port.pathMask) != 0) {
      throw new IllegalArgumentException("needs a GID, or a LID aligned to its LMC: " + address);
    }
    if (names.stream().anyMatch(name -> find(name) != null)) {
      throw new IllegalArgumentException("address in use: " + address);
    }
    names.forEach(
        name -> routes.computeIfAbsent(key(name), (long _) -> new ArrayList<>()).add(port));
    return port;
  }

  /** Returns how many datagrams the links accepted, whatever became of them. */
  public long sent() {
    return sent;
  }

  /** Returns how many datagrams the fault schedule lost. */
  public long lost() {
    return lost;
  }

  /** Returns how many datagrams found no link, or were not polled before their link was closed. */
  public long undeliverable() {
    return undeliverable;
  }

  /** Returns how many sends were refused because the receiving link was full. */
  public long backPressured() {
    return backPressured;
  }

  @Override
  public String toString() {
    return "sent=%d lost=%d undeliverable=%d backPressured=%d"
        .formatted(sent, lost, undeliverable, backPressured);
  }

  private static long key(Address address) {
    long port = address.hasGid() ? address.gidHigh() * 31 + address.gidLow() : address.lid();
    return Long.rotateLeft(port, 24) ^ address.qp();
  }

  private @Nullable Port find(Address to) {
    List<Port> chain = routes.get(key(to));
    for (int i = 0; chain != null && i < chain.size(); i++) {
      if (chain.get(i).isNamedBy(to)) {
        return chain.get(i);
      }
    }
    return null;
  }

  private Datagram take(Port target) {
    Datagram datagram = spares.pollLast();
    if (datagram == null) {
      datagram = new Datagram(datagrams.size(), mtu, target);
      datagrams.add(datagram);
    }
    datagram.target = target;
    target.held++;
    return datagram;
  }

  private void release(Datagram datagram) {
    if (--datagram.copies <= 0) {
      datagram.target.held--;
      spares.addLast(datagram);
    }
  }

  private void queueWhatIsDue() {
    while (faults.hasNext()) {
      Datagram datagram = datagrams.get((int) faults.next());
      datagram.target.queue.addLast(datagram);
    }
  }

  private static final class Datagram {
    final int handle;
    final Address from = new Address();
    final MemorySegment bytes;
    Port target;
    int length;
    int copies;

    Datagram(int handle, int mtu, Port target) {
      this.handle = handle;
      this.bytes = MemorySegment.ofArray(new byte[mtu]);
      this.target = target;
    }
  }

  private final class Port implements Link {
    final Address address;
    final Address source = new Address();
    final int pathMask;
    final ArrayDeque<Datagram> queue = new ArrayDeque<>();
    int held;
    boolean closed;

    Port(Address address, int pathMask) {
      this.address = new Address().set(address).gidIndex(0).pathBits(0);
      this.pathMask = pathMask;
    }

    List<Address> names() {
      var names = new ArrayList<Address>();
      if (address.hasGid()) {
        names.add(address);
      }
      for (int bits = 0; address.lid() != 0 && bits <= pathMask; bits++) {
        names.add(new Address().lid(address.lid() | bits).qp(address.qp()));
      }
      return names;
    }

    boolean isNamedBy(Address to) {
      return to.qp() == address.qp()
          && (to.hasGid()
              ? to.gidHigh() == address.gidHigh() && to.gidLow() == address.gidLow()
              : (to.lid() & ~pathMask) == address.lid());
    }

    @Override
    public int mtu() {
      return mtu;
    }

    @Override
    public Address address() {
      return address;
    }

    @Override
    public boolean send(Address to, MemorySegment buffer, long offset, int length) {
      checkOpen();
      Objects.checkFromIndexSize(
          offset, Arguments.within("length", length, 0, mtu), buffer.byteSize());
      Port target = find(to);
      if (target == null) {
        undeliverable++;
      } else if (target.held == queueDepth) {
        backPressured++;
        return false;
      } else {
        Datagram datagram = take(target);
        MemorySegment.copy(buffer, offset, datagram.bytes, 0, length);
        datagram.length = length;
        datagram.from.set(address).lid(address.lid() | (to.pathBits() & pathMask));
        datagram.from.pathBits(to.lid() & target.pathMask);
        if (!to.hasGid() && address.lid() != 0) {
          datagram.from.gid(0, 0); // it travels without a GRH
        }
        datagram.copies = faults.offer(datagram.handle);
        if (datagram.copies == 0) {
          lost++;
          release(datagram);
        }
        queueWhatIsDue();
      }
      sent++;
      return true;
    }

    @Override
    public int poll(Receiver receiver, int limit) {
      checkOpen();
      if (queue.isEmpty()) {
        hastenDelayed();
      }
      int count = 0;
      for (Datagram datagram; count < limit && (datagram = queue.pollFirst()) != null; count++) {
        try {
          receiver.onDatagram(source.set(datagram.from), datagram.bytes, 0, datagram.length);
        } finally {
          release(datagram);
        }
      }
      return count;
    }

    @Override
    public void close() {
      if (closed) {
        return;
      }
      closed = true;
      for (Address name : names()) {
        routes.computeIfPresent(
            key(name),
            (long _, List<Port> chain) -> chain.remove(this) && chain.isEmpty() ? null : chain);
      }
      hastenDelayed();
      undeliverable += queue.size();
      queue.forEach(MemoryNetwork.this::release);
      queue.clear();
    }

    private void hastenDelayed() {
      if (held > 0) {
        faults.flush();
        queueWhatIsDue();
      }
    }

    private void checkOpen() {
      if (closed) {
        throw new IllegalStateException("the link is closed");
      }
    }
  }

  /** The settings of a network. */
  public static final class Builder {
    private int mtu = 4096;
    private int queueDepth = 1024;
    private @Nullable FaultSchedule faults;

    private Builder() {}

    /** Sets the most bytes that a datagram may have: up to 65,536, and 4096 by default. */
    public Builder mtu(int mtu) {
      this.mtu = Arguments.within("mtu", mtu, 1, 1 << 16);
      return this;
    }

    /** Limits the datagrams on their way to one link. The default is 1024. */
    public Builder queueDepth(int datagrams) {
      queueDepth = Arguments.within("queueDepth", datagrams, 1, 1 << 24);
      return this;
    }

    /** Puts all traffic through {@code faults}, an unused schedule that the network then owns. */
    public Builder faults(FaultSchedule faults) {
      this.faults = faults;
      return this;
    }

    /** Creates a network with no links. */
    public MemoryNetwork build() {
      return new MemoryNetwork(this);
    }
  }
}
