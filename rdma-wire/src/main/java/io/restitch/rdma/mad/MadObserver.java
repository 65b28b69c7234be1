package io.restitch.rdma.mad;

import io.restitch.rdma.transport.Arrival;
import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Outcome;
import io.restitch.sequencing.Deadlines;
import org.jspecify.annotations.Nullable;

/** The work of a {@link MadTracker}: reads the datagrams to QPs 0 and 1 as a bystander. */
final class MadObserver implements TransportListener, RmppAssembler.Owner<MadOrigin> {
  // The memos of ended transfers. A receiver forgets an aged or aborted one, so it may restart.
  private static final long SETTLED = 0;
  private static final long MAY_RESTART = 1;

  /** How often other traffic ages transfers out, and lets go of the room that ended ones left. */
  private static final long EXPIRY_INTERVAL_NS = 1_000_000_000;

  private final MadListener listener;
  private final TransferLimits limits;
  private final long maxAgeNs;
  private final MadCounters counters;
  private final MadHeader header = new MadHeader();
  private final RmppHeader rmpp = new RmppHeader();
  private final MadMessage single = new MadMessage();
  private final MadOrigin origin = new MadOrigin();
  private final SessionKey key = new SessionKey();
  private @Nullable RmppAssembler<MadOrigin> assembler; // most captures never need one
  private long nextExpiryNs = Long.MIN_VALUE;

  MadObserver(MadListener listener, TransferLimits limits, long maxAgeNs, MadCounters counters) {
    this.listener = listener;
    this.limits = limits;
    this.maxAgeNs = maxAgeNs;
    this.counters = counters;
  }

  @Override
  public void onDatagram(Flow flow, Packet packet) {
    if (packet.destQp() > Mad.GSI_QP) {
      return;
    }
    int length = packet.payloadLength();
    if (packet.payloadWireLength() != Mad.LENGTH) {
      counters.malformed++;
    } else if (!header.wrap(packet.buffer(), packet.payloadOffset(), length)) {
      counters.unreadable++;
    } else if (header.baseVersion() != Mad.BASE_VERSION) {
      counters.malformed++;
    } else if (!MgmtClass.usesRmpp(header.mgmtClass())
        || (length > RmppHeader.FLAGS
            && !RmppHeader.isActive(packet.buffer(), packet.payloadOffset()))) {
      onSingle(flow, packet);
    } else if (rmpp.wrap(packet.buffer(), packet.payloadOffset(), length)) {
      onRmpp(flow, packet);
    } else {
      counters.unreadable++;
    }
  }

  @Override
  public void onPacket(Flow flow, Packet packet, Arrival arrival) {
    if (assembler != null && packet.timeNs() >= nextExpiryNs) {
      nextExpiryNs = Deadlines.after(packet.timeNs(), EXPIRY_INTERVAL_NS);
      assembler.advance(packet.timeNs());
    }
  }

  @Override
  public void onFinish() {
    if (assembler != null) {
      assembler.close();
    }
  }

  @Override
  public MadOrigin newPeer() {
    return new MadOrigin();
  }

  @Override
  public void onWhole(Transfer<MadOrigin> transfer, MadMessage message) {
    assembler().remember(transfer.key, SETTLED);
    counters.transfers++;
    listener.onTransfer(transfer.peer, message);
  }

  @Override
  public void onGivenUp(Transfer<MadOrigin> transfer, IncompleteTransfer incomplete) {
    boolean mayRestart = incomplete.reason() == DropReason.AGED || transfer.abortStatus != 0;
    assembler().remember(transfer.key, mayRestart ? MAY_RESTART : SETTLED);
    counters.incomplete++;
    listener.onIncomplete(transfer.peer, incomplete);
  }

  @Override
  public void onForgottenEarly() {
    counters.forgottenEarly++;
  }

  private void onSingle(Flow flow, Packet packet) {
    counters.mads++;
    single.wrap(packet.buffer(), packet.payloadOffset(), packet.payloadLength(), Mad.LENGTH, 0);
    listener.onMad(origin.start(flow, packet), single);
  }

  private void onRmpp(Flow flow, Packet packet) {
    int dataOffset = MgmtClass.dataOffset(header.mgmtClass());
    long segment = rmpp.segmentNumber();
    if (rmpp.fault(dataOffset) != 0) {
      counters.malformed++;
    } else if (rmpp.type() == RmppHeader.ACK) {
      counters.acks++;
    } else if (rmpp.type() != RmppHeader.DATA) {
      counters.aborts++;
      // It comes from the receiver with R flipped, or else from the sender.
      noteAbort(keyOf(flow.reversePathId(), header.method() ^ MadMethod.RESPONSE, packet.destQp()));
      noteAbort(keyOf(flow.pathId(), header.method(), packet.deth().srcQp()));
    } else if (segment == 0 || segment > RmppAssembler.MAX_SEGMENTS) {
      counters.malformed++;
    } else {
      counters.segments++;
      onSegment(flow, packet, dataOffset);
    }
  }

  private void onSegment(Flow flow, Packet packet, int dataOffset) {
    RmppAssembler<MadOrigin> transfers = assembler();
    transfers.advance(packet.timeNs());
    Transfer<MadOrigin> transfer =
        transfers.find(keyOf(flow.pathId(), header.method(), packet.deth().srcQp()));
    if (transfer != null && transfer.abortStatus != 0 && rmpp.isFirst()) {
      transfers.giveUp(transfer, DropReason.SUPERSEDED);
      transfer = null;
    }
    if (transfer == null) {
      if (hasEnded(transfers)) {
        counters.repeats++;
        return;
      }
      transfer =
          transfers.open(
              key, dataOffset, packet.buffer(), packet.payloadOffset(), packet.payloadLength());
      transfer.peer.start(flow, packet);
    }
    transfer.peer.advance(packet);
    Outcome outcome =
        transfers.offer(
            transfer, rmpp, packet.buffer(), packet.payloadOffset(), packet.payloadLength());
    counters.repeats += outcome == Outcome.DUPLICATE || outcome == Outcome.CONFLICT ? 1 : 0;
    counters.conflicts += outcome == Outcome.CONFLICT ? 1 : 0;
  }

  private boolean hasEnded(RmppAssembler<MadOrigin> transfers) {
    long memo = transfers.memo(key);
    if (memo == RmppAssembler.NO_MEMO || (memo == MAY_RESTART && rmpp.isFirst())) {
      return false;
    }
    if (!rmpp.isFirst()) { // a sender may go on for longer than a memo lasts
      transfers.remember(key, memo);
    }
    return true;
  }

  /** As in Linux the transfer stays open, since segments on their way may still complete it. */
  private void noteAbort(SessionKey of) {
    Transfer<MadOrigin> transfer = assembler().find(of);
    if (transfer != null) {
      transfer.abortStatus = rmpp.status();
    }
  }

  private SessionKey keyOf(long pathId, int method, int srcQp) {
    return key.transfer(header, method, 0, pathId, 0, srcQp);
  }

  private RmppAssembler<MadOrigin> assembler() {
    if (assembler == null) {
      assembler = new RmppAssembler<>(this, limits, Deadlines.NEVER, maxAgeNs);
    }
    return assembler;
  }
}
