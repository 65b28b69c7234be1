package io.restitch.examples.rdmadump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.testing.Samples;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command line, the exit statuses, and the ways in which a run can end. */
class RdmaDumpTest {
  private static final Path UD = Samples.recorded("ud");

  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  private int run(InputStream in, OutputStream out, String... args) {
    return RdmaDump.run(args, in, out, new PrintStream(err, true, UTF_8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "--json | name a capture file",
        "packets | name a capture file",
        "pakets a.pcap | 'pakets' is no command",
        "summary a.pcap b.pcap | one capture at a time",
        "--bogus a.pcap | Unknown option: '--bogus'",
        "messages --kind sned a.pcap | 'sned' is no kind",
        "packets --kind send a.pcap | --kind does not go with packets",
        "messages --extract= a.pcap | --extract needs a folder",
        "plot a.pcap | plot needs -o",
        "plot a.pcap -o a.pcap | ends in .png",
        "plot --json a.pcap -o a.png | --json does not go with plot",
        "--qp 16777216 a.pcap | '16777216' is no queue pair",
        "--host example.org a.pcap | 'example.org' is no address",
        "caf\uFFFD.pcap | not in the locale's encoding",
        "--qp , a.pcap | --qp needs a value",
        "--src lid:0 a.pcap | '0' is no LID"
      })
  void aWrongCallHasStatus2(String call, String sentence) {
    Run run = Run.of((Object[]) call.split(" ", -1));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).startsWith("rdmadump: ").contains(sentence, "--help").hasLineCount(2);
  }

  @Test
  void summaryIsTheDefaultAndOptionsGoAnywhere() {
    assertThat(Run.of(UD).ok()).isEqualTo(Run.of("summary", UD));
    assertThat(Run.of("--json=false", UD)).isEqualTo(Run.of(UD));
    assertThat(Run.of("--json", "packets", UD).ok()).isEqualTo(Run.of("packets", UD, "--json"));
  }

  @Test
  void helpAndVersion() {
    Run help = Run.of("--help").ok();
    assertThat(help.out()).contains("messages", "--extract", "Examples:", "tcpdump", "Exit status");
    assertThat(help.lines()).allMatch(line -> line.length() <= 80);
    assertThat(Run.of("plot", "-h")).isEqualTo(help);
    assertThat(Run.of("--version").ok().out()).startsWith("rdmadump ").hasLineCount(1);
  }

  @Test
  void anUnreadableFileHasStatus1(@TempDir Path folder) {
    assertThat(Run.of("no\033such"))
        .isEqualTo(new Run(1, "", "rdmadump: no\\u001bsuch: no such file or folder\n"));
    for (Run run : List.of(Run.of(folder), Run.of("pom.xml"), Run.of("-"))) {
      assertThat(run.status()).isOne();
      assertThat(run.out()).isEmpty();
      assertThat(run.err()).hasLineCount(1).doesNotContain("Exception");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"summary", "packets", "messages"})
  void damageComesAfterWhatPrecedesIt(String command) throws IOException {
    byte[] capture = Edits.bytes("ud");
    Run run = Run.withInput(Arrays.copyOf(capture, capture.length - 9), command, "--json", "-");
    assertThat(run.status()).isOne();
    assertThat(run.err()).startsWith("rdmadump: standard input: ").hasLineCount(1);
    if (command.equals("summary")) {
      assertThat(run.object().get("messages").intValue()).isEqualTo(19);
    } else {
      assertThat(run.lines()).isEqualTo(Run.of(command, "--json", UD).lines().subList(0, 19));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"packets", "messages --json"})
  void linesAppearBeforeTheNextFrameIsAwaited(String command) throws IOException {
    var out = new ByteArrayOutputStream();
    var linesWhenWaiting = new ArrayList<Long>();
    var live =
        new ByteArrayInputStream(Edits.bytes("ud")) {
          @Override
          public synchronized int read(byte[] into, int offset, int length) {
            if (available() == 0) {
              linesWhenWaiting.add(out.toString(UTF_8).lines().count());
            }
            return super.read(into, offset, length);
          }
        };
    assertThat(run(live, out, (command + " -").split(" ", -1))).isZero();
    assertThat(linesWhenWaiting).startsWith(20L);
  }

  @Test
  void randomDamageBreaksNoPromise() throws IOException {
    var random = new Random(1);
    for (byte[] capture : RdmaDumpFuzz.seeds()) {
      for (int round = 0; round < 5; round++) {
        RdmaDumpFuzz.fuzzerTestOneInput(capture);
        for (int i = 0; i < 10; i++) {
          capture[random.nextInt(capture.length)] = (byte) random.nextInt();
        }
      }
    }
  }

  @Test
  void aClosedPipeEndsItQuietly() throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    try (OutputStream out = Channels.newOutputStream(pipe.sink())) {
      String file = Samples.recorded("nfs3-lossy").toString();
      assertThat(run(InputStream.nullInputStream(), out, "packets", "--json", file)).isZero();
    }
    assertThat(err.size()).isZero();
  }

  @Test
  void aFullDiskIsAnError() {
    var full =
        new OutputStream() {
          @Override
          public void write(int b) throws IOException {
            throw new IOException("No space left on device");
          }
        };
    assertThat(run(InputStream.nullInputStream(), full, UD.toString())).isOne();
    assertThat(err.toString(UTF_8))
        .isEqualTo("rdmadump: cannot write the output: No space left on device\n");
  }

  @Test
  @SuppressWarnings("InputStreamSlowMultibyteRead") // It never gives a byte.
  void runningOutOfMemoryIsASentence() {
    var in =
        new InputStream() {
          @Override
          public int read() {
            throw new OutOfMemoryError();
          }
        };
    assertThat(run(in, OutputStream.nullOutputStream(), "-")).isOne();
    assertThat(err.toString(UTF_8)).contains("out of memory", "JAVA_OPTS").hasLineCount(1);
  }
}
