package io.restitch.testing;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Measures garbage and live memory. */
public final class Allocation {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int ROUNDS = 20;

  private Allocation() {}

  /** Returns the bytes that one run of {@code work} allocates once warm: the least of many runs. */
  public static long onceWarm(Runnable work) {
    long least = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS && least > 0; round++) {
      least = Math.min(least, once(work));
    }
    return least;
  }

  /** Returns the bytes that one run of {@code work} allocates. */
  public static long once(Runnable work) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    work.run();
    return THREADS.getCurrentThreadAllocatedBytes() - before;
  }

  /**
   * Returns the bytes in use on the heap after a full collection. It takes the least of four, since
   * one may leave dead objects in place, or count a buffer that another thread has just taken.
   */
  public static long liveBytes() {
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 4; round++) {
      System.gc();
      least = Math.min(least, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }
    return least;
  }
}
