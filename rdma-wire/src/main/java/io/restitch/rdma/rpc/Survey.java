package io.restitch.rdma.rpc;

import io.restitch.reassembly.RangeSet;
import io.restitch.sequencing.SerialSpace;
import java.util.ArrayList;
import org.agrona.collections.IntArrayList;

/**
 * Finds the pieces that fill a plan's segments. It touches no bytes, so a length in a header costs
 * no memory until that much has come.
 *
 * <p>Memory holds what was last put there, so the latest piece by PSN wins, and no piece after the
 * reply counts. A byte of a piece fills one place only.
 */
final class Survey {
  /** How many pieces under one R_Key are passed over in looking for a piece or for its place. */
  private static final int MAX_PASSED = 8192;

  private static final SerialSpace PSNS = SerialSpace.BITS_24;
  private static final int MAX_REORDERING = 1 << 16;

  /** The pieces found, segment by segment and the latest first, and the segment of each. */
  final ArrayList<Piece> pieces = new ArrayList<>();

  final IntArrayList segments = new IntArrayList();

  /** What has come of the segment that was looked at last. */
  final RangeSet filled = new RangeSet(2);

  int firstPsn;
  int lastPsn;
  long firstArrival;

  private final Index<Piece> reads = new Index<>();
  private final Index<Piece> writes = new Index<>();
  private long surveys;

  /** Files a piece in PSN order, unless too many later ones are there already. */
  boolean file(Piece piece, boolean isRead, int handle) {
    Chain<Piece> chain = (isRead ? reads : writes).open(piece.direction.flow.id(), handle);
    var previous = chain.last();
    for (int passed = 0; previous != null; previous = previous.previous()) {
      int ahead = PSNS.distance(piece.psn, previous.member.psn);
      if (ahead <= 0 || ahead > MAX_REORDERING) {
        break;
      }
      if (++passed > MAX_PASSED) {
        return false;
      }
    }
    chain.insertAfter(previous, piece.byHandle);
    return true;
  }

  void begin() {
    surveys++;
    pieces.clear();
    segments.clear();
    firstArrival = Long.MAX_VALUE;
  }

  /** Looks for one segment's pieces, and returns how many of its bytes are missing. */
  long look(Pending message, Plan plan, int segment) {
    Index<Piece> index = message.isCall ? reads : writes;
    Chain<Piece> chain = index.find(message.direction.flow.id(), plan.handle(segment));
    long address = plan.address(segment);
    long length = plan.length(segment);
    boolean fenced = message.fence() != null;
    filled.clear();
    int passed = 0;
    var link = chain == null ? null : chain.last();
    for (; link != null && passed < MAX_PASSED; link = link.previous()) {
      Piece piece = link.member;
      long start = piece.startIn(address, length);
      long end = piece.endIn(address, length);
      if (start == end
          || (fenced && !PSNS.isBefore(piece.psn, PSNS.wrap(message.replyPsn)))
          || filled.covers(start, end)
          || !spend(piece, end - start)) {
        passed++;
        continue;
      }
      add(piece, segment);
      filled.add(start, end);
      if (filled.covers(0, length)) {
        return 0;
      }
    }
    long missing = length;
    for (int i = 0; i < filled.count(); i++) {
      missing -= filled.end(i) - filled.start(i);
    }
    return missing;
  }

  /** Looks for every segment, last first, and returns the first that lacks bytes or else -1. */
  int lookFrom(int last, Pending message, Plan plan) {
    begin();
    for (int segment = last; segment >= 0; segment--) {
      message.wantedBytes = look(message, plan, segment);
      if (message.wantedBytes > 0) {
        return segment;
      }
    }
    return -1;
  }

  private boolean spend(Piece piece, long bytes) {
    if (piece.survey != surveys) {
      piece.survey = surveys;
      piece.unspent = piece.wireLength;
    }
    if (piece.unspent < bytes) {
      return false;
    }
    piece.unspent -= bytes;
    return true;
  }

  private void add(Piece piece, int segment) {
    if (pieces.isEmpty() || PSNS.isBefore(piece.psn, firstPsn)) {
      firstPsn = piece.psn;
    }
    if (pieces.isEmpty() || PSNS.isAfter(piece.psn, lastPsn)) {
      lastPsn = piece.psn;
    }
    firstArrival = Math.min(firstArrival, piece.arrival);
    pieces.add(piece);
    segments.addInt(segment);
  }
}
