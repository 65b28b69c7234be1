package io.restitch.examples;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.capture.Frame;
import io.restitch.rdma.ipoib.Coalescer;
import io.restitch.rdma.ipoib.Framing;
import io.restitch.rdma.ipoib.LargeSend;
import io.restitch.rdma.ipoib.TcpSegmenter;
import io.restitch.rdma.ipoib.Verdict;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Cuts the large TCP frames of an Ethernet capture into IPoIB segments, and merges those again. */
public final class CutAndCoalesce {
  private CutAndCoalesce() {}

  /** Takes a capture and an MSS. */
  public static void main(String[] args) throws IOException {
    if (args.length != 2 || !Files.isReadable(Path.of(args[0])) || !args[1].matches("\\d{1,9}")) {
      System.err.println("usage: CutAndCoalesce FILE MSS, where FILE is a capture on Ethernet");
      System.exit(2);
    }
    run(Path.of(args[0]), Integer.parseInt(args[1]), System.out::println);
  }

  static void run(Path file, int mss, Consumer<String> out) throws IOException {
    var send = LargeSend.create();
    var segmenter = new TcpSegmenter(Framing.IPOIB);
    var slot = MemorySegment.ofArray(new byte[65_536]);
    try (var capture = Capture.open(file);
        var coalescer = Coalescer.create(Framing.IPOIB, unit -> out.accept("  merged: " + unit))) {
      Frame frame = capture.frame();
      while (capture.next()) {
        Verdict verdict = send.wrap(frame.buffer(), frame.offset(), frame.capturedLength(), mss);
        out.accept("frame " + frame.number() + ": " + (verdict == Verdict.OK ? send : verdict));
        if (verdict == Verdict.OK) {
          segmenter.wrap(send);
          while (segmenter.next()) {
            coalescer.offer(slot, 0, segmenter.writeTo(slot, 0), frame.timeNs());
          }
        }
      }
    }
  }
}
