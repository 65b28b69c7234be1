package io.restitch.examples.rdmadump;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** A bar on standard error that appears once a read has lasted a second, and is wiped after it. */
final class Progress implements AutoCloseable {
  private static final long FIRST_NS = TimeUnit.SECONDS.toNanos(1);
  private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final int WIDTH = 24;
  private static final String WIPE = "\033[K";

  private final PrintStream terminal;
  private final long totalBytes;
  private final long startNs;
  private long dueNs;
  private boolean shown;

  /** Follows a read of {@code totalBytes}, or of an unknown number if that is not positive. */
  Progress(PrintStream terminal, long totalBytes, long nowNs) {
    this.terminal = terminal;
    this.totalBytes = totalBytes;
    startNs = nowNs;
    dueNs = nowNs + FIRST_NS;
  }

  /** Tells whether a bar would reach a terminal without getting between the lines of a command. */
  static boolean suits(Command command) {
    boolean printsAsItReads = command == Command.PACKETS || command == Command.MESSAGES;
    try {
      String device = Path.of("/dev/stderr").toRealPath().toString();
      return (device.startsWith("/dev/pts/") || device.startsWith("/dev/tty"))
          && (!printsAsItReads || Files.isRegularFile(Path.of("/dev/stdout")));
    } catch (IOException e) {
      return false; // A pipe has no path.
    }
  }

  void update(long bytes, long frames, long nowNs) {
    if (nowNs - dueNs < 0) {
      return;
    }
    dueNs = nowNs + INTERVAL_NS;
    shown = true;
    double seconds = (nowNs - startNs) / 1e9;
    String line =
        String.format(Locale.ROOT, "%,d frames, %.0f MB/s", frames, bytes / seconds / 1e6);
    if (totalBytes > 0 && bytes > 0) {
      double done = Math.min(1, (double) bytes / totalBytes);
      String bar = "#".repeat((int) (done * WIDTH));
      line =
          String.format(
              Locale.ROOT,
              "[%s] %3d%%  %s, %.0f s left",
              bar + "-".repeat(WIDTH - bar.length()),
              (int) (done * 100),
              line,
              seconds / done - seconds);
    }
    // The cursor goes back to the margin, so that any other output writes over the bar.
    terminal.print(line + WIPE + "\r");
    terminal.flush();
  }

  @Override
  public void close() {
    if (shown) {
      terminal.print(WIPE);
      terminal.flush();
    }
  }
}
