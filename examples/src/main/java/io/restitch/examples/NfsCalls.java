package io.restitch.examples;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.rpc.IncompleteRpc;
import io.restitch.rdma.rpc.RpcHandler;
import io.restitch.rdma.rpc.RpcMessage;
import io.restitch.rdma.rpc.RpcTracker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Lists the calls and replies in a capture of NFS over RDMA, each with its chunks put back. */
public final class NfsCalls {
  private NfsCalls() {}

  /** Reads the capture that is named, or else {@code captures/nfs3.pcap}. */
  public static void main(String[] args) throws IOException {
    run(Path.of(args.length > 0 ? args[0] : "captures/nfs3.pcap"), System.out::println);
  }

  static void run(Path path, Consumer<String> out) throws IOException {
    var tracker =
        RpcTracker.create(
            new RpcHandler() {
              @Override
              public void onMessage(RpcMessage rpc) {
                // The bytes are at rpc.buffer() and rpc.offset() until this method returns.
                out.accept(rpc.flow().source() + " " + rpc);
              }

              @Override
              public void onIncomplete(IncompleteRpc rpc) {
                out.accept(rpc.flow().source() + " lost " + rpc);
              }
            });
    try (var capture = Capture.open(path)) {
      capture.forEachPacket(tracker);
    }
    tracker.finish();
    out.accept(tracker.counters().toString());
  }
}
