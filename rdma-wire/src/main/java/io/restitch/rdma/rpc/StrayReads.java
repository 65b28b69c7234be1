package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Packet;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Finds the request of a READ for which the transport has none. Only the request says what memory
 * was read.
 *
 * <p>Either the data came first, or two connections between the same hosts asked at the same PSN.
 * The calls then tell which request is whose, or the requests agree.
 */
final class StrayReads {
  private static final int MAX_CANDIDATES = 256;

  /** A READ request of a flow that was not paired yet. */
  static final class Request {
    Flow flow;
    int psn;
    long length;
    int handle;
    long address;

    Request(Flow flow) {
      this.flow = flow;
    }
  }

  private final ChainIndex<Transfer> byPsn = new ChainIndex<>();
  private final ArrayList<Request> recent = new ArrayList<>();
  private int oldest;

  /** Makes data wait for its request. */
  void add(Transfer transfer) {
    byPsn.open(transfer.direction.flow.pathId(), transfer.psn).append(transfer.byHandle);
  }

  /** Remembers a request, in place of the oldest. */
  void add(Flow requester, Packet packet) {
    if (recent.size() < MAX_CANDIDATES) {
      recent.add(new Request(requester));
    }
    Request request = recent.get(oldest);
    oldest = (oldest + 1) % MAX_CANDIDATES;
    request.flow = requester;
    request.psn = packet.psn();
    request.length = packet.reth().dmaLength();
    request.handle = packet.reth().rkey();
    request.address = packet.reth().va();
  }

  /** Returns a request for memory that a call has offered, unless several differ on which. */
  @Nullable Request requestOf(Transfer transfer, OfferedMemory offered) {
    Request match = null;
    for (int i = 0; i < recent.size(); i++) {
      Request request = recent.get(i);
      if (request.psn == transfer.psn
          && fits(request.flow, request.length, transfer)
          && offered.includes(transfer.direction, request.handle, request.address)) {
        if (match != null && (match.handle != request.handle || match.address != request.address)) {
          return null;
        }
        match = request;
      }
    }
    return match;
  }

  /** Returns the data that answers a request, unless there is none or it might be another's. */
  @Nullable Transfer take(Flow requester, int psn, long length) {
    Chain<Transfer> chain = byPsn.find(requester.reversePathId(), psn);
    if (chain == null || chain.size() > MAX_CANDIDATES) {
      return null;
    }
    Transfer match = null;
    for (var link = chain.first(); link != null; link = link.next()) {
      if (fits(requester, length, link.member)) {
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

  private static boolean fits(Flow requester, long length, Transfer transfer) {
    Flow responder = transfer.direction.flow;
    boolean unpaired = requester.reverse() == null && responder.reverse() == null;
    return transfer.wireLength == length
        && requester.reversePathId() == responder.pathId()
        && (unpaired || requester.reverse() == responder);
  }
}
