package io.restitch.benchmarks.runner;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Runs the programs that are compared as whole processes. */
final class Programs {
  private Programs() {}

  /** Runs a program to its end and returns what it printed, or throws if it failed. */
  static String output(ProcessBuilder program) throws IOException, InterruptedException {
    Process process = program.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", program.command()) + " failed:\n" + output.strip());
    }
    return output;
  }

  /** Returns the median wall time of a program whose output must contain {@code expected}. */
  static double medianNs(ProcessBuilder program, String expected, int runs)
      throws IOException, InterruptedException {
    var times = new long[runs];
    for (int run = 0; run < runs; run++) {
      long startNs = System.nanoTime();
      String output = output(program);
      times[run] = System.nanoTime() - startNs;
      if (!output.contains(expected)) {
        throw new AssertionError(program.command() + " did not print " + expected + ":\n" + output);
      }
    }
    Arrays.sort(times);
    return (double) times[runs / 2];
  }
}
