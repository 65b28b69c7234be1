package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.CM;
import static io.restitch.rdma.verbs.Library.LIBC;

import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.verbs.CmAbi.RdmaCmEvent;
import io.restitch.rdma.verbs.CmAbi.RdmaCmId;
import io.restitch.rdma.verbs.CmAbi.RdmaConnParam;
import io.restitch.rdma.verbs.CmAbi.RdmaEventChannel;
import io.restitch.rdma.verbs.LibcAbi.Pollfd;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A {@code struct rdma_cm_id}, with an event channel of its own. */
final class CmId implements AutoCloseable {
  /** A copy of an event, which has been acknowledged. The reads are as the local side sees them. */
  record Event(int type, int status, long id, Bytes privateData, int readsIn, int readsOut) {
    String name() {
      return Libc.string(CM.call("rdma_event_str", type));
    }
  }

  final Lifetime lifetime;
  final long pointer;
  private final long channel;
  private final long scratch;

  /** Creates an id, or takes over one that a listener's event brought. */
  CmId(String name, long requested) {
    channel = CM.call("rdma_create_event_channel");
    int errno = Library.errno();
    lifetime = new Lifetime(name);
    scratch = lifetime.allocate(Pollfd.SIZEOF);
    try {
      if (channel == 0) {
        throw Libc.failure("rdma_create_event_channel", errno)
            .withAdvice("it needs an RDMA device and the kernel module rdma_ucm");
      }
      // The library skips some events, and would then wait past our deadline for the next.
      LIBC.run("fcntl", RdmaEventChannel.FD.get(channel), LibcAbi.F_SETFL, LibcAbi.O_NONBLOCK);
      if (requested == 0) {
        CM.run("rdma_create_id", channel, scratch, 0, CmAbi.RDMA_PS_TCP);
      } else {
        CM.run("rdma_migrate_id", requested, channel);
      }
    } catch (VerbsException e) {
      lifetime.close(() -> destroy(requested));
      throw e;
    }
    pointer = requested == 0 ? Field.POINTEE.get(scratch) : requested;
  }

  /** Returns the next event, or null at the deadline or on an interrupt. */
  @Nullable Event next(long deadlineNs) {
    lifetime.check();
    while ((int) CM.call("rdma_get_cm_event", channel, scratch) != 0) {
      if (Library.errno() != LibcAbi.EAGAIN) {
        throw Libc.failure("rdma_get_cm_event", Library.errno());
      }
      if (!Libc.awaitReadable(RdmaEventChannel.FD.get(channel), scratch, deadlineNs)) {
        return null;
      }
    }
    long event = Field.POINTEE.get(scratch);
    try {
      long terms = RdmaCmEvent.PARAM__CONN.at(event);
      long data = RdmaConnParam.PRIVATE_DATA.get(terms);
      int length = data == 0 ? 0 : RdmaConnParam.PRIVATE_DATA_LEN.get(terms);
      return new Event(
          RdmaCmEvent.EVENT.get(event),
          RdmaCmEvent.STATUS.get(event),
          RdmaCmEvent.ID.get(event),
          Bytes.copyOf(Field.MEMORY, data, length),
          RdmaConnParam.RESPONDER_RESOURCES.get(terms),
          RdmaConnParam.INITIATOR_DEPTH.get(terms));
    } finally {
      CM.call("rdma_ack_cm_event", event);
    }
  }

  InetSocketAddress localAddress() {
    lifetime.check();
    return SocketAddresses.read(RdmaCmId.ROUTE__ADDR__SRC_STORAGE.at(pointer));
  }

  InetSocketAddress remoteAddress() {
    lifetime.check();
    return SocketAddresses.read(RdmaCmId.ROUTE__ADDR__DST_STORAGE.at(pointer));
  }

  @Override
  public void close() {
    lifetime.close(() -> destroy(pointer));
  }

  private void destroy(long id) {
    if (id != 0) {
      CM.call("rdma_destroy_id", id);
    }
    if (channel != 0) {
      CM.call("rdma_destroy_event_channel", channel);
    }
  }
}
