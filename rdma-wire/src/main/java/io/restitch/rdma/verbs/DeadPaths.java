package io.restitch.rdma.verbs;

import io.restitch.rdma.link.Address;
import java.util.LinkedHashMap;

/**
 * The ports that a link has lately found no path to. On RoCE the kernel looks for a silent
 * neighbour for a second, and a protocol's retries would otherwise spend all of the thread's time
 * on that. Each is left alone for a multiple of the time that its search took.
 */
final class DeadPaths {
  static final int CAPACITY = 1024;
  private static final int PAUSE_FACTOR = 4;

  private final PathKey probe = new PathKey();
  private final LinkedHashMap<PathKey, Long> retryAtNs = new LinkedHashMap<>();

  boolean contains(Address to, long nowNs) {
    Long retryNs = retryAtNs.get(probe.set(to));
    return retryNs != null && retryNs - nowNs > 0;
  }

  /** Takes note of a search that failed, in place of the oldest if there are too many. */
  void add(Address to, long startNs, long endNs) {
    retryAtNs.putLast(new PathKey().set(to), endNs + PAUSE_FACTOR * (endNs - startNs));
    if (retryAtNs.size() > CAPACITY) {
      retryAtNs.pollFirstEntry();
    }
  }
}
