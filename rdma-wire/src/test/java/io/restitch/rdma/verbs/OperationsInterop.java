package io.restitch.rdma.verbs;

import static io.restitch.rdma.interop.Testbed.randomBytes;
import static io.restitch.rdma.verbs.Completion.Operation.COMPARE_AND_SWAP;
import static io.restitch.rdma.verbs.Completion.Operation.FETCH_AND_ADD;
import static io.restitch.rdma.verbs.Completion.Operation.READ;
import static io.restitch.rdma.verbs.Completion.Operation.RECEIVE;
import static io.restitch.rdma.verbs.Completion.Operation.RECEIVE_WRITE;
import static io.restitch.rdma.verbs.Completion.Operation.WRITE;
import static io.restitch.rdma.verbs.CompletionStatus.REM_ACCESS_ERR;
import static io.restitch.rdma.verbs.CompletionStatus.SUCCESS;
import static io.restitch.rdma.verbs.CompletionStatus.WR_FLUSH_ERR;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.restitch.rdma.interop.InGuest;
import io.restitch.rdma.interop.Side;
import io.restitch.rdma.interop.Side.Done;
import io.restitch.rdma.interop.Testbed;
import io.restitch.testing.Allocation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every operation of an RC queue pair, and the completion queue's promises. */
class OperationsInterop {
  private final Side a = new Side(0, QueuePair.Type.RC, settings -> settings.inlineBytes(64));
  private final Side b = new Side(1, QueuePair.Type.RC);
  private final SendQueue sends = a.queuePair.sends();
  private final ReceiveQueue receives = b.queuePair.receives();
  private final long remote = b.region.address();
  private final int rkey = b.region.rkey();

  @BeforeEach
  void connect() {
    Side.connect(a, b, 0xFFFFFE);
  }

  @AfterEach
  void close() {
    a.close();
    b.close();
  }

  @Test
  @InGuest
  void describesTheDeviceAndPrefersItsIpv4Gid() {
    assertThat(Device.names()).containsExactly("rxe0", "rxe1");
    assertThat(a.device.attributes().guid()).isEqualTo(0xFF_FE00_0001L);
    Port port = a.device.activePort();
    assertThat(port.ethernet()).isTrue();
    assertThat(port.mtu()).isEqualTo(1024);
    assertThat(port.gids())
        .extracting(entry -> entry.gid().toString())
        .containsExactly("fe80::ff:fe00:1", "192.0.2.1", "2001:db8::1");
    assertThat(port.preferredGid()).isEqualTo(port.gid(1));
    assertThat(port.preferredGid().type()).isEqualTo(GidEntry.Type.ROCE_V2);
  }

  @Test
  void gathersASendAndScattersItsReceive() {
    byte[] bytes = randomBytes(1, 5000);
    a.put(100, Arrays.copyOf(bytes, 10));
    a.put(9000, Arrays.copyOfRange(bytes, 10, 5000));
    receives.receive(7, b.region, 0, 3000).scatter(b.region, 8000, 3000).post();

    // The first range alone would go inline.
    sends.send(1, a.region, 100, 10).gather(a.region, 0, 0).gather(a.region, 9000, 4990);
    sends.immediate(0x01020304).solicited().post();

    assertThat(b.completed(1)).containsExactly(new Done(7, RECEIVE, SUCCESS, 5000, 0x01020304));
    assertThat(a.succeeded(1)).extracting(Done::id).containsExactly(1L);
    assertThat(b.get(0, 3000)).isEqualTo(Arrays.copyOf(bytes, 3000));
    assertThat(b.get(8000, 2000)).isEqualTo(Arrays.copyOfRange(bytes, 3000, 5000));
  }

  @Test
  void sendsEmptyAndInlineMessages() {
    a.put(0, randomBytes(2, 64));
    receives.receive(1, b.region, 0, 0).receive(2, b.region, 0, 64).post();
    sends.send(1, a.region, 0, 0).send(2, a.region, 0, 64).post();
    a.put(0, new byte[64]); // An inline payload has left the region by now.

    assertThat(b.succeeded(2)).extracting(Done::length).containsExactly(0, 64);
    assertThat(b.get(0, 64)).isEqualTo(randomBytes(2, 64));
  }

  @Test
  void writesAndReadsBackInOneBatch() {
    byte[] bytes = randomBytes(3, 20_001);
    a.put(0, bytes);
    receives.receive(9, b.region, 0, 0).post();
    sends.write(1, a.region, 0, bytes.length, remote + 5, rkey).immediate(-2);
    sends.read(2, a.region, 100_000, bytes.length, remote + 5, rkey).fenced().post();

    assertThat(a.succeeded(2)).extracting(Done::operation).containsExactly(WRITE, READ);
    assertThat(b.completed(1)).containsExactly(new Done(9, RECEIVE_WRITE, SUCCESS, 20_001, -2));
    assertThat(b.get(5, bytes.length)).isEqualTo(bytes);
    assertThat(a.get(100_000, bytes.length)).isEqualTo(bytes);
  }

  @Test
  void atomicsReturnTheOldValue() {
    b.region.memory().set(JAVA_LONG, 8, 40);
    sends
        .fetchAndAdd(1, a.region, 0, remote + 8, rkey, 2)
        .compareAndSwap(2, a.region, 8, remote + 8, rkey, 41, 1000)
        .compareAndSwap(3, a.region, 16, remote + 8, rkey, 42, -7)
        .post();

    assertThat(a.succeeded(3))
        .extracting(Done::operation)
        .containsExactly(FETCH_AND_ADD, COMPARE_AND_SWAP, COMPARE_AND_SWAP);
    assertThat(a.region.memory().asSlice(0, 24).toArray(JAVA_LONG)).containsExactly(40, 42, 42);
    assertThat(b.region.memory().get(JAVA_LONG, 8)).isEqualTo(-7);
  }

