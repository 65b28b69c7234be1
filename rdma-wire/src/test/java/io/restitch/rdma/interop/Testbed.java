package io.restitch.rdma.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.restitch.rdma.verbs.Device;
import io.restitch.rdma.verbs.Port;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The two devices that tests talk between, numbered 0 and 1. In the guest they are rxe0 (192.0.2.1)
 * and rxe1 (192.0.2.2). Elsewhere both are the first active device, or those that {@code
 * INTEROP_DEVICES} names, as in {@code mlx5_0,mlx5_1}.
 */
public final class Testbed {
  /** How long any wait may take. It is generous, since only a failing test uses it up. */
  public static final Duration PATIENCE = Duration.ofMinutes(2);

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

  /** Returns a device's IP address: on RoCE its GID, or else from {@code INTEROP_ADDRESSES}. */
  public static InetAddress ip(int side) {
    List<String> given = pair("INTEROP_ADDRESSES");
    if (!given.isEmpty()) {
      return InetAddress.ofLiteral(given.get(side));
    }
    try (Device device = open(side)) {
      Port port = device.activePort();
      assertThat(port.ethernet()).as("on InfiniBand, set INTEROP_ADDRESSES to IPoIB's").isTrue();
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

  /** Runs {@code work} on a thread of its own, so that one which blocks holds up no later test. */
  public static <T> CompletableFuture<T> async(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, Thread.ofPlatform().daemon()::start);
  }

  public static byte[] randomBytes(long seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  /** Returns a copy with every bit flipped, which is how the peers answer. */
  public static byte[] inverted(byte[] bytes) {
    byte[] copy = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      copy[i] = (byte) ~bytes[i];
    }
    return copy;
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

  /** Returns the two sides' values from a variable that holds one for both, or two. */
  private static List<String> pair(String variable) {
    String text = System.getenv(variable);
    if (text == null) {
      return List.of();
    }
    List<String> values = List.of(text.split(",", -1));
    return List.of(values.getFirst(), values.getLast());
  }

  private static List<String> findNames() {
    if (inGuest()) {
      return List.of("rxe0", "rxe1");
    }
    List<String> given = pair("INTEROP_DEVICES");
    if (!given.isEmpty()) {
      return given;
    }
    try (Device device = Device.open()) {
      return List.of(device.name(), device.name());
    }
  }
}
