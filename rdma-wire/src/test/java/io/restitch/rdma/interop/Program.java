package io.restitch.rdma.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Another program that a test runs, with both of its output streams kept. Closing kills it. */
public final class Program implements AutoCloseable {
  private final String command;
  private final Path log;
  private final Process process;

  private Program(Map<String, String> environment, List<String> words) throws IOException {
    command = String.join(" ", words);
    log = Files.createTempFile("interop", ".log");
    var builder = new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    process = builder.start();
  }

  /** Returns the program that {@code bin/interop} built from {@code src/test/c/NAME.c}. */
  public static String peer(String name) {
    return Path.of("target", "interop", name).toAbsolutePath().toString();
  }

  public static Program start(String... command) {
    return start(Map.of(), command);
  }

  public static Program start(Map<String, String> environment, String... command) {
    try {
      return new Program(environment, List.of(command));
    } catch (IOException e) {
      throw new UncheckedIOException("are the packages in .ci/interop-packages installed?", e);
    }
  }

  /** Runs a command that must succeed, and returns its output. */
  public static String run(String... command) {
    try (Program program = start(command)) {
      return program.awaitSuccess();
    }
  }

  /** Returns what the program has printed so far. */
  public String output() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Asks the program to end, with SIGTERM. */
  public void terminate() {
    process.destroy();
  }

  /** Writes a line to the program's standard input. */
  public void tell(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(command + " printed:\n" + output(), e);
    }
  }

  /** Waits until a whole line of the output contains a match, and returns the first. */
  public MatchResult awaitLine(String regex) {
    Pattern pattern = Pattern.compile("(?:" + regex + ")(?=.*\n)", Pattern.MULTILINE);
    try {
      Testbed.await("a line with " + regex, () -> !isAlive() || pattern.matcher(output()).find());
    } catch (AssertionError e) {
      throw new AssertionError(command + " printed:\n" + output(), e);
    }
    return pattern
        .matcher(output())
        .results()
        .findFirst()
        .orElseThrow(() -> new AssertionError(command + " ended early:\n" + output()));
  }

  /** Waits for the program to end with status 0, and returns its output. */
  public String awaitSuccess() {
    // Polling would take the processor from a program that is being timed.
    assertThat(process.onExit())
        .as(() -> command + " printed:\n" + output())
        .succeedsWithin(Testbed.PATIENCE);
    assertThat(process.exitValue()).as("%s, which printed:%n%s", command, output()).isZero();
    return output();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    try {
      Files.deleteIfExists(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
