package io.restitch.benchmarks.runner;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.restitch.benchmarks.CaptureGenerator;
import io.restitch.benchmarks.CaptureGenerator.Contents;
import io.restitch.benchmarks.CaptureGenerator.Shape;
import io.restitch.benchmarks.runner.Programs.Cost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Times {@code bin/rdmadump} from start to exit, in a heap of 256 MB and with its output going to a
 * file. The small capture and the summaries of two bulk ones have tshark as their peer, and a
 * target. The other rows show the peak of resident memory, and what a command or a kind of capture
 * costs.
 */
final class WholeProcess {
  private static final String SUMMARY = "summary --json";
  private static final List<String> CALLS =
      List.of(SUMMARY, "packets", "packets --json", "messages", "messages --json", "plot");
  private static final Input BULK = new Input(Shape.BULK, 530, "pcap");
  private static final Input SENDS = new Input(Shape.SENDS, 530, "pcap");
  private static final Input TENFOLD = new Input(Shape.BULK, 5300, "pcap");
  private static final List<Input> OTHERS =
      List.of(
          SENDS,
          new Input(Shape.BULK, 530, "pcapng"),
          new Input(Shape.BULK, 50, "pcap.gz"),
          new Input(Shape.TINY, 100, "pcap"),
          new Input(Shape.LOSSY, 200, "pcap"),
          new Input(Shape.FLOWS, 200, "pcap"));
  private static final int RUNS = 5;
  private static final int SHORT_RUNS = 7;

  private record Input(Shape shape, int megabytes, String format) {
    @Override
    public String toString() {
      String size = megabytes < 1000 ? megabytes + " MB" : megabytes / 1000 + " GB";
      return size + " " + shape.name().toLowerCase(Locale.ROOT) + "." + format;
    }
  }

  private record Sample(Path file, Contents contents) {}

  private final Path root;
  private final Path scratch;
  private final Path output;
  private final Pattern pattern;
  private final Consumer<Row> report;

  /** Prepares the rows whose names contain {@code pattern}. The 5 GB one needs "GB" in it. */
  WholeProcess(Path root, Path scratch, String pattern, Consumer<Row> report) {
    this.root = root;
    this.scratch = scratch;
    this.output = scratch.resolve("output");
    this.pattern = Pattern.compile(pattern, Pattern.CASE_INSENSITIVE);
    this.report = report;
  }

  void run() throws IOException, InterruptedException {
    try {
      startUp();
      timeOn(BULK, CALLS);
      for (Input input : OTHERS) {
        timeOn(input, List.of(SUMMARY));
      }
      if (Pattern.matches("(?i).*GB.*", pattern.pattern())) {
        timeOn(TENFOLD, List.of(SUMMARY));
      }
    } finally {
      Files.deleteIfExists(output);
    }
  }

  private void startUp() throws IOException, InterruptedException {
    List<String> calls = wanted(CALLS, "150 KB");
    if (calls.isEmpty()) {
      return;
    }
    var sample = new Sample(root.resolve("captures/rc-mixed-ipv6.pcap"), new Contents(216, 60));
    double tsharkNs = tsharkNs(sample, SHORT_RUNS);
    for (String call : calls) {
      double ns = rdmadump(call, sample, SHORT_RUNS).ns();
      report.accept(new Row(name(call, "150 KB"), ns, "tshark", tsharkNs, Double.NaN, 1));
    }
  }

  private void timeOn(Input input, List<String> all) throws IOException, InterruptedException {
    List<String> calls = wanted(all, input.toString());
    if (calls.isEmpty()) {
      return;
    }
    Path pcap = scratch.resolve("capture.pcap");
    Path file = scratch.resolve("capture." + input.format);
    try {
      Contents contents = CaptureGenerator.write(input.shape, input.megabytes * 1_000_000L, pcap);
      if (!file.equals(pcap) && !convert(pcap.toString(), file.toString())) {
        return;
      }
      Programs.output(new ProcessBuilder("sync")); // Or the kernel writes back during the timing.
      var sample = new Sample(file, contents);
      for (String call : calls) {
        Cost cost = rdmadump(call, sample, RUNS);
        String work = name(call, input + " (" + cost.peakMegabytes() + " MB peak)");
        report.accept(
            List.of(BULK, SENDS).contains(input) && call.equals(SUMMARY)
                ? new Row(work, cost.ns(), "tshark", tsharkNs(sample, RUNS), Double.NaN, 15)
                : new Row(work, cost.ns(), "", Double.NaN, Double.NaN, 0));
      }
    } finally {
      Files.deleteIfExists(pcap);
      Files.deleteIfExists(file);
    }
  }

  private static boolean convert(String from, String to) throws InterruptedException {
    try {
      Programs.output(
          to.endsWith(".gz")
              ? new ProcessBuilder("gzip", "-1", "-f", from)
              : new ProcessBuilder("editcap", "-F", "pcapng", from, to));
      return true;
    } catch (IOException e) {
      System.err.println("bench: cannot make " + to + ": " + e.getMessage());
      return false;
    }
  }

  private List<String> wanted(List<String> calls, String input) {
    return calls.stream().filter(call -> pattern.matcher(name(call, input)).find()).toList();
  }

  private static String name(String call, String input) {
    return "rdmadump " + call.replace(SUMMARY, "summary") + " " + input;
  }

  private Cost rdmadump(String call, Sample sample, int runs)
      throws IOException, InterruptedException {
    String script = root.resolve("bin/rdmadump").toString();
    Programs.output(new ProcessBuilder(script, "--version")); // Builds the tool.
    Path picture = scratch.resolve("plot.png");
    var words = new ArrayList<>(List.of(script, sample.file.toString()));
    words.addAll(1, List.of(call.split(" ")));
    if (call.equals("plot")) {
      words.addAll(List.of("-o", picture.toString()));
    }
    var program = new ProcessBuilder(words);
    program.environment().put("JAVA_OPTS", "-Xmx256m");
    Cost cost = Programs.median(program, output, runs);
    Contents contents = sample.contents;
    check(
        call,
        switch (words.get(1)) {
          case "packets" -> lines() == contents.frames();
          case "messages" -> lines() == contents.messages();
          case "plot" -> Files.deleteIfExists(picture);
          default -> printed(totals(contents));
        });
    return cost;
  }

  /** Returns how the summary's totals begin. A lossy capture has fewer messages than were sent. */
  private static String totals(Contents contents) {
    return ("\"packets\":" + contents.frames() + ",")
        + (contents.messages() == 0 ? "" : "\"messages\":" + contents.messages() + ",");
  }

  private double tsharkNs(Sample sample, int runs) throws InterruptedException {
    String file = sample.file.toString();
    var tshark = new ProcessBuilder("tshark", "-n", "-q", "-z", "io,stat,0,infiniband", "-r", file);
    try {
      double ns = Programs.median(tshark, output, runs).ns();
      check("tshark", printed(" " + sample.contents.frames() + " |"));
      return ns;
    } catch (IOException e) {
      System.err.println("rdmadump's peer is tshark: " + e.getMessage());
      return Double.NaN;
    }
  }

  private boolean printed(String expected) throws IOException {
    return Files.readString(output).contains(expected);
  }

  private long lines() throws IOException {
    try (Stream<String> lines = Files.lines(output, US_ASCII)) {
      return lines.count();
    }
  }

  private static void check(String call, boolean isRight) {
    if (!isRight) {
      throw new AssertionError(call + " did not print what the capture holds");
    }
  }
}
