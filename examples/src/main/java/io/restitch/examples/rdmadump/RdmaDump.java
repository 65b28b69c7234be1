package io.restitch.examples.rdmadump;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.ParameterException;

/** The entry point: turns arguments into a report, and every way of failing into a sentence. */
public final class RdmaDump {
  private static final int READ_TO_THE_END = 0;
  private static final int FAILED = 1;
  private static final int WRONG_CALL = 2;
  private static final long LAST_WORDS_SECONDS = 2;

  private RdmaDump() {}

  /** Runs the command; see {@code --help}. */
  public static void main(String[] args) {
    var done = new CountDownLatch(1);
    if (List.of(args).contains("-")) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> awaitLastWords(done)));
    }
    var in =
        new FileInputStream(FileDescriptor.in) {
          @Override
          public void
              close() {} // Started without a standard input, the JVM has its own file there.
        };
    int status = run(args, in, new FileOutputStream(FileDescriptor.out), System.err);
    done.countDown();
    if (status != READ_TO_THE_END) {
      System.exit(status); // This sets up the JDK's logging, which a short run would notice.
    }
  }

  /** Ctrl-C ends {@code tcpdump} too, so the input ends and there is a summary to wait for. */
  private static void awaitLastWords(CountDownLatch done) {
    try {
      var _ = done.await(LAST_WORDS_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Runs the command on the given streams, and returns its exit status. */
  static int run(String[] args, InputStream in, OutputStream stdout, PrintStream err) {
    var out = new Output(stdout);
    try {
      try {
        execute(new Syntax(args), in, out, err);
      } finally {
        out.flush();
      }
      return READ_TO_THE_END;
    } catch (Output.ReaderGone e) {
      return READ_TO_THE_END;
    } catch (ParameterException | InvalidPathException e) {
      say(err, String.valueOf(e.getMessage()));
      err.println("Usage: rdmadump [summary|packets|messages|plot] [OPTIONS] FILE (see --help)");
      return WRONG_CALL;
    } catch (Failure e) {
      say(err, String.valueOf(e.getMessage()));
    } catch (OutOfMemoryError e) {
      say(err, "out of memory; allow more, as in JAVA_OPTS=-Xmx1g");
    } catch (RuntimeException | Error e) {
      say(err, "stopped by a fault of its own, which is worth reporting: " + e);
    }
    return FAILED;
  }

  private static void execute(Syntax syntax, InputStream in, Output out, PrintStream err) {
    String information = syntax.information();
    if (information != null) {
      information.lines().forEach(out::line);
    } else {
      new Reading(syntax.options(), out, err).run(in);
    }
  }

  /** Prints one line, in which a file's name or bytes cannot steer the terminal. */
  static void say(PrintStream err, String sentence) {
    var line = new StringBuilder("rdmadump: ");
    for (int i = 0; i < sentence.length(); i++) {
      char c = sentence.charAt(i);
      boolean unsafe = Character.isISOControl(c) || Character.getType(c) == Character.FORMAT;
      line.append(unsafe ? Output.escape(c) : c);
    }
    err.println(line);
  }
}
