package io.restitch.benchmarks.runner;

import io.restitch.benchmarks.Shuffles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;

/** Times UCX's fragment list, in C, on the orders that {@code FragmentListBenchmark} uses. */
final class UcxFragmentList {
  private static final String WORK = "FragmentList.fragmentList block=";
  private static final Map<Integer, Double> TARGETS = Map.of(8, 2.0, 64, 3.0, 1024, 15.0);

  private UcxFragmentList() {}

  /** Reports UCX as a second peer, if a row is one of that benchmark's. */
  static void compare(Row ours, Path root, Path scratch, Consumer<Row> report) {
    if (!ours.work().startsWith(WORK)) {
      return;
    }
    int block = Integer.parseInt(ours.work().substring(WORK.length()));
    double peerNs = Double.NaN;
    try {
      peerNs = time(block, root, scratch);
    } catch (IOException | InterruptedException e) {
      System.err.println("UCX's list needs gcc and libucx-dev: " + e.getMessage());
    }
    double target = TARGETS.getOrDefault(block, 0.0);
    report.accept(
        new Row(
            ours.work(), ours.oursNs(), "ucs_frag_list", peerNs, ours.allocatedBytes(), target));
  }

  private static double time(int block, Path root, Path scratch)
      throws IOException, InterruptedException {
    String source = root.resolve("benchmarks/src/main/c/ucx-frag-list.c").toString();
    String program = scratch.resolve("ucx-frag-list").toString();
    Programs.output(
        new ProcessBuilder("gcc", "-O3", "-march=native", "-o", program, source, "-lucs"));
    Path order = scratch.resolve("order");
    Files.write(
        order, Arrays.stream(Shuffles.inBlocksOf(block)).mapToObj(Integer::toString).toList());
    return Double.parseDouble(
        Programs.output(new ProcessBuilder(program).redirectInput(order.toFile())));
  }
}
