package io.restitch.rdma.interop;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the classes of the first jar whose names end in {@code Interop}, for {@code bin/interop}. A
 * test that is skipped counts as failed.
 */
public final class Runner implements TestExecutionListener {
  private int passed;
  private int failed;
  private long startNs;

  private Runner() {}

  /** Takes {@code all|host|guest}, a pattern, and the file to append the two counts to. */
  public static void main(String[] args) throws IOException {
    var jar = Path.of(System.getProperty("java.class.path").split(File.pathSeparator, 2)[0]);
    var request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(jar)))
            .configurationParameter(
                ClassOrderer.DEFAULT_ORDER_PROPERTY_NAME, ClassOrderer.ClassName.class.getName())
            .filters(
                EngineFilter.includeEngines("junit-jupiter"),
                ClassNameFilter.includeClassNamePatterns(".*Interop"),
                matching(Pattern.compile(args[1])));
    switch (args[0]) {
      case "host" -> request.filters(TagFilter.excludeTags(InGuest.TAG));
      case "guest" -> request.filters(TagFilter.includeTags(InGuest.TAG));
      default -> {}
    }
    Runner runner = new Runner();
    LauncherFactory.create().execute(request.build(), runner);
    Files.writeString(Path.of(args[2]), runner.passed + " " + runner.failed + "\n", APPEND);
    System.exit(0); // A failed test may have left a thread behind.
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    startNs = System.nanoTime();
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    failed++;
    System.out.println("FAIL " + name(test) + " was skipped: " + reason);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    double seconds = (System.nanoTime() - startNs) / 1e9;
    if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
      failed++;
      System.out.printf("FAIL %s (%.1f s)%n", name(test), seconds);
      result.getThrowable().ifPresent(thrown -> thrown.printStackTrace(System.out));
    } else if (test.isTest()) {
      passed++;
      System.out.printf("ok   %s (%.1f s)%n", name(test), seconds);
    }
  }

  private static PostDiscoveryFilter matching(Pattern pattern) {
    return test ->
        FilterResult.includedIf(
            !(test.getSource().orElse(null) instanceof MethodSource method)
                || pattern.matcher(name(method)).find());
  }

  private static String name(TestIdentifier test) {
    String shown = test.getDisplayName();
    return test.getSource().orElse(null) instanceof MethodSource method
        ? name(method) + (shown.startsWith("[") ? " " + shown : "")
        : shown;
  }

  private static String name(MethodSource method) {
    return method.getJavaClass().getSimpleName() + "." + method.getMethodName();
  }
}
