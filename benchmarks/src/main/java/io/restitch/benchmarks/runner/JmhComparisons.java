package io.restitch.benchmarks.runner;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import io.restitch.benchmarks.Versus;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs JMH benchmarks a class at a time, and pairs them as their {@link Versus} says. */
final class JmhComparisons {
  private static final TimeValue ITERATION = TimeValue.milliseconds(200);
  private static final int WARM_UPS = 6;
  private static final int MEASUREMENTS = 5;

  /**
   * A heap that is touched beforehand and grows only when it must, so that a peer which allocates
   * pays no page faults; then what JMH and Aeron need, and the checks that its and Netty's experts
   * turn off. Restitch needs none of these and reads none.
   */
  private static final String[] JVM_OPTIONS = {
    "-XX:+UseG1GC",
    "-Xms256m",
    "-Xmn128m",
    "-Xmx6g",
    "-XX:+AlwaysPreTouch",
    "-XX:GCTimeRatio=1",
    "--sun-misc-unsafe-memory-access=allow",
    "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
    "-Dagrona.disable.bounds.checks=true",
    "-Dio.netty.buffer.checkAccessible=false",
    "-Dio.netty.buffer.checkBounds=false",
    "-Dio.netty.leakDetection.level=disabled"
  };

  private JmhComparisons() {}

  /** Reports on each benchmark whose {@code Class.method} is wanted, running its peers too. */
  static void run(Predicate<String> wanted, Consumer<Row> report)
      throws RunnerException, ClassNotFoundException {
    Map<String, Set<String>> methodsByClass = new TreeMap<>();
    var silent = OutputFormatFactory.createFormatInstance(System.err, VerboseMode.SILENT);
    for (BenchmarkListEntry entry : BenchmarkList.defaultList().getAll(silent, List.of())) {
      methodsByClass
          .computeIfAbsent(entry.getUserClassQName(), _ -> new TreeSet<>())
          .add(lastPart(entry.getUsername()));
    }
    for (var entry : methodsByClass.entrySet()) {
      List<Method> all =
          Stream.of(Class.forName(entry.getKey()).getMethods())
              .filter(method -> entry.getValue().contains(method.getName()))
              .sorted(Comparator.comparing(Method::getName))
              .toList();
      Set<String> peers = peersOf(all);
      List<Method> ours =
          all.stream()
              .filter(method -> versus(method).length > 0 || !peers.contains(method.getName()))
              .filter(method -> wanted.test(nameOf(method)))
              .toList();
      if (!ours.isEmpty()) {
        Collection<RunResult> results = measure(Class.forName(entry.getKey()), ours);
        ours.forEach(method -> rows(method, results).forEach(report));
      }
    }
  }

  private static Collection<RunResult> measure(Class<?> type, List<Method> ours)
      throws RunnerException {
    Set<String> names = peersOf(ours);
    ours.forEach(method -> names.add(method.getName()));
    Warmup longer = type.getAnnotation(Warmup.class);
    var options =
        new OptionsBuilder()
            .include(Pattern.quote(type.getName()) + "\\.(" + String.join("|", names) + ")$")
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .forks(1)
            .warmupIterations(longer == null ? WARM_UPS : longer.iterations())
            .warmupTime(ITERATION)
            .measurementIterations(MEASUREMENTS)
            .measurementTime(ITERATION)
            .jvmArgs(JVM_OPTIONS)
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    return new Runner(options.build()).run();
  }

  private static List<Row> rows(Method method, Collection<RunResult> results) {
    var rows = new ArrayList<Row>();
    for (RunResult ours : results) {
      if (!methodOf(ours).equals(method.getName())) {
        continue;
      }
      String params = paramsOf(ours);
      String work = (nameOf(method) + " " + params).strip();
      double allocated =
          median(Objects.requireNonNull(ours.getSecondaryResults().get("gc.alloc.rate.norm")));
      int before = rows.size();
      for (Versus versus : versus(method)) {
        if (versus.when().isEmpty() || List.of(params.split(" ", -1)).contains(versus.when())) {
          RunResult peer =
              results.stream()
                  .filter(result -> List.of(versus.peers()).contains(methodOf(result)))
                  .filter(result -> paramsOf(result).equals(params))
                  .min(comparingDouble(JmhComparisons::timeOf))
                  .orElseThrow();
          rows.add(
              new Row(
                  work, timeOf(ours), methodOf(peer), timeOf(peer), allocated, versus.target()));
        }
      }
      if (rows.size() == before) {
        rows.add(new Row(work, timeOf(ours), "", Double.NaN, allocated, 0));
      }
    }
    return rows;
  }

  private static String nameOf(Method method) {
    return method.getDeclaringClass().getSimpleName().replace("Benchmark", "")
        + "."
        + method.getName();
  }

  private static Set<String> peersOf(List<Method> methods) {
    var peers = new TreeSet<String>();
    for (Method method : methods) {
      for (Versus versus : versus(method)) {
        peers.addAll(List.of(versus.peers()));
      }
    }
    return peers;
  }

  private static Versus[] versus(Method method) {
    return method.getAnnotationsByType(Versus.class);
  }

  private static double timeOf(RunResult result) {
    return median(result.getPrimaryResult());
  }

  private static double median(Result<?> result) {
    return result.getStatistics().getPercentile(50);
  }

  private static String methodOf(RunResult result) {
    return lastPart(result.getParams().getBenchmark());
  }

  private static String paramsOf(RunResult result) {
    BenchmarkParams params = result.getParams();
    return params.getParamsKeys().stream()
        .map(key -> key + "=" + params.getParam(key))
        .collect(joining(" "));
  }

  private static String lastPart(String dottedName) {
    return dottedName.substring(dottedName.lastIndexOf('.') + 1);
  }
}
