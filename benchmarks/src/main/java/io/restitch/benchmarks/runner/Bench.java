package io.restitch.benchmarks.runner;

import io.restitch.benchmarks.UdGoodput;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Runs the comparisons whose names contain a pattern, and prints a line for each. */
public final class Bench {
  private int rows;
  private int met;
  private int missed;

  private Bench() {}

  /** Takes the checkout's folder and the pattern. */
  public static void main(String[] args) throws Exception {
    Path root = Path.of(args[0]);
    Path scratch = Files.createDirectories(root.resolve("benchmarks/target/scratch"));
    Predicate<String> wanted = Pattern.compile(args[1], Pattern.CASE_INSENSITIVE).asPredicate();
    var bench = new Bench();
    JmhComparisons.run(
        wanted,
        row -> {
          bench.report(row);
          UcxFragmentList.compare(row, root, scratch, bench::report);
        });
    if (wanted.test("UdGoodput")) {
      bench.report(goodput(UdGoodput.UCX_TICK_NS));
      bench.report(goodput(UdGoodput.TUNED_TICK_NS));
    }
    new WholeProcess(root, scratch, args[1], bench::report).run();
    if (bench.rows == 0) {
      System.err.println("bench: no benchmark matches " + args[1]);
      System.exit(2);
    }
    System.out.println(bench.met + " met, " + bench.missed + " short");
  }

  private static Row goodput(long tickNs) {
    return new Row(
        "UdGoodput (simulated) tickUs=" + tickNs / 1000,
        UdGoodput.nsPerMessage(true, tickNs),
        "dropping",
        UdGoodput.nsPerMessage(false, tickNs),
        Double.NaN,
        2);
  }

  private void report(Row row) {
    if (rows++ == 0) {
      System.out.println(Row.HEADING);
    }
    System.out.println(row);
    met += row.target() > 0 && row.isMet() ? 1 : 0;
    missed += row.target() > 0 && !row.isMet() ? 1 : 0;
  }
}
