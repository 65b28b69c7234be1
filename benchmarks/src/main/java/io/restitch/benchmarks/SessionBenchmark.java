package io.restitch.benchmarks;

import io.restitch.sequencing.DuplicateSessionDetector;
import java.util.HashSet;
import org.agrona.collections.Object2LongHashMap;
import org.eclipse.collections.impl.map.mutable.primitive.ObjectLongHashMap;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Opens one session and finishes the oldest, with 256-bit keys. The peers have no clock and forget
 * a finished session at once, so the detector's linger time is zero; its limit and timeout are on.
 */
@State(Scope.Thread)
@Warmup(iterations = 20) // a million sessions must turn over
public class SessionBenchmark {
  private static final long SUBNET = 0xFE80_0000_0000_0000L;
  private static final long SA_CLASS = 3;

  private record Key(long tid, long gidHigh, long gidLow, long managementClass) {
    static Key of(long session) {
      return new Key(tidOf(session), SUBNET, guidOf(session), SA_CLASS);
    }
  }

  @Param({"1000", "1000000"})
  int live;

  private final DuplicateSessionDetector detector =
      DuplicateSessionDetector.builder().lingerNs(0).build();
  private final HashSet<Key> set = new HashSet<>();
  private final Object2LongHashMap<Key> agronaMap = new Object2LongHashMap<>(-1);
  private final ObjectLongHashMap<Key> eclipseMap = new ObjectLongHashMap<>();
  private long opened;
  private long finished;
  private boolean right = true;

  @TearDown
  public void check() {
    if (!right || finished == 0) {
      throw new AssertionError("a session was refused or lost");
    }
  }

  @Benchmark
  @Versus(
      peers = {"hashSet", "agrona", "eclipseCollections"},
      target = 2)
  public void detector() {
    do {
      right &=
          detector.open(tidOf(opened), SUBNET, guidOf(opened), SA_CLASS, opened, opened)
              == DuplicateSessionDetector.Result.NEW;
    } while (++opened <= live);
    right &= detector.finish(tidOf(finished), SUBNET, guidOf(finished++), SA_CLASS, opened);
  }

  @Benchmark
  public void hashSet() {
    do {
      right &= set.add(Key.of(opened));
    } while (++opened <= live);
    right &= set.remove(Key.of(finished++));
  }

  @Benchmark
  public void agrona() {
    do {
      right &= agronaMap.put(Key.of(opened), opened) == -1;
    } while (++opened <= live);
    right &= agronaMap.removeKey(Key.of(finished)) == finished++;
  }

  @Benchmark
  public void eclipseCollections() {
    do {
      right &= eclipseMap.getAndPut(Key.of(opened), opened, -1) == -1;
    } while (++opened <= live);
    right &= eclipseMap.removeKeyIfAbsent(Key.of(finished), -1) == finished++;
  }

  /** Scatters the session numbers, as the transaction ids of many requesters are scattered. */
  private static long tidOf(long session) {
    return session * 0x9E37_79B9_7F4A_7C15L;
  }

  private static long guidOf(long session) {
    return 0x0002_C903_0000_0000L + (session & 1023);
  }
}
