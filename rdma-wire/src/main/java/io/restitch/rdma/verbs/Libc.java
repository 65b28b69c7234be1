package io.restitch.rdma.verbs;

import static io.restitch.rdma.verbs.Library.LIBC;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.restitch.rdma.verbs.LibcAbi.Pollfd;
import io.restitch.rdma.verbs.LibcAbi.Rlimit;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Set;

/** Error messages, C strings and waiting for a file descriptor. */
final class Libc {
  private static final Set<String> LOCK_MEMORY =
      Set.of("ibv_reg_mr", "ibv_create_cq", "ibv_create_qp");

  /** A native wait cannot see an interrupt, so it is cut into pieces of this length. */
  private static final long WAIT_SLICE_MS = 100;

  private Libc() {}

  static VerbsException failure(String function, int errno) {
    String text = string(LIBC.call("strerror", errno));
    String message = "%s failed: %s (errno %d)".formatted(function, text, errno);
    if (LOCK_MEMORY.contains(function) && (errno == LibcAbi.ENOMEM || errno == LibcAbi.EPERM)) {
      long limit = memlockBytes();
      if (limit >= 0) {
        message += "; the memlock limit is " + limit + " bytes, raise it with ulimit -l";
      }
    }
    return new VerbsException(message, errno);
  }

  static String string(long pointer) {
    return Field.MEMORY.getString(pointer);
  }

  /** Returns zeroed memory for a struct, and its address. */
  static long struct(Arena arena, long size) {
    return arena.allocate(size, Long.BYTES).address();
  }

  /** Returns the {@link System#nanoTime} at which a wait ends. */
  static long deadlineNs(Duration timeout) {
    return System.nanoTime() + Math.clamp(NANOSECONDS.convert(timeout), 0, Long.MAX_VALUE / 2);
  }

  /**
   * Waits until {@code fd} can be read. Returns false at the deadline, or if the thread is
   * interrupted, which it stays.
   *
   * @param pollfd room for a {@code struct pollfd}
   */
  static boolean awaitReadable(int fd, long pollfd, long deadlineNs) {
    Pollfd.FD.set(pollfd, fd);
    Pollfd.EVENTS.set(pollfd, LibcAbi.POLLIN);
    do {
      long leftMs = Math.ceilDiv(deadlineNs - System.nanoTime(), 1_000_000);
      // On one valid descriptor it fails only for a signal, and then the loop goes on.
      if (LIBC.callWithoutErrno("poll", pollfd, 1, Math.clamp(leftMs, 0, WAIT_SLICE_MS)) > 0) {
        return true;
      }
    } while (deadlineNs - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted());
    return false;
  }

  /** Returns the limit on locked memory, which is negative if there is none. */
  private static long memlockBytes() {
    try (Arena arena = Arena.ofConfined()) {
      long limit = struct(arena, Rlimit.SIZEOF);
      LIBC.run("getrlimit", LibcAbi.RLIMIT_MEMLOCK, limit);
      return Rlimit.RLIM_CUR.get(limit);
    }
  }
}
