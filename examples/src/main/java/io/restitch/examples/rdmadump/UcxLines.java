package io.restitch.examples.rdmadump;

import io.restitch.rdma.ud.UdListener;
import io.restitch.rdma.ud.UdMessage;
import io.restitch.rdma.ud.UdStream;
import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Missing;

/** The lines of the kind {@code ucx}, whose PSNs are UCX's own. */
final class UcxLines implements UdListener {
  private final MessageLines lines;
  private final Census census;

  UcxLines(MessageLines lines, Census census) {
    this.lines = lines;
    this.census = census;
  }

  @Override
  public void onMessage(UdMessage m) {
    if (begin(m.stream(), m.psn(), m.frame(), m.timeNs())) {
      Line line = lines.whole(m.buffer(), m.offset(), m.length(), m.wireLength());
      end(line.number("amId", m.amId()), m.stream());
    }
  }

  /** No frame belongs to a gap, so it has the one at which it was given up. */
  @Override
  public void onGap(UdStream stream, DropReason reason, Missing missing) {
    if (begin(stream, missing.first(0), census.frames(), census.lastNs())) {
      Line line = lines.partial(0, reason);
      end(line.missing(missing.rangeCount(), missing::first, missing::last), stream);
    }
  }

  private boolean begin(UdStream s, int psn, long frame, long timeNs) {
    return lines.begin(Kind.UCX, s.source(), s.destination(), s.destQp(), psn, frame, timeNs);
  }

  private void end(Line line, UdStream stream) {
    line.number("srcQp", stream.sourceQp()).number("destId", stream.destId());
    lines.end();
  }
}
