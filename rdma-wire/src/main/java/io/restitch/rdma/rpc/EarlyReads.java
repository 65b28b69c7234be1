package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.Flow;
import org.jspecify.annotations.Nullable;

/** The data of READs that came before their requests, which alone say what memory was read. */
final class EarlyReads {
  private static final int MAX_CANDIDATES = 256;

  private final Index<Piece> byPsn = new Index<>();

  void add(Piece piece) {
    byPsn.open(piece.direction.flow.pathId(), piece.psn).append(piece.byHandle);
  }

  /** Returns the data that answers a request, unless there is none or it might be another's. */
  @Nullable Piece take(Flow requester, int psn, long length) {
    Chain<Piece> chain = byPsn.find(requester.reversePathId(), psn);
    if (chain == null || chain.size() > MAX_CANDIDATES) {
      return null;
    }
    Piece match = null;
    for (var link = chain.first(); link != null; link = link.next()) {
      Flow responder = link.member.direction.flow;
      boolean unpaired = requester.reverse() == null && responder.reverse() == null;
      if (link.member.wireLength == length && (unpaired || requester.reverse() == responder)) {
        if (match != null) {
          return null;
        }
        match = link.member;
      }
    }
    if (match != null) {
      match.byHandle.unlink();
    }
    return match;
  }
}
