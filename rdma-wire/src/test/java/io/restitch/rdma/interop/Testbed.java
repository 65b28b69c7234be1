package io.restitch.rdma.interop;

import static org.assertj.core.api.Assertions.fail;

import io.restitch.rdma.verbs.Device;
import io.restitch.rdma.verbs.Port;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The two devices that tests talk between, numbered 0 and 1. In the guest they are rxe0 (192.0.2.1)
 * and rxe1 (192.0.2.2). Elsewhere both are the first active device, or those that {@code
 * INTEROP_DEVICES} names, as in {@code mlx5_0,mlx5_1}.
 */
public final class Testbed {
  /** How long any wait may take. It is generous, since only a failing test uses it up. */
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  /** The index of each guest device's global IPv6 GID. */
  public static final int GUEST_IPV6_GID = 2;

  private static final List<String> NAMES = findNames();

  private Testbed() {}

  public static String name(int side) {
    return NAMES.get(side);
  }

  public static Device open(int side) {
    return Device.open(name(side));
  }

  /** Returns the IP address of a RoCE device. */
  public static InetAddress ip(int side) {
    try (Device device = open(side)) {
      Port port = device.activePort();
      return port.preferredGid().gid().toInetAddress();
    }
  }

  /** Calls {@code done} until it returns true, and fails if that takes too long. */
  public static void await(String what, BooleanSupplier done) {
    long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
    while (!done.getAsBoolean()) {
      if (System.nanoTime() - deadlineNs > 0) {
        fail("timed out waiting for " + what);
      }
      LockSupport.parkNanos(500_000);
    }
  }

  public static byte[] randomBytes(long seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  /** Throws unless this is the guest, the only machine that a test may change. */
  public static void requireGuest() {
    if (!inGuest()) {
      throw new IllegalStateException("this changes the machine: mark the test @InGuest");
    }
  }

  private static boolean inGuest() {
    return "1".equals(System.getenv(InGuest.VARIABLE));
  }

  private static List<String> findNames() {
    if (inGuest()) {
      return List.of("rxe0", "rxe1");
    }
    String chosen = System.getenv("INTEROP_DEVICES");
    if (chosen != null) {
      List<String> names = List.of(chosen.split(",", -1));
      return List.of(names.getFirst(), names.getLast());
    }
    try (Device device = Device.open()) {
      return List.of(device.name(), device.name());
    }
  }
}
