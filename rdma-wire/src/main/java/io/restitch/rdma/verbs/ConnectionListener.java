package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.CM;

import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/** Listens for RC connections through {@code librdmacm}. It belongs to one thread. */
public final class ConnectionListener implements AutoCloseable {
  /** The kernel drops requests beyond this many waiting ones, and their senders try again. */
  private static final int BACKLOG = 128;

  private final CmId id;

  private ConnectionListener(CmId id) {
    this.id = id;
  }

  /** Listens on an address of an RDMA device, or on the wildcard. Port 0 picks a free port. */
  public static ConnectionListener bind(InetSocketAddress local) {
    CmId id = new CmId("the listener on " + local, 0);
    try (Arena arena = Arena.ofConfined()) {
      CM.run("rdma_bind_addr", id.pointer, SocketAddresses.write(arena, local));
      CM.run("rdma_listen", id.pointer, BACKLOG);
    } catch (RuntimeException e) {
      id.close();
      throw e;
    }
    return new ConnectionListener(id);
  }

  /** Returns the address and port listened on. */
  public InetSocketAddress localAddress() {
    return id.localAddress();
  }

  /**
   * Waits for a request, which the caller then accepts or rejects, and closes. Returns nothing
   * after {@code timeout}, or if the thread is interrupted.
   */
  public Optional<Connection> awaitRequest(Duration timeout) {
    long deadlineNs = Libc.deadlineNs(timeout);
    for (CmId.Event event; (event = id.next(deadlineNs)) != null; ) {
      if (event.type() == CmAbi.RDMA_CM_EVENT_CONNECT_REQUEST) {
        return Optional.of(Connection.requested(event));
      }
      if (event.type() == CmAbi.RDMA_CM_EVENT_DEVICE_REMOVAL) {
        throw new VerbsException("the device of " + id.lifetime + " is gone", LibcAbi.ENODEV);
      }
    }
    return Optional.empty();
  }

  /** Gives the listener up, to the next thread that uses it. */
  public void handOver() {
    id.lifetime.handOver();
  }

  /** Stops listening. Connections that it gave out stay open. Repeats do nothing. */
  @Override
  public void close() {
    id.close();
  }
}
