package io.restitch.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.verbs.Device;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Needs a device, so it runs under {@code bin/interop}. */
class PingPongInterop {
  @Test
  void bothEndsFinish() throws Exception {
    InetSocketAddress address;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = (InetSocketAddress) free.getLocalSocketAddress();
    }
    var server = new FutureTask<>(() -> run(true, address));
    Thread.ofPlatform().daemon().start(server);

    String report = null;
    while (report == null && !server.isDone()) {
      try {
        report = run(false, address);
      } catch (ConnectException notYetListening) {
        Thread.sleep(50);
      }
    }
    assertThat(server.get(2, TimeUnit.MINUTES)).isEqualTo("answered 1000 pings");
    assertThat(report).matches("1000 round trips of 64 bytes at MTU \\d+, median .* us");
  }

  private static String run(boolean server, InetSocketAddress address) throws IOException {
    try (Device device = Device.open()) {
      return PingPong.run(device, server, address);
    }
  }
}
