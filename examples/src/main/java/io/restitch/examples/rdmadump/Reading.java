package io.restitch.examples.rdmadump;

import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.capture.Frame;
import io.restitch.rdma.cm.CmTracker;
import io.restitch.rdma.transport.FlowCounters;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.TransportTracker;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Objects;

/** One pass over a capture: each frame goes to the trackers, whose findings go to a report. */
final class Reading {
  private static final int FRAMES_BETWEEN_LOOKS = 4096;

  private final Options options;
  private final Output out;
  private final PrintStream err;
  private final Census census = new Census();
  private final Packet packet = new Packet();

  Reading(Options options, Output out, PrintStream err) {
    this.options = options;
    this.out = out;
    this.err = err;
  }

  /** Reads to the end, or throws {@link Failure} after reporting what came before the damage. */
  void run(InputStream stdin) {
    Path file = options.file();
    try (Capture capture = file == null ? Capture.open(stdin) : Capture.open(file)) {
      capture.onIdle(out::flush);
      report(capture, file == null ? 0 : file.toFile().length());
    } catch (IOException e) {
      throw new Failure(options.source(), e);
    }
  }

  private void report(Capture capture, long fileBytes) throws IOException {
    TransportTracker transport = TransportTracker.builder().checkIcrc(options.checkIcrc()).build();
    CmTracker cm = CmTracker.builder().attachTo(transport);
    Report report =
        switch (options.command()) {
          case SUMMARY -> new SummaryReport(options, census, out, transport, cm);
          case PACKETS -> new PacketReport(options, census, out);
          case MESSAGES -> new MessageReport(options, census, out);
          case PLOT -> new PlotReport(options, Objects.requireNonNull(options.picture()), census);
        };
    transport.addListener(report);
    report.start(transport);

    IOException damage = null;
    try (var progress = new Progress(err, fileBytes, System.nanoTime())) {
      boolean showProgress = Progress.suits(options.command());
      while (readSome(capture, transport, report)) {
        if (showProgress) {
          progress.update(capture.bytesRead(), census.frames(), System.nanoTime());
        }
      }
    } catch (IOException e) {
      damage = e;
      census.markDamaged();
    }
    transport.finish();
    report.end();
    boolean showedIpoib = options.command() == Command.PACKETS && census.ipoibFrames() > 0;
    if (options.command() != Command.SUMMARY && !showedIpoib) {
      out.flush();
      FlowCounters totals = transport.counters();
      var notes = new ArrayList<>(new Findings(census, count -> count.of(totals)).leftOut());
      notes.addAll(report.leftOut());
      notes.forEach(note -> RdmaDump.say(err, note));
    }
    if (damage != null) {
      throw damage;
    }
  }

  private boolean readSome(Capture capture, TransportTracker transport, Report report)
      throws IOException {
    for (int i = 0; i < FRAMES_BETWEEN_LOOKS; i++) {
      if (!capture.next()) {
        return false;
      }
      take(capture.frame(), transport, report);
    }
    return true;
  }

  private void take(Frame frame, TransportTracker transport, Report report) {
    Packet.Result result = frame.decode(packet);
    census.add(frame, result);
    if (result == Packet.Result.OK) {
      transport.onPacket(packet);
    } else {
      report.onOtherFrame(frame, result);
    }
  }
}
