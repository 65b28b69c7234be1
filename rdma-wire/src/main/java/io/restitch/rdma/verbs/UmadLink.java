package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.UMAD;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MadHeader;
import io.restitch.rdma.mad.MadLink;
import io.restitch.rdma.mad.MadMethod;
import io.restitch.rdma.mad.MgmtClass;
import io.restitch.rdma.mad.RmppHeader;
import io.restitch.rdma.mad.RmppHeaderWriter;
import io.restitch.rdma.verbs.LibcAbi.Pollfd;
import io.restitch.rdma.verbs.UmadAbi.IbUserMad;
import io.restitch.rdma.verbs.UmadAbi.UmadRegAttr;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/**
 * A link on a port's management queue pair, through {@code libibumad}, for one management class.
 * Each datagram is one MAD: the kernel's RMPP is off, so that a {@code MadAgent} can run its own.
 *
 * <p>The kernel replaces the upper half of each request's TID, so tell responses apart by the lower
 * half, as the agent does. The link makes no garbage once C2 has compiled it. It belongs to its
 * device's thread, and must be closed before the device.
 */
public final class UmadLink implements MadLink {
  private static final int MAD_AT = IbUserMad.SIZEOF;

  /** A MAD longer than the buffer would never leave the queue, and Omni-Path's have 2048 bytes. */
  private static final int RECEIVE_BYTES = 2048;

  private final Lifetime lifetime;
  private final Port port;
  private final GidEntry gid;
  private final Address address;
  private final int responseTimeoutMs;
  private final int fd;
  private final int agent;
  private final MemorySegment outgoing;
  private final MemorySegment earlyTurnaround;
  private final MemorySegment incoming;
  private final MemorySegment scratch;
  private final MadHeader header = new MadHeader();
  private final RmppHeader rmpp = new RmppHeader();
  private final RmppHeaderWriter rmppWriter = new RmppHeaderWriter();
  private final Address from = new Address();
  private final DeadPaths dead = new DeadPaths();
  private boolean polling;
  private long unroutable;

  UmadLink(UmadLinkBuilder settings, Port port, GidEntry gid) {
    this.port = port;
    this.gid = gid;
    responseTimeoutMs = settings.responseTimeoutMs;
    boolean smp = MgmtClass.isSmp(settings.mgmtClass);
    address = port.address(gid, smp ? Mad.SMI_QP : Mad.GSI_QP, smp ? 0 : Mad.GSI_QKEY);
    fd = openPort(settings.device.name(), port.number());
    try {
      agent = register(fd, settings);
    } catch (VerbsException e) {
      UMAD.call("umad_close_port", fd);
      throw e;
    }
    lifetime = new Lifetime("a MAD link", settings.device.lifetime);
    outgoing = lifetime.allocate(MAD_AT + Mad.LENGTH, Long.BYTES);
    earlyTurnaround = lifetime.allocate(MAD_AT + Mad.LENGTH, Long.BYTES);
    incoming = lifetime.allocate(MAD_AT + RECEIVE_BYTES, Long.BYTES);
    scratch = lifetime.allocate(Pollfd.SIZEOF, Long.BYTES);
  }

  /** Starts describing a link for the MADs of one class and class version. */
  public static UmadLinkBuilder builder(Device device, int mgmtClass, int classVersion) {
    return new UmadLinkBuilder(device, mgmtClass, classVersion);
  }

  @Override
  public int mtu() {
    return Mad.LENGTH;
  }

  @Override
  public long tidMask() {
    return 0xFFFF_FFFFL;
  }

  @Override
  public int lmc() {
    return port.lmc();
  }

  @Override
  public Address address() {
    return address;
  }

  /**
   * {@inheritDoc}
   *
   * <p>A short MAD is padded with zeros. If there is no path it is lost, and counted by {@link
   * #unroutable}.
   */
  @Override
  public boolean send(Address to, MemorySegment buffer, long offset, int length) {
    lifetime.check();
    Arguments.within("length", length, MadHeader.LENGTH, Mad.LENGTH);
    outgoing.fill((byte) 0);
    MemorySegment.copy(buffer, offset, outgoing, MAD_AT, length);
    long startNs = System.nanoTime();
    if (!port.canAddress(to) || dead.contains(to, startNs)) {
      unroutable++;
      return true;
    }
    writeAddress(outgoing.address(), to);
    header.wrap(outgoing, MAD_AT, Mad.LENGTH);
    boolean segment =
        MgmtClass.usesRmpp(header.mgmtClass())
            && rmpp.wrap(outgoing, MAD_AT, Mad.LENGTH)
            && rmpp.isActive();
    boolean request = !header.isResponse() && header.method() != MadMethod.SEND;
    boolean last = segment && rmpp.type() == RmppHeader.DATA && rmpp.isLast();
    boolean turnaround = segment && rmpp.type() == RmppHeader.ACK && rmpp.segmentNumber() == 0;
    // The kernel passes on a single response only while a send awaits one.
    int timeoutMs = request && (!segment || last || turnaround) ? responseTimeoutMs : 0;
    if ((!(request && last) || sendEarlyTurnaround()) && transmit(outgoing, timeoutMs)) {
      return true;
    }
    int errno = Library.errno();
    if (errno == LibcAbi.ENOMEM || (errno == LibcAbi.EINVAL && !segment && hasSourceFor(to))) {
      return false; // EINVAL is the kernel's word for a MAD like one that it still holds.
    }
    if (errno == LibcAbi.EIO) {
      throw Libc.failure("umad_send", errno);
    }
    dead.add(to, startNs, System.nanoTime());
    unroutable++;
    return true;
  }

