package io.restitch.benchmarks.runner;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs the programs that are compared as whole processes. */
final class Programs {
  private static final long LOOK_MS = 50;
  private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+) kB");

  /** A run's wall time, and its peak of resident memory as last seen before it ended. */
  record Cost(double ns, long peakMegabytes) {}

  private Programs() {}

  /** Runs a program to its end and returns what it printed, or throws if it failed. */
  static String output(ProcessBuilder program) throws IOException, InterruptedException {
    Process process = program.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw failed(program, output);
    }
    return output;
  }

  /** Returns the cost of the run with the median time. What it prints goes to {@code output}. */
  static Cost median(ProcessBuilder program, Path output, int runs)
      throws IOException, InterruptedException {
    program.redirectErrorStream(true).redirectOutput(output.toFile());
    var costs = new ArrayList<Cost>();
    for (int run = 0; run < runs; run++) {
      Files.deleteIfExists(output); // Freeing the last run's output is no part of this one.
      long peakMegabytes = 0;
      long startNs = System.nanoTime();
      Process process = program.start();
      while (!process.waitFor(LOOK_MS, TimeUnit.MILLISECONDS)) {
        peakMegabytes = Math.max(peakMegabytes, peakMegabytes(process));
      }
      costs.add(new Cost((double) (System.nanoTime() - startNs), peakMegabytes));
      if (process.exitValue() != 0) {
        throw failed(program, Files.readString(output));
      }
    }
    costs.sort(Comparator.comparingDouble(Cost::ns));
    return costs.get(runs / 2);
  }

  private static long peakMegabytes(Process process) {
    try {
      Matcher peak = PEAK.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
      return peak.find() ? Long.parseLong(peak.group(1)) / 1024 : 0;
    } catch (IOException e) {
      return 0; // It has just ended, or this is not Linux.
    }
  }

  private static IOException failed(ProcessBuilder program, String output) {
    return new IOException(String.join(" ", program.command()) + " failed:\n" + output.strip());
  }
}
