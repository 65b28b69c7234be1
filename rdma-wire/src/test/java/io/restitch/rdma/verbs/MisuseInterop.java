package io.restitch.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.restitch.rdma.interop.InGuest;
import io.restitch.rdma.interop.Program;
import io.restitch.rdma.interop.Side;
import io.restitch.rdma.interop.Testbed;
import io.restitch.rdma.link.Address;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each of these would corrupt memory or crash in C. */
class MisuseInterop {
  private final Side a = new Side(0, QueuePair.Type.RC);
  private final Side b = new Side(1, QueuePair.Type.RC);
  private final SendQueue sends = a.queuePair.sends();
  private final ReceiveQueue receives = a.queuePair.receives();

  @AfterEach
  void close() {
    a.close();
    b.close();
  }

  @Test
  void everythingThrowsAfterClose() {
    Port port = a.queuePair.port();
    Address peer = b.queuePair.address();
    QueuePairBuilder builder = a.domain.queuePair(QueuePair.Type.UD, a.completions);
    receives.receive(1, a.region, 0, 8);
    a.close();

    for (Runnable use : uses(port, peer, builder)) {
      illegalState(use::run, "is closed");
    }
    illegalState(() -> a.get(0, 1), "closed");
  }

  @Test
  void everythingThrowsOnAnotherThread() {
    QueuePairBuilder builder = a.domain.queuePair(QueuePair.Type.UD, a.completions);
    var uses = uses(a.queuePair.port(), b.queuePair.address(), builder);
    for (var all : List.of(uses, List.<Runnable>of(a.queuePair::close, a.region::close))) {
      for (Runnable use : all) {
        assertThatThrownBy(CompletableFuture.runAsync(use, Thread.ofPlatform()::start)::join)
            .hasCauseInstanceOf(WrongThreadException.class);
      }
    }
  }

  @Test
  void whatAThreadLeavesOpenCanBeClosedOnceItHasEnded() throws InterruptedException {
    Side[] left = new Side[1];
    Thread.ofPlatform().start(() -> left[0] = new Side(0, QueuePair.Type.RC)).join();
    left[0].close();
    illegalState(left[0].device::ports, "is closed");
  }

  @Test
  void closingInTheWrongOrderChangesNothing() {
    illegalState(a.device::close, "before a protection domain");
    illegalState(a.domain::close, "before a region");
    illegalState(a.completions::close, "before RC queue pair");

    Side.connect(a, b, 0);
    sends.write(1, a.region, 0, 8, b.region.address(), b.region.rkey()).post();
    a.succeeded(1);
  }

  @Test
  void aRegionStaysUntilItsWorkIsSeenToComplete() {
    Side.connect(a, b, 0);
    MemoryRegion second = a.domain.allocate(4096);
    sends.write(1, a.region, 0, 8, b.region.address(), b.region.rkey()).gather(second, 0, 4096);
    illegalState(second::close, "work on it is posted");
    sends.unsignaled().post();
    illegalState(second::close, "work on it is posted");

    sends.write(2, a.region, 0, 8, b.region.address(), b.region.rkey()).post();
    a.succeeded(1);
    second.close();
    illegalState(() -> receives.receive(3, second, 0, 8), "is closed");

    receives.receive(4, a.region, 0, 8).post();
    illegalState(a.region::close, "work on it is posted");
  }

