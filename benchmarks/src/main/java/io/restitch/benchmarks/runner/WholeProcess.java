package io.restitch.benchmarks.runner;

import io.restitch.benchmarks.CaptureGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Times {@code bin/rdmadump summary} and tshark on one file, each from start to exit. */
final class WholeProcess {
  private static final long LARGE_BYTES = 530_000_000;
  private static final String SMALL_CAPTURE = "captures/rc-mixed-ipv6.pcap";
  private static final CaptureGenerator.Contents SMALL_CONTENTS =
      new CaptureGenerator.Contents(216, 60);

  private WholeProcess() {}

  static Row large(Path root, Path scratch) throws IOException, InterruptedException {
    Path capture = scratch.resolve("bulk.pcap");
    try {
      var contents = CaptureGenerator.write(CaptureGenerator.Shape.BULK, LARGE_BYTES, capture);
      return compare("rdmadump summary 530 MB", root, capture, contents, 3, 15);
    } finally {
      Files.deleteIfExists(capture);
    }
  }

  static Row small(Path root) throws IOException, InterruptedException {
    return compare(
        "rdmadump summary 150 KB", root, root.resolve(SMALL_CAPTURE), SMALL_CONTENTS, 11, 1);
  }

  private static Row compare(
      String work,
      Path root,
      Path capture,
      CaptureGenerator.Contents contents,
      int runs,
      double target)
      throws IOException, InterruptedException {
    String file = capture.toString();
    var ours =
        new ProcessBuilder(root.resolve("bin/rdmadump").toString(), "summary", "--json", file);
    ours.environment().put("JAVA_OPTS", "-Xmx256m");
    Programs.output(ours); // Builds the tool, and brings the file into the page cache.
    double oursNs = Programs.medianNs(ours, "\"messages\":" + contents.messages() + ",", runs);
    double peerNs = Double.NaN;
    try {
      var tshark =
          new ProcessBuilder("tshark", "-n", "-q", "-z", "io,stat,0,infiniband", "-r", file);
      peerNs = Programs.medianNs(tshark, " " + contents.frames() + " |", runs);
    } catch (IOException e) {
      System.err.println("rdmadump's peer is tshark: " + e.getMessage());
    }
    return new Row(work, oursNs, "tshark", peerNs, Double.NaN, target);
  }
}