  @Override
  public int poll(Receiver receiver, int limit) {
    lifetime.check();
    if (polling) {
      throw new IllegalStateException("a receiver cannot poll the link that is calling it");
    }
    polling = true;
    int handled = 0;
    try {
      while (handled < limit && !lifetime.isClosed() && receive()) {
        long mad = incoming.address();
        // The kernel hands a request that went unanswered back, with a status.
        if (IbUserMad.STATUS.get(mad) == 0) {
          readAddress(mad);
          handled++;
          receiver.onDatagram(from, incoming, MAD_AT, Mad.LENGTH);
        }
      }
    } finally {
      polling = false;
    }
    return handled;
  }

  /** Sleeps until the kernel has something to read, as {@link CompletionQueue#await} does. */
  public boolean await(Duration timeout) {
    lifetime.check();
    return Libc.awaitReadable(fd, scratch.address(), Libc.deadlineNs(timeout));
  }

  /** Returns how many MADs were lost because there was no path to their address. */
  public long unroutable() {
    return unroutable;
  }

  @Override
  public void close() {
    lifetime.close(() -> UMAD.call("umad_close_port", fd));
  }

  private boolean hasSourceFor(Address to) {
    return !port.ethernet()
        || port.gid(port.sourceIndex(to, gid)).scope()
            == GidEntry.Scope.of(to.gidHigh(), to.gidLow());
  }

  /**
   * The kernel takes the ACK of a request's last segment for the response, and would then drop a
   * response that is a single MAD. So a second send must be waiting by then: a turnaround ACK,
   * which a receiver ignores while the transfer is open.
   */
  private boolean sendEarlyTurnaround() {
    int headers = MAD_AT + MgmtClass.dataOffset(header.mgmtClass());
    MemorySegment.copy(outgoing, 0, earlyTurnaround, 0, headers);
    rmppWriter.wrap(earlyTurnaround, MAD_AT).activate(RmppHeader.ACK).newWindowLast(1);
    return transmit(earlyTurnaround, responseTimeoutMs);
  }

  private boolean transmit(MemorySegment mad, int timeoutMs) {
    return (int) UMAD.call("umad_send", fd, agent, mad.address(), Mad.LENGTH, timeoutMs, 0) == 0;
  }

  private boolean receive() {
    scratch.set(JAVA_INT, 0, RECEIVE_BYTES);
    int result = (int) UMAD.call("umad_recv", fd, incoming.address(), scratch.address(), 0, 0, 0);
    if (result < 0 && result != -LibcAbi.EAGAIN) {
      throw Libc.failure("umad_recv", -result);
    }
    return result >= 0;
  }

  private void writeAddress(long mad, Address to) {
    IbUserMad.ADDR__QPN.set(mad, to.qp());
    IbUserMad.ADDR__QKEY.set(mad, to.qkey());
    IbUserMad.ADDR__LID.set(mad, to.lid());
    IbUserMad.ADDR__PATH_BITS.set(mad, to.pathBits());
    if (to.hasGid() && to.qp() != Mad.SMI_QP) {
      IbUserMad.ADDR__GRH_PRESENT.set(mad, 1);
      IbUserMad.ADDR__GID_INDEX.set(mad, port.sourceIndex(to, gid));
      IbUserMad.ADDR__HOP_LIMIT.set(mad, AddressHandle.HOP_LIMIT);
      IbUserMad.ADDR__IB_GID__GLOBAL__SUBNET_PREFIX.set(mad, to.gidHigh());
      IbUserMad.ADDR__IB_GID__GLOBAL__INTERFACE_ID.set(mad, to.gidLow());
    }
  }

  private void readAddress(long mad) {
    from.qp(IbUserMad.ADDR__QPN.get(mad) & 0xFFFFFF).qkey(address.qkey()).gid(0, 0).gidIndex(0);
    if (!port.ethernet()) {
      from.lid(IbUserMad.ADDR__LID.get(mad)).pathBits(IbUserMad.ADDR__PATH_BITS.get(mad) & 0x7F);
    }
    if (IbUserMad.ADDR__GRH_PRESENT.get(mad) != 0) {
      long high = IbUserMad.ADDR__IB_GID__GLOBAL__SUBNET_PREFIX.get(mad);
      from.gid(high, IbUserMad.ADDR__IB_GID__GLOBAL__INTERFACE_ID.get(mad));
      from.gidIndex(IbUserMad.ADDR__GID_INDEX.get(mad));
    }
  }

  private static int openPort(String device, int number) {
    try (Arena arena = Arena.ofConfined()) {
      int fd = (int) UMAD.call("umad_open_port", arena.allocateFrom(device).address(), number);
      if (fd < 0) {
        throw Libc.failure("umad_open_port", -fd)
            .withAdvice("it needs the kernel module ib_umad, and access to /dev/infiniband/umad*");
      }
      return fd;
    }
  }

  private static int register(int fd, UmadLinkBuilder settings) {
    try (Arena arena = Arena.ofConfined()) {
      long attr = Libc.struct(arena, UmadRegAttr.SIZEOF);
      UmadRegAttr.MGMT_CLASS.set(attr, settings.mgmtClass);
      UmadRegAttr.MGMT_CLASS_VERSION.set(attr, settings.classVersion);
      UmadRegAttr.OUI.set(attr, settings.oui);
      UmadRegAttr.FLAGS.set(attr, UmadAbi.UMAD_USER_RMPP);
      MemorySegment.copy(
          settings.methods, 0, Field.MEMORY, JAVA_LONG, UmadRegAttr.METHOD_MASK.at(attr), 2);
      MemorySegment agent = arena.allocate(JAVA_INT);
      UMAD.run("umad_register2", fd, attr, agent.address());
      return agent.get(JAVA_INT, 0);
    }
  }
}
