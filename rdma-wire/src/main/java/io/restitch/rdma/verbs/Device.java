package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.VERBS;

import io.restitch.rdma.value.Gid;
import io.restitch.rdma.value.PathMtu;
import io.restitch.rdma.verbs.VerbsAbi.IbvDeviceAttr;
import io.restitch.rdma.verbs.VerbsAbi.IbvGidEntry;
import io.restitch.rdma.verbs.VerbsAbi.IbvPortAttr;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * An open RDMA device.
 *
 * <p>It and everything made from it belong to the thread that opened it, until it ends or calls
 * {@link #handOver}. Other threads get a {@link WrongThreadException}; each can open the same
 * device for itself. Close things in the reverse of the order they were made in, as
 * try-with-resources does.
 */
public final class Device implements AutoCloseable {
  private static final List<GidEntry.Type> GID_TYPES = List.of(GidEntry.Type.values());
  private static final String NO_DEVICE =
      "install ibverbs-providers and the card's driver, or add a software device with"
          + " `rdma link add rxe0 type rxe netdev INTERFACE`";

  /**
   * What a device can do.
   *
   * @param guid the node GUID
   * @param ports how many ports it has
   * @param maxDepth the most work requests in a send or receive queue
   * @param maxSegments the most entries in a scatter or gather list
   * @param maxCompletions the largest completion queue
   * @param maxReads the most READs and atomics outstanding on a queue pair, in either direction
   * @param atomics whether it does atomics
   */
  public record Attributes(
      long guid,
      int ports,
      int maxDepth,
      int maxSegments,
      int maxCompletions,
      int maxReads,
      boolean atomics) {}

  final Lifetime lifetime;
  final long context;
  private final String name;
  private final Attributes attributes;

  private Device(String name, long device) {
    this.name = name;
    context = VERBS.create("ibv_open_device", device);
    try {
      attributes = query(context);
    } catch (RuntimeException e) {
      VERBS.call("ibv_close_device", context);
      throw e;
    }
    lifetime = new Lifetime("device " + name);
  }

  /**
   * Returns the names of this machine's devices, sorted.
   *
   * @throws VerbsException if {@code libibverbs} is not installed
   */
  public static List<String> names() {
    return withDevices(devices -> List.copyOf(devices.keySet()));
  }

  /** Opens the first device that has an active port, or throws {@link VerbsException}. */
  public static Device open() {
    List<String> names = names();
    for (String name : names) {
      if (hasActivePort(name)) {
        return open(name);
      }
    }
    throw new VerbsException(
        names.isEmpty() ? "no RDMA device: " + NO_DEVICE : "no active port on any of " + names,
        LibcAbi.ENODEV);
  }

  /** Opens a device by its name, such as {@code mlx5_0}, or throws {@link VerbsException}. */
  public static Device open(String name) {
    return withDevices(
        devices -> {
          Long device = devices.get(name);
          if (device == null) {
            String advice = devices.isEmpty() ? NO_DEVICE : "there are " + devices.keySet();
            throw new VerbsException("no RDMA device " + name + ": " + advice, LibcAbi.ENODEV);
          }
          return new Device(name, device);
        });
  }

  /** Returns the device's name. */
  public String name() {
    return name;
  }

  /** Returns what the device can do. */
  public Attributes attributes() {
    return attributes;
  }

  /** Queries every port. */
  public List<Port> ports() {
    return IntStream.rangeClosed(1, attributes.ports()).mapToObj(this::port).toList();
  }

  /** Returns the first active port, or throws {@link VerbsException}. */
  public Port activePort() {
    return ports().stream()
        .filter(Port::active)
        .findFirst()
        .orElseThrow(() -> new VerbsException("no active port on " + name, LibcAbi.ENODEV));
  }

  /** Queries one port. The first is number 1. */
  public Port port(int number) {
    lifetime.check();
    Arguments.within("port", number, 1, attributes.ports());
    try (Arena arena = Arena.ofConfined()) {
      long port = Libc.struct(arena, IbvPortAttr.SIZEOF);
      VERBS.run("ibv_query_port", context, number, port);
      return new Port(
          number,
          IbvPortAttr.STATE.get(port) == VerbsAbi.IBV_PORT_ACTIVE,
          IbvPortAttr.LINK_LAYER.get(port) == VerbsAbi.IBV_LINK_LAYER_ETHERNET,
          IbvPortAttr.LID.get(port),
          IbvPortAttr.LMC.get(port),
          PathMtu.bytes(IbvPortAttr.ACTIVE_MTU.get(port)),
          gids(number, IbvPortAttr.GID_TBL_LEN.get(port), Libc.struct(arena, IbvGidEntry.SIZEOF)));
    }
  }

  /** Creates a protection domain: the regions and queue pairs that may be used together. */
  public ProtectionDomain protectionDomain() {
    lifetime.check();
    return new ProtectionDomain(this);
  }

  /** Creates a completion queue, for work queues whose depths add up to {@code capacity}. */
  public CompletionQueue completionQueue(int capacity) {
    lifetime.check();
    return new CompletionQueue(
        this, Arguments.within("capacity", capacity, 1, attributes.maxCompletions()));
  }

  /** Gives up the device and everything made from it, to the next thread that uses any of them. */
  public void handOver() {
    lifetime.handOver();
  }

  /**
   * Closes the device. Repeats do nothing.
   *
   * @throws IllegalStateException if something made from it is open
   */
  @Override
  public void close() {
    lifetime.close(() -> VERBS.run("ibv_close_device", context));
  }

  @Override
  public String toString() {
    return lifetime.toString();
  }

  static String nameOf(long device) {
    return Libc.string(VERBS.create("ibv_get_device_name", device));
  }

  private List<GidEntry> gids(int port, int tableLength, long entry) {
    List<GidEntry> gids = new ArrayList<>();
    // An address handle names its source GID in one byte.
    for (int index = 0; index < Math.min(tableLength, 256); index++) {
      int result =
          (int) VERBS.call("_ibv_query_gid_ex", context, port, index, entry, 0, IbvGidEntry.SIZEOF);
      if (result == 0) {
        long high = IbvGidEntry.GID__GLOBAL__SUBNET_PREFIX.get(entry);
        long low = IbvGidEntry.GID__GLOBAL__INTERFACE_ID.get(entry);
        GidEntry.Type type = GID_TYPES.get(IbvGidEntry.GID_TYPE.get(entry));
        gids.add(new GidEntry(index, new Gid(high, low), type));
      } else if (result != LibcAbi.ENODATA) {
        throw Libc.failure("ibv_query_gid_ex", Library.errorOf(result));
      }
    }
    return gids;
  }

  private static boolean hasActivePort(String name) {
    try (Device device = open(name)) {
      return device.ports().stream().anyMatch(Port::active);
    }
  }

  private static Attributes query(long context) {
    try (Arena arena = Arena.ofConfined()) {
      long device = Libc.struct(arena, IbvDeviceAttr.SIZEOF);
      VERBS.run("ibv_query_device", context, device);
      int reads =
          Math.min(
              IbvDeviceAttr.MAX_QP_RD_ATOM.get(device),
              IbvDeviceAttr.MAX_QP_INIT_RD_ATOM.get(device));
      return new Attributes(
          IbvDeviceAttr.NODE_GUID.get(device),
          IbvDeviceAttr.PHYS_PORT_CNT.get(device),
          IbvDeviceAttr.MAX_QP_WR.get(device),
          IbvDeviceAttr.MAX_SGE.get(device),
          IbvDeviceAttr.MAX_CQE.get(device),
          Math.min(reads, 255),
          IbvDeviceAttr.ATOMIC_CAP.get(device) != 0);
    }
  }

  /** Runs {@code action} on the devices by name, whose pointers last until it returns. */
  private static <T> T withDevices(Function<Map<String, Long>, T> action) {
    Map<String, Long> devices = new TreeMap<>();
    long list = VERBS.call("ibv_get_device_list", 0);
    if (list == 0) {
      if (Library.errno() != LibcAbi.ENOSYS) {
        throw Libc.failure("ibv_get_device_list", Library.errno());
      }
      return action.apply(devices); // The kernel has no RDMA support loaded.
    }
    try {
      for (long at = list; Field.POINTEE.get(at) != 0; at += Long.BYTES) {
        devices.put(nameOf(Field.POINTEE.get(at)), Field.POINTEE.get(at));
      }
      return action.apply(devices);
    } finally {
      VERBS.call("ibv_free_device_list", list);
    }
  }
}
