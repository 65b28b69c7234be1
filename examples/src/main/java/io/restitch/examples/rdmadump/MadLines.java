package io.restitch.examples.rdmadump;

import io.restitch.rdma.cm.CmMad;
import io.restitch.rdma.mad.IncompleteTransfer;
import io.restitch.rdma.mad.MadHeader;
import io.restitch.rdma.mad.MadListener;
import io.restitch.rdma.mad.MadMessage;
import io.restitch.rdma.mad.MadOrigin;
import io.restitch.rdma.mad.MadPrinter;
import io.restitch.rdma.mad.MgmtClass;

/** The lines of the kinds {@code cm}, {@code mad} and {@code rmpp}. */
final class MadLines implements MadListener {
  private final MessageLines lines;
  private final MadPrinter printer = new MadPrinter();

  MadLines(MessageLines lines) {
    this.lines = lines;
  }

  /** Tells a CM message from any other MAD. Of one that is cut, only the class can be asked. */
  private static boolean isCm(MadMessage mad) {
    return mad.header().mgmtClass() == MgmtClass.CM
        && (mad.isCut() || CmMad.check(mad.buffer(), mad.offset(), mad.length()) == null);
  }

  @Override
  public void onMad(MadOrigin origin, MadMessage mad) {
    if (!begin(isCm(mad) ? Kind.CM : Kind.MAD, origin)) {
      return;
    }
    Line line = lines.whole(mad.buffer(), mad.offset(), mad.length(), mad.wireLength());
    CmMad cm = CmMad.decode(mad.buffer(), mad.offset(), mad.length()).orElse(null);
    if (cm == null) {
      printer.appendTo(lines.detail(), mad.buffer(), mad.offset(), mad.length());
    } else {
      line.text("type", cm.message().type().name());
      cm.appendTo(lines.detail());
    }
    lines.end();
  }

  @Override
  public void onTransfer(MadOrigin origin, MadMessage m) {
    if (begin(Kind.RMPP, origin)) {
      Line line = lines.whole(m.buffer(), m.dataOffset(), m.dataLength(), m.dataWireLength());
      line.number("segments", m.segmentCount());
      end(m.header());
    }
  }

  @Override
  public void onIncomplete(MadOrigin origin, IncompleteTransfer m) {
    if (begin(Kind.RMPP, origin)) {
      Line line = lines.partial(m.receivedBytes(), m.reason());
      line.missing(m.rangeCount(), m::firstMissing, m::lastMissing);
      if (m.abortStatus() != 0) {
        line.number("abortStatus", m.abortStatus());
      }
      end(m.header());
    }
  }

  private boolean begin(Kind kind, MadOrigin origin) {
    return lines.begin(kind, origin.flow(), origin.psn(), origin.frame(), origin.timeNs());
  }

  private void end(MadHeader header) {
    header.appendTo(lines.detail());
    lines.end();
  }
}
