package io.restitch.examples.rdmadump;

import static java.lang.Integer.toUnsignedLong;

import io.restitch.rdma.rpc.IncompleteRpc;
import io.restitch.rdma.rpc.Rpc;
import io.restitch.rdma.rpc.RpcDropReason;
import io.restitch.rdma.rpc.RpcHandler;
import io.restitch.rdma.rpc.RpcHeader;
import io.restitch.rdma.rpc.RpcMessage;

/** The lines of the kind {@code rpc}. */
final class RpcLines implements RpcHandler {
  /** Every byte of a reply came, but nothing tells where in it the write chunks belong. */
  private enum Placement {
    UNPLACED_CHUNKS
  }

  private final MessageLines lines;

  RpcLines(MessageLines lines) {
    this.lines = lines;
  }

  @Override
  public void onMessage(RpcMessage rpc) {
    if (!begin(rpc)) {
      return;
    }
    if (rpc.looseChunks() == 0) {
      end(rpc, lines.whole(rpc.buffer(), rpc.offset(), rpc.length(), rpc.wireLength()));
    } else {
      Line line = lines.partial(rpc.wireLength(), Placement.UNPLACED_CHUNKS).nothingMissing();
      end(rpc, line.number("looseChunks", rpc.looseChunks()));
    }
  }

  @Override
  public void onIncomplete(IncompleteRpc rpc) {
    if (begin(rpc)) {
      Line line = lines.partial(rpc.wireLength(), rpc.reason());
      end(rpc, line.missing(rpc.rangeCount(), rpc::firstMissing, rpc::lastMissing));
    }
  }

  @Override
  public void onError(Rpc rpc, RpcHeader header) {
    if (begin(rpc)) {
      header.appendTo(lines.detail());
      end(rpc, lines.partial(0, RpcDropReason.REFUSED).nothingMissing());
    }
  }

  private boolean begin(Rpc rpc) {
    return lines.begin(Kind.RPC, rpc.flow(), rpc.psn(), rpc.frame(), rpc.timeNs());
  }

  private void end(Rpc rpc, Line line) {
    line.text("type", rpc.isCall() ? "call" : "reply").hex("xid", toUnsignedLong(rpc.xid()));
    if (rpc.hasProcedure()) {
      line.number("program", toUnsignedLong(rpc.program()));
      line.number("version", toUnsignedLong(rpc.version()));
      line.number("procedure", toUnsignedLong(rpc.procedure()));
    }
    String name = rpc.procedureName();
    if (name != null) {
      line.text("name", name);
    }
    if (rpc.hasLatency()) {
      line.number("latencyNs", rpc.latencyNs());
    }
    lines.end();
  }
}