  @Test
  void anEndlessRunOfUnsignaledWritesNeverFillsTheQueue() {
    for (int i = 0; i < 5 * Side.DEPTH; i++) {
      Testbed.await(
          "room",
          () -> {
            assertThat(a.completions.poll(done -> {}, 8)).isZero();
            return sends.available() > 1;
          });
      sends.write(i, a.region, 0, 8, remote, rkey).unsignaled().post();
    }
    sends.write(-1, a.region, 0, 8, remote, rkey).post();

    assertThat(a.succeeded(1)).extracting(Done::id).containsExactly(-1L);
    assertThat(sends.available()).isEqualTo(Side.DEPTH);
  }

  @Test
  void aRegionWithoutPermissionFailsEvenAnUnsignaledWrite() {
    try (MemoryRegion readable = b.domain.allocate(4096, Access.REMOTE_READ)) {
      sends.write(1, a.region, 0, 8, readable.address(), readable.rkey()).unsignaled();
      sends.write(2, a.region, 0, 8, remote, rkey).post();

      assertThat(a.completed(2))
          .extracting(Done::id, Done::operation, Done::status)
          .containsExactly(tuple(1L, WRITE, REM_ACCESS_ERR), tuple(2L, WRITE, WR_FLUSH_ERR));
    }
  }

  @Test
  void flushingCompletesWhatIsPosted() {
    receives.receive(1, b.region, 0, 8).post();
    b.queuePair.flush();

    assertThat(b.completions.await(Testbed.PATIENCE)).isTrue();
    assertThatThrownBy(() -> b.completions.poll(Completion::orThrow, 1))
        .isInstanceOf(VerbsException.class)
        .hasMessageContaining("RECEIVE 1 on queue pair " + b.queuePair.number() + ": WR_FLUSH_ERR");
    b.region.close();
  }

  @Test
  void aHandlerThatThrowsLosesNoOtherCompletion() {
    for (int id = 0; id < 3; id++) {
      receives.receive(id, b.region, 0, 8).post();
      sends.send(id, a.region, 0, 8).post();
    }
    a.succeeded(3);

    assertThat(b.completions.await(Testbed.PATIENCE)).isTrue();
    Completion.Handler broken =
        done -> {
          throw new ArithmeticException();
        };
    assertThatThrownBy(() -> b.completions.poll(broken, 3)).isInstanceOf(ArithmeticException.class);
    assertThat(b.succeeded(2)).extracting(Done::id).containsExactly(1L, 2L);
  }

  @Test
  void anEventWakesAThreadThatTheDeviceWasHandedTo() throws Exception {
    receives.receive(5, b.region, 0, 8).post();
    assertThat(b.completions.await(Duration.ofMillis(20))).isFalse();
    b.device.handOver();
    var woken =
        Testbed.async(
            () -> {
              Done done = b.succeeded(1).getFirst();
              b.device.handOver();
              return done;
            });
    Thread.sleep(200); // Makes it likely that the thread is asleep. The test holds either way.
    sends.send(1, a.region, 0, 8).post();

    assertThat(woken.get(Testbed.PATIENCE.toSeconds(), TimeUnit.SECONDS).id()).isEqualTo(5);
  }

  @Test
  void postingAndPollingMakeNoGarbage() {
    Completion.Handler check = Completion::orThrow;
    Runnable work =
        () -> {
          for (int i = 0; i < 100; i++) {
            receives.receive(1, b.region, 0, 8).scatter(b.region, 8, 8).post();
            sends.write(2, a.region, 0, 8, remote, rkey).unsignaled();
            sends.read(3, a.region, 0, 8, remote, rkey).unsignaled();
            sends.fetchAndAdd(4, a.region, 0, remote, rkey, 1).unsignaled();
            sends.send(5, a.region, 0, 8).gather(a.region, 8, 8).immediate(i).post();
            if (!a.completions.await(Testbed.PATIENCE) || !b.completions.await(Testbed.PATIENCE)) {
              throw new AssertionError("no completion in round " + i);
            }
            a.completions.poll(check, 1);
            b.completions.poll(check, 1);
          }
        };
    assertThat(Allocation.onceWarm(work)).isZero();
  }

  @Test
  void waitingMakesNoGarbage() {
    Duration moment = Duration.ofMillis(1);
    assertThat(Allocation.onceWarm(() -> b.completions.await(moment))).isZero();
  }

  @Test
  void anInterruptEndsAWait() {
    Thread.currentThread().interrupt();
    assertThat(b.completions.await(Duration.ofDays(1))).isFalse();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void sendsFromTheCallersOwnReadOnlyMemory() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment own = arena.allocateFrom(JAVA_BYTE, randomBytes(4, 3000)).asReadOnly();
      try (MemoryRegion region = a.domain.registerWithUncheckedLifetime(own)) {
        sends.write(1, region, 0, 3000, remote, rkey).post();
        a.succeeded(1);
      }
      assertThat(own.toArray(JAVA_BYTE)).isEqualTo(b.get(0, 3000));
    }
  }
}