  @Test
  void aRangeOutsideItsRegionDropsTheWholeBatch() {
    int size = Side.REGION_BYTES;
    long[][] ranges = {{-1, 1}, {0, -1}, {size, 1}, {1, size}, {Long.MAX_VALUE, Integer.MAX_VALUE}};
    for (long[] range : ranges) {
      receives.receive(1, a.region, 0, size).receive(2, a.region, 0, 8);
      assertThatThrownBy(() -> receives.scatter(a.region, range[0], (int) range[1]))
          .isInstanceOf(IndexOutOfBoundsException.class);
      assertThatThrownBy(() -> sends.send(1, a.region, range[0], (int) range[1]))
          .isInstanceOf(IndexOutOfBoundsException.class);
      assertThat(receives.available()).isEqualTo(Side.DEPTH);
    }
    assertThatThrownBy(() -> sends.fetchAndAdd(1, a.region, size - 7, 0, 0, 1))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void rangesThatAddUpTo2GbAreRefused() {
    int ranges = 16;
    int size = 1 << 27;
    try (Side wide = new Side(0, QueuePair.Type.RC, settings -> settings.maxSegments(ranges));
        MemoryRegion large = wide.domain.allocate(size)) {
      SendQueue out = wide.queuePair.sends().send(1, large, 0, size);
      ReceiveQueue in = wide.queuePair.receives().receive(2, large, 0, size);
      for (int i = 2; i < ranges; i++) {
        out.gather(large, 0, size);
        in.scatter(large, 0, size);
      }
      illegalArgument(() -> out.gather(large, 0, size), "0..2147483647: 2147483648");
      illegalArgument(() -> in.scatter(large, 0, size), "0..2147483647: 2147483648");
    }
  }

  @Test
  void readOnlyMemoryCannotBeFilled() {
    try (MemoryRegion fixed =
        a.domain.registerWithUncheckedLifetime(a.region.memory().asReadOnly())) {
      illegalArgument(() -> receives.receive(1, fixed, 0, 8), "read-only");
      illegalArgument(() -> receives.receive(1, a.region, 0, 8).scatter(fixed, 0, 8), "read-only");
      illegalArgument(() -> sends.read(1, a.region, 0, 8, 0, 0).gather(fixed, 0, 8), "read-only");
      illegalArgument(() -> sends.fetchAndAdd(1, fixed, 0, 0, 0, 1), "read-only");
    }
  }

  @Test
  void requestsMustSuitTheQueuePair() {
    illegalState(() -> sends.send(1, a.region, 0, 8).post(), "is not connected");
    illegalState(sends::unsignaled, "no work request is staged");
    illegalState(() -> sends.read(1, a.region, 0, 8, 0, 0).immediate(1), "immediates");
    illegalState(() -> sends.fetchAndAdd(1, a.region, 0, 0, 0, 1).gather(a.region, 8, 8), "one");
    illegalArgument(() -> sends.fetchAndAdd(1, a.region, 0, 4, 0, 1), "multiple of 8");
    illegalArgument(() -> sends.send(1, b.region, 0, 8), "another protection domain");
    sends.send(1, a.region, 0, 1).gather(a.region, 1, 1).gather(a.region, 2, 1);
    illegalState(() -> sends.gather(a.region, 3, 1), "at most 3 ranges");
    for (int i = 0; i < Side.DEPTH; i++) {
      receives.receive(i, a.region, 0, 8).post();
    }
    illegalState(() -> receives.receive(0, a.region, 0, 8), "full");
    Side.connect(a, b, 0);
    illegalState(() -> a.queuePair.connect(Peer.at(b.queuePair.address())), "only a new");
  }

  @Test
  void aDatagramNeedsALivePathOfItsOwnDomain() {
    try (Side ud = new Side(0, QueuePair.Type.UD);
        AddressHandle foreign = a.domain.addressHandle(a.queuePair.port(), b.queuePair.address())) {
      SendQueue queue = ud.queuePair.sends();
      illegalState(() -> queue.send(1, ud.region, 0, 8), "cannot send");
      illegalState(() -> sends.sendTo(1, a.region, 0, 8, foreign, 2, 0), "cannot sendTo");
      illegalArgument(() -> queue.sendTo(1, ud.region, 0, 8, foreign, 2, 0), "another protection");
      assertThatThrownBy(() -> queue.sendTo(1, ud.region, 0, 8, null, 2, 0))
          .isInstanceOf(NullPointerException.class);
      assertThat(queue.available()).isEqualTo(Side.DEPTH);

      AddressHandle path = ud.domain.addressHandle(ud.queuePair.port(), ud.queuePair.address());
      int mtu = ud.queuePair.port().mtu();
      illegalArgument(() -> queue.sendTo(1, ud.region, 0, mtu + 1, path, 2, 0), "0.." + mtu);
      illegalArgument(
          () -> queue.sendTo(1, ud.region, 0, mtu, path, 2, 0).gather(ud.region, 0, 1),
          "0.." + mtu);
      queue.sendTo(1, ud.region, 0, 8, path, ud.queuePair.number(), 0).post();
      illegalState(path::close, "work on it is posted");
      ud.succeeded(1);
      path.close();
      illegalState(() -> queue.sendTo(1, ud.region, 0, 8, path, 2, 0), "is closed");
    }
  }

  @Test
  void aRefusedPostKeepsWhatTheDeviceTookAndDropsTheRest() {
    WorkRing ring = receives.ring;
    try (MemoryRegion dropped = a.domain.allocate(8)) {
      receives.receive(1, a.region, 0, 8).receive(2, dropped, 0, 8);
      Field.POINTEE.set(ring.badRequest(), ring.latest());
      receives.receive(3, dropped, 0, 8);
      assertThatThrownBy(() -> ring.posted("ibv_post_recv", LibcAbi.ENOMEM))
          .hasMessageContainingAll("ibv_post_recv, after 1 of 3", "errno 12");
    }
    assertThat(receives.available()).isEqualTo(Side.DEPTH - 1);
    illegalState(a.region::close, "work on it is posted");
  }

  @Test
  void theCallersMemoryMustBeNativeAndAlive() {
    MemorySegment heap = MemorySegment.ofArray(new byte[8]);
    illegalArgument(() -> a.domain.registerWithUncheckedLifetime(heap), "native");
    MemoryRegion region;
    try (Arena arena = Arena.ofConfined()) {
      region = a.domain.registerWithUncheckedLifetime(arena.allocate(8));
    }
    illegalState(() -> sends.send(1, region, 0, 8), "has been freed");
    region.close();
  }

  @Test
  void aFailedCallNamesItselfAndErrno() {
    MemorySegment readOnly = a.region.memory().asReadOnly();
    assertThatThrownBy(() -> a.domain.registerWithUncheckedLifetime(readOnly, Access.REMOTE_WRITE))
        .isInstanceOfSatisfying(VerbsException.class, e -> assertThat(e.errno()).isEqualTo(22))
        .hasMessage("ibv_reg_mr failed: Invalid argument (errno 22)");
    assertThatThrownBy(() -> Device.open("no-such-device"))
        .isInstanceOf(VerbsException.class)
        .hasMessageContaining(a.device.name());
  }

  @Test
  @InGuest
  void theMemlockLimitIsNamedWhenItIsTheCause() {
    String self = "--pid=" + ProcessHandle.current().pid();
    Program.run("prlimit", self, "--memlock=4194304:");
    try {
      assertThat(Testbed.async(MisuseInterop::lockTooMuch).join())
          .hasMessageContainingAll("ibv_reg_mr failed", "errno 12", "limit is 4194304 bytes")
          .hasNoSuppressedExceptions();
    } finally {
      Program.run("prlimit", self, "--memlock=unlimited:");
    }
  }

  /** The limit does not bind root, so the calling thread first gives up its capabilities. */
  private static Throwable lockTooMuch() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment version3OfThisThread = arena.allocateFrom(JAVA_INT, 0x20080522, 0);
      Library.LIBC.run("capset", version3OfThisThread.address(), Libc.struct(arena, 24));
    }
    return catchThrowable(
        () -> {
          try (Device device = Testbed.open(0);
              ProtectionDomain domain = device.protectionDomain()) {
            domain.allocate(8 << 20).close();
          }
        });
  }

  private List<Runnable> uses(Port port, Address peer, QueuePairBuilder builder) {
    return List.of(
        a.device::ports,
        a.device::protectionDomain,
        a.device::handOver,
        () -> a.device.completionQueue(1),
        () -> UdLink.open(a.device),
        () -> a.domain.allocate(1),
        () -> a.domain.addressHandle(port, peer),
        builder::build,
        () -> a.completions.poll(done -> {}, 1),
        () -> a.completions.await(Duration.ZERO),
        () -> a.queuePair.connect(Peer.at(peer)),
        a.queuePair::flush,
        () -> sends.send(1, a.region, 0, 1),
        sends::fenced,
        sends::post,
        () -> receives.scatter(a.region, 0, 1),
        receives::post);
  }

  private static void illegalState(ThrowingCallable call, String words) {
    assertThatThrownBy(call).isInstanceOf(IllegalStateException.class).hasMessageContaining(words);
  }

  private static void illegalArgument(ThrowingCallable call, String words) {
    assertThatThrownBy(call)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words);
  }
}
