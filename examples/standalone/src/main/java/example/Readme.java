package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.rpc.RpcTracker;
import io.restitch.reassembly.Position;
import io.restitch.reassembly.ReassemblyTable;
import io.restitch.sequencing.SerialSpace;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** The README's snippets. The argument is a capture of NFS over RDMA. */
public final class Readme {
  private Readme() {}

  public static void main(String[] args) throws IOException {
    reassemble();
    listRpcs(Path.of(args[0]));
  }

  private static void reassemble() {
    var table =
        ReassemblyTable.builder(SerialSpace.BITS_24)
            .onMessage(
                (flow, message) -> System.out.println(new String(message.toByteArray(), UTF_8)))
            .onDrop((flow, reason, missing) -> System.out.println(reason + " " + missing))
            .build();
    var bytes = MemorySegment.ofArray("stitched".getBytes(UTF_8));
    table.offer(1, 0, Position.LAST, bytes, 5, 3, System.nanoTime());
    table.offer(1, 0xFFFFFF, Position.FIRST, bytes, 0, 5, System.nanoTime()); // stitched
    table.offer(1, 1, Position.FIRST, bytes, 0, 5, System.nanoTime());
    table.close(); // CLOSED [2]
  }

  private static void listRpcs(Path path) throws IOException {
    try (var capture = Capture.open(path)) {
      var tracker = RpcTracker.create(rpc -> System.out.println(rpc.xid() + " " + rpc.length()));
      capture.forEachPacket(tracker);
      tracker.finish(); // reports what stayed incomplete
    }
  }
}
