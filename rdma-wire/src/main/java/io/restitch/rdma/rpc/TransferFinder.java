package io.restitch.rdma.rpc;

import io.restitch.reassembly.RangeSet;
import io.restitch.sequencing.SerialSpace;
import java.util.ArrayList;
import org.agrona.collections.IntArrayList;

/**
 * Finds the transfers that fill a layout's segments. It touches no bytes, so a length in a header
 * costs no memory until that much has come.
 *
 * <p>Memory holds what was last put there, so the latest transfer by PSN wins, and no transfer
 * after the reply counts. A byte of a transfer fills one place only.
 */
final class TransferFinder {
  /**
   * How many transfers under one R_Key are passed over in looking for a transfer or for its place.
   */
  private static final int MAX_PASSED = 8192;

  private static final SerialSpace PSNS = SerialSpace.BITS_24;
  private static final int MAX_REORDERING = 1 << 16;

  /** The transfers found, segment by segment and the latest first, and the segment of each. */
  final ArrayList<Transfer> transfers = new ArrayList<>();

  final IntArrayList segments = new IntArrayList();

  /** What has come of the segment that was looked at last. */
  final RangeSet filled = new RangeSet(2);

  private final ChainIndex<Transfer> reads = new ChainIndex<>();
  private final ChainIndex<Transfer> writes = new ChainIndex<>();
  private long searches;
  private int firstPsn;
  private int lastPsn;
  private long firstUnwrappedPsn;
  private long firstArrival;

  /** Files a transfer in PSN order, unless too many later ones are there already. */
  boolean file(Transfer transfer, boolean isRead, int handle) {
    Chain<Transfer> chain = (isRead ? reads : writes).open(transfer.direction.flow.id(), handle);
    var previous = chain.last();
    for (int passed = 0; previous != null; previous = previous.previous()) {
      int ahead = PSNS.distance(transfer.psn, previous.member.psn);
      if (ahead <= 0 || ahead > MAX_REORDERING) {
        break;
      }
      if (++passed > MAX_PASSED) {
        return false;
      }
    }
    chain.insertAfter(previous, transfer.byHandle);
    return true;
  }

  void begin() {
    searches++;
    transfers.clear();
    segments.clear();
    firstUnwrappedPsn = Long.MAX_VALUE;
    firstArrival = Long.MAX_VALUE;
  }

  /** Returns the lowest PSN of the transfers found, even if that is from before a wrap. */
  long firstPsn(Direction responder) {
    return Math.min(firstUnwrappedPsn, responder.psns.unwrap(firstPsn));
  }

  long lastPsn(Direction responder) {
    return responder.psns.unwrap(lastPsn);
  }

  long firstArrival() {
    return firstArrival;
  }

  /** Looks for one segment's transfers, and returns how many of its bytes are missing. */
  long look(PendingRpc message, ChunkLayout layout, int segment) {
    ChainIndex<Transfer> index = message.isCall ? reads : writes;
    Chain<Transfer> chain = index.find(message.direction.flow.id(), layout.handle(segment));
    long address = layout.address(segment);
    long length = layout.length(segment);
    boolean replied = message.replier() != null;
    filled.clear();
    int passed = 0;
    var link = chain == null ? null : chain.last();
    for (; link != null && passed < MAX_PASSED; link = link.previous()) {
      Transfer transfer = link.member;
      long start = transfer.startIn(address, length);
      long end = transfer.endIn(address, length);
      if (start == end
          || (replied && !PSNS.isBefore(transfer.psn, PSNS.wrap(message.replyPsn)))
          || filled.covers(start, end)
          || !spend(transfer, end - start)) {
        passed++;
        continue;
      }
      add(transfer, segment);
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
  int lookFrom(int last, PendingRpc message, ChunkLayout layout) {
    begin();
    for (int segment = last; segment >= 0; segment--) {
      message.wantedBytes = look(message, layout, segment);
      if (message.wantedBytes > 0) {
        return segment;
      }
    }
    return -1;
  }

  private boolean spend(Transfer transfer, long bytes) {
    if (transfer.search != searches) {
      transfer.search = searches;
      transfer.unspent = transfer.wireLength;
    }
    if (transfer.unspent < bytes) {
      return false;
    }
    transfer.unspent -= bytes;
    return true;
  }

  private void add(Transfer transfer, int segment) {
    if (transfers.isEmpty() || PSNS.isBefore(transfer.psn, firstPsn)) {
      firstPsn = transfer.psn;
    }
    if (transfers.isEmpty() || PSNS.isAfter(transfer.psn, lastPsn)) {
      lastPsn = transfer.psn;
    }
    if (transfer.responder != null) {
      firstUnwrappedPsn = Math.min(firstUnwrappedPsn, transfer.unwrappedPsn);
    }
    firstArrival = Math.min(firstArrival, transfer.arrival);
    transfers.add(transfer);
    segments.addInt(segment);
  }
}
