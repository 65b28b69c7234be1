package io.restitch.rdma.ud;

import io.restitch.rdma.link.Address;
import io.restitch.sequencing.Deadlines;
import io.restitch.sequencing.SendWindow;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;

/**
 * An endpoint's send side, by UCX's rules: the congestion window, when to ask for an ack, and when
 * to go back and resend.
 *
 * <p>The timers run from the last advancing ack, or from a send with nothing in flight. UCX
 * restarts them at every send, so a steady trickle puts a resend off until the peer times out.
 *
 * <p>Sends take no time argument. The timers start from the {@link #stamp} that follows them, so a
 * long pause before a send cannot look like a silent peer.
 */
final class Outbound {
  private static final SerialSpace PSNS = SerialSpace.BITS_16;
  private static final int MIN_CWND = 2;
  private static final int RESENDS_PER_ACK = 4;

  private final Shared shared;
  private final PacketPool pool;
  private final Address peer;
  private final Inbound inbound;
  private final SendWindow window;
  private final SendWindow.Transmitter resender = this::resend;

  // As in UCX, this allows one packet less in flight than its value, except at the start.
  private int cwnd = MIN_CWND;

  private boolean requestDue;
  private boolean lastRequested;
  private boolean nacked;
  private boolean resending;
  private boolean resendDue;
  private int resendEnd;

  private boolean progressed;
  private long progressNs;

  Outbound(Shared shared, Address peer, Inbound inbound) {
    this.shared = shared;
    this.pool = shared.sent;
    this.peer = peer;
    this.inbound = inbound;
    Settings settings = shared.settings;
    window =
        SendWindow.builder(PSNS)
            .firstSequence(Neth.FIRST_PSN)
            .capacity(settings.maxWindow())
            .timeoutNs(settings.tickNs(), Math.max(settings.tickNs(), settings.peerTimeoutNs() / 3))
            .maxRetries(Integer.MAX_VALUE)
            .onRelease((_, slot) -> shared.sent.release((int) slot))
            .build();
    window.congestionWindow(MIN_CWND);
  }

  /** Tells whether data may go. One packet always may, so that stalled peers starve nobody. */
  boolean hasRoom() {
    return window.available() > 0 && (window.inFlight() == 0 || pool.hasRoom(1));
  }

  /** Returns the flags of the next data packet: it asks for an ack at a quarter and when full. */
  int dataFlags() {
    boolean quarter = window.inFlight() + 1 == (window.congestionWindow() + 1) / 4;
    boolean full = window.available() == 1 || !pool.hasRoom(2);
    return requestDue || quarter || full ? Neth.ACK_REQ : 0;
  }

  /** Numbers and sends the packet in the spare slot, or returns false and changes nothing. */
  boolean send(int slot, int flags) {
    if (!transmit(slot, window.nextSequence())) {
      return false;
    }
    keep(slot);
    lastRequested = flags != 0;
    requestDue &= !lastRequested;
    return true;
  }

  /** Sends the CREQ, CREP or keepalive in the spare slot, as soon as the link has room. */
  void sendControl(int slot, int flags) {
    if (!send(slot, flags)) {
      keep(slot);
      startResend();
    }
  }

  SendWindow.Ack onAck(int ackPsn) {
    SendWindow.Ack ack = window.ack(ackPsn, shared.nowNs);
    if (ack == SendWindow.Ack.ADVANCED) {
      cwnd = Math.min(cwnd + 1, shared.settings.maxWindow() + 1);
      window.congestionWindow(cwnd - 1);
      progressed = true;
      resendDue = resending;
    }
    return ack;
  }

  /**
   * A NACK starts no resend. It shows that the peer is alive, and so permits long packets in one.
   */
  void onNack() {
    nacked = true;
  }

  /** Asks for an ack of all that is in flight, unless that has been done. */
  void requestAck() {
    requestDue |= !lastRequested && window.inFlight() > 0;
  }

  /** Starts the timers for what has happened since the last call. */
  void stamp(long nowNs) {
    if (progressed) {
      progressed = false;
      progressNs = nowNs;
      window.restartTimer(nowNs);
    }
  }

  boolean hasTimedOut(long nowNs) {
    return window.inFlight() > 0 && nowNs >= timeoutNs();
  }

  /** Asks for an ack after one tick, and goes back if two more bring none. */
  void runTimer(long nowNs) {
    if (window.poll(nowNs) == SendWindow.Timer.QUIET) {
      return;
    }
    requestDue = true;
    if (window.retries() > 1) {
      cwnd = Math.max(MIN_CWND, cwnd / 2);
      // Nothing new goes until an ack advances.
      window.congestionWindow(Math.min(cwnd - 1, window.inFlight()));
      startResend();
    } else if (!resending) {
      window.cancelResend();
    }
  }

  /** Resends what is due and allowed. Returns false if the link had no room for all of it. */
  boolean resendIfDue() {
    if (!resendDue) {
      return true;
    }
    resendDue = false;
    window.resend(resender);
    nacked &= resendDue;
    if (window.dueForResend() <= PSNS.distance(resendEnd, window.nextSequence())) {
      resending = false;
      window.cancelResend();
    }
    return !resendDue;
  }

  boolean wantsAck() {
    return requestDue && window.inFlight() > 0;
  }

  /** Sends a bare ack, with the NACK and the request that are due. */
  boolean sendAck(int destId) {
    boolean request = wantsAck();
    int flags = inbound.nackFlag() | (request ? Neth.ACK_REQ : 0);
    NethWriter writer = shared.writer.wrap(shared.bareAck, 0);
    writer.ack(destId, flags).psn(window.nextSequence()).ackPsn(inbound.ackPsn());
    if (!shared.link.send(peer, shared.bareAck, 0, Neth.LENGTH)) {
      return false;
    }
    inbound.acked(true);
    lastRequested |= request;
    requestDue = false;
    return true;
  }

  /** Returns when a timer is next due, while packets are in flight. */
  long deadlineNs() {
    return Math.min(window.deadlineNs(), timeoutNs());
  }

  SendWindow window() {
    return window;
  }

  void close() {
    window.reset(window.nextSequence());
  }

  private long timeoutNs() {
    return Deadlines.after(progressNs, shared.settings.peerTimeoutNs());
  }

  private void keep(int slot) {
    progressed |= window.inFlight() == 0;
    window.send(slot, shared.nowNs);
    pool.take();
  }

  private void startResend() {
    window.rewind();
    resendEnd = window.nextSequence();
    resending = true;
    resendDue = true;
  }

  private boolean resend(int psn, long handle) {
    int slot = (int) handle;
    if (!PSNS.isBefore(psn, resendEnd) || (!nacked && pool.length(slot) > shared.creqLength)) {
      return false;
    }
    boolean request = psn == window.oldestSequence() || psn % RESENDS_PER_ACK == 0;
    shared.writer.wrap(pool.buffer(slot), 0).ackRequested(request);
    if (!transmit(slot, psn)) {
      resendDue = true;
      return false;
    }
    return true;
  }

  private boolean transmit(int slot, int psn) {
    MemorySegment packet = pool.buffer(slot);
    shared.writer.wrap(packet, 0).psn(psn).ackPsn(inbound.ackPsn());
    if (!shared.link.send(peer, packet, 0, pool.length(slot))) {
      return false;
    }
    inbound.acked(false);
    return true;
  }
}
