package io.restitch.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * A test class whose name ends in {@code Fuzz}. It has two static methods: {@code
 * fuzzerTestOneInput(byte[])}, which throws on a fault, and {@code seeds()}, a list of inputs.
 */
public final class FuzzTarget {
  private static final Path SOURCES = Path.of("src", "test", "java");
  private static final Path FINDINGS = Path.of("src", "test", "fuzz");

  private FuzzTarget() {}

  /** Writes the seeds of a target, given by its class name, into a folder for the fuzzer. */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    List<byte[]> seeds = seeds(Class.forName(args[0]));
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Path.of(args[1], "seed-" + i), seeds.get(i));
    }
  }

  /** Returns a test for each target in this module, which runs its seeds and its saved findings. */
  public static List<DynamicTest> replayAll() throws IOException {
    try (Stream<Path> files = Files.walk(SOURCES)) {
      return files
          .map(file -> SOURCES.relativize(file).toString().replace(File.separatorChar, '.'))
          .filter(name -> name.endsWith("Fuzz.java"))
          .map(name -> name.substring(0, name.length() - ".java".length()))
          .sorted()
          .map(name -> DynamicTest.dynamicTest(name, () -> replay(Class.forName(name))))
          .toList();
    }
  }

  private static void replay(Class<?> target) throws Throwable {
    var inputs = new ArrayList<>(seeds(target));
    assertThat(inputs).isNotEmpty();
    Path findings = FINDINGS.resolve(target.getSimpleName());
    if (Files.isDirectory(findings)) {
      try (var files = Files.newDirectoryStream(findings)) {
        for (Path file : files) {
          inputs.add(Files.readAllBytes(file));
        }
      }
    }
    for (byte[] input : inputs) {
      try {
        target.getMethod("fuzzerTestOneInput", byte[].class).invoke(null, (Object) input);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }
  }

  private static List<byte[]> seeds(Class<?> target) throws ReflectiveOperationException {
    var seeds = (List<?>) target.getMethod("seeds").invoke(null);
    return seeds.stream().map(byte[].class::cast).toList();
  }
}
