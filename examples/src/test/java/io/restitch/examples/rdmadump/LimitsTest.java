package io.restitch.examples.rdmadump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.restitch.examples.rdmadump.Floods.Flood;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tool in a process of its own, with a heap of 128 MB. */
class LimitsTest {
  private static final int COUNT = 70_000;

  @TempDir Path folder;

  private interface Input {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Returns the summary with the rows of the honest flow's queue pair. */
  private Run summarize(Input input) throws IOException, InterruptedException {
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    var command =
        List.of(
            java, "-Xmx128m", "-cp", classPath, RdmaDump.class.getName(), "--json", "--qp=17", "-");
    Process tool =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try (OutputStream in = tool.getOutputStream()) {
      input.writeTo(in);
    } catch (IOException | UncheckedIOException refused) {
      // The status and the output tell whether it was right to stop reading.
    }
    return new Run(tool.waitFor(), Files.readString(out, UTF_8), Files.readString(err, UTF_8));
  }

  @Test
  void everyFloodAtOnceEndsInReportedDropsAndSparesTheHonestFlow() throws Exception {
    JsonNode summary =
        summarize(in -> Floods.write(EnumSet.allOf(Flood.class), COUNT, in)).ok().object();
    assertThat(summary.get("messages").intValue()).isEqualTo(COUNT / Floods.BETWEEN / 2);
    assertThat(summary.get("incomplete").intValue()).isZero();
    assertThat(summary.at("/cm/dropped").intValue()).isPositive();
    assertThat(summary.at("/cm/dropped").intValue() + summary.at("/cm/unfinished").intValue())
        .isEqualTo(COUNT);
    assertThat(summary.at("/mad/incomplete").intValue()).isEqualTo(COUNT);
    assertThat(summary.at("/rpc/incomplete").intValue()).isEqualTo(COUNT);
    assertThat(summary.at("/ucx/gaps").intValue()).isEqualTo(COUNT);
  }

  @Test
  void aGzipBombIsRefused() throws Exception {
    byte[] zeros = Edits.gzipped(new byte[1 << 24]);
    Run run =
        summarize(
            in -> {
              in.write(Edits.gzipped(Traffic.capture(_ -> {})));
              for (int member = 0; member < 1000; member++) {
                in.write(zeros);
              }
            });
    assertThat(run.status()).isOne();
    assertThat(run.err()).hasLineCount(1).doesNotContain("Exception", "memory");
  }
}
