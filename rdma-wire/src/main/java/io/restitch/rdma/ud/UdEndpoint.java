package io.restitch.rdma.ud;

import io.restitch.rdma.link.Address;
import io.restitch.sequencing.Arguments;
import io.restitch.sequencing.Deadlines;
import io.restitch.sequencing.SendWindow;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * One end of a reliable, ordered connection, made by a {@link UdInterface}.
 *
 * <p>A send copies its bytes, so the caller's buffer is free on return. Acks, resends and timeouts
 * happen in {@link UdInterface#poll}. An endpoint belongs to its interface's thread, and any
 * handler may call it.
 */
public final class UdEndpoint implements AutoCloseable {
  /** How far a connection has come. */
  public enum State {
    /** The peer's endpoint is not known yet, so sends are back pressured. */
    CONNECTING,
    /** Data can flow. */
    CONNECTED,
    /** It has ended, and the close handler has heard why. */
    CLOSED
  }

  /** The answer to a send or a flush. */
  public enum Result {
    /** It is done. */
    OK,
    /** Not yet: poll the interface and call again. */
    BACK_PRESSURED,
    /** The endpoint is closed, so it will never be done. */
    CLOSED
  }

  /** Why an endpoint ended. */
  public enum CloseReason {
    /** The application closed it or its interface. */
    CLOSED,
    /** No ack advanced within the peer timeout. */
    TIMED_OUT,
    /** The peer asked for the same connection from a new endpoint. */
    PEER_RESTARTED,
    /** Its peer had not acknowledged the CREP when a newer connection needed its place. */
    EVICTED
  }

  private final Shared shared;
  private final Connections connections;
  private final int id;
  private final Address peer = new Address();
  private final Inbound inbound;
  private final Outbound outbound;
  private final Alarms.Alarm alarm = new Alarms.Alarm(this);

  private State state = State.CONNECTING;
  private int peerId = Neth.NULL_ID;
  private boolean scheduled;
  private boolean heard;
  private long keepaliveNs = Deadlines.NEVER;

  UdEndpoint(Shared shared, Connections connections, int id) {
    this.shared = shared;
    this.connections = connections;
    this.id = id;
    inbound = new Inbound(shared, this);
    outbound = new Outbound(shared, peer, inbound);
  }

  /**
   * Sends an active message to the peer's handler for {@code amId}.
   *
   * @param amId from 0 to {@link Neth#MAX_AM_ID}
   * @param length at most {@link UdInterface#maxMessageBytes}
   */
  public Result send(int amId, MemorySegment buffer, long offset, int length) {
    Arguments.within("amId", amId, 0, Neth.MAX_AM_ID);
    int slot = copyIn(Neth.LENGTH, buffer, offset, length);
    if (slot < 0) {
      return refusal();
    }
    int flags = outbound.dataFlags();
    shared.writer.wrap(shared.sent.buffer(slot), 0).activeMessage(peerId, amId, flags);
    return sendData(slot, flags);
  }

  /**
   * Writes to memory that the peer has {@linkplain UdInterface#expose exposed}, in order with the
   * active messages. The wire format has no way to tell the sender of a refused PUT.
   *
   * @param length at most {@link UdInterface#maxPutBytes}
   */
  public Result put(long rva, MemorySegment buffer, long offset, int length) {
    int slot = copyIn(Neth.LENGTH + PutHeader.LENGTH, buffer, offset, length);
    if (slot < 0) {
      return refusal();
    }
    int flags = outbound.dataFlags();
    writePut(slot, rva, flags);
    return sendData(slot, flags);
  }

  /** Answers {@code OK} once the peer has acknowledged everything sent, and asks it to if not. */
  public Result flush() {
    return state == State.CONNECTED && inFlight() == 0 ? Result.OK : refusal();
  }

  /**
   * Connects an endpoint from {@link UdInterface#createEndpoint} to one whose address and id came
   * out of band. The peer does the same, and nothing is sent.
   */
  public void connectTo(Address address, int endpointId) {
    Arguments.within("endpointId", endpointId, 0, Neth.NULL_ID - 1);
    if (state != State.CONNECTING || inFlight() > 0) {
      throw new IllegalStateException("not a new endpoint from createEndpoint(): " + this);
    }
    peer.set(address);
    bind(endpointId, Neth.FIRST_PSN - 1);
  }

  /**
   * Ends the connection at once; {@link #flush} first to lose nothing. The wire format has no
   * disconnect, so the peer finds out by its timeout. Repeats do nothing.
   */
  @Override
  public void close() {
    try {
      if (state == State.CONNECTED) {
        outbound.sendAck(peerId);
      }
    } finally {
      end(CloseReason.CLOSED);
    }
  }

  /** Returns how far the connection has come. */
  public State state() {
    return state;
  }

  /** Returns the id that the peer's packets carry. */
  public int id() {
    return id;
  }

  /** Returns the peer endpoint's id, or {@link Neth#NULL_ID} until it is known. */
  public int peerId() {
    return peerId;
  }

  /** Returns the peer's address. The caller must not change it. */
  public Address peer() {
    return peer;
  }

  /** Returns how many packets are sent and not acknowledged. */
  public int inFlight() {
    return outbound.window().inFlight();
  }

  /** Returns how many packets may be in flight now. */
  public int congestionWindow() {
    return outbound.window().congestionWindow();
  }

  /** Returns how many packets have been sent again. */
  public long resent() {
    return outbound.window().resent();
  }

  /** Returns how many received packets wait behind a gap. */
  public int held() {
    return inbound.held();
  }

  /** Prints the state of both directions. */
  @Override
  public String toString() {
    return "id=%d peerId=%d %s sending(%s) receiving(%s)"
        .formatted(id, peerId, state, outbound.window(), inbound);
  }

  /** Sends the CREQ. */
  void request(Address to, int connSn) {
    peer.set(to);
    int slot = shared.sent.spare(shared.creqLength);
    int qp = shared.link.address().qp();
    writeControl(slot, 0).request(shared.port, qp, id).connSn(connSn);
    sendControl(slot, 0);
  }

  /** Takes the peer's CREQ, which stands for an ack of our own, and sends the CREP. */
  void reply(Address from, int endpointId, int psn) {
    if (inFlight() == 0) {
      peer.set(from);
    }
    bind(endpointId, psn);
    int slot = shared.sent.spare(Neth.LENGTH + ControlHeader.LENGTH);
    writeControl(slot, Neth.ACK_REQ).reply(id);
    sendControl(slot, Neth.ACK_REQ);
  }

  /** Takes the CREP that answers our CREQ. */
  void answered(int endpointId, Neth crep) {
    bind(endpointId, crep.psn());
    inbound.note(crep);
  }

  /** Takes a well-formed packet from the peer of a connected endpoint. */
  void receive(Neth neth, MemorySegment buffer, long offset, int length) {
    heard = true;
    schedule();
    inbound.note(neth);
    if (neth.nack()) {
      outbound.onNack();
    }
    SendWindow.Ack ack = outbound.onAck(neth.ackPsn());
    if (ack == SendWindow.Ack.ADVANCED) {
      connections.confirm(this);
    } else if (ack != SendWindow.Ack.REPEATED) {
      UdDrop reason = ack == SendWindow.Ack.STALE ? UdDrop.STALE_ACK : UdDrop.UNSENT_ACK;
      shared.drop(reason, peer, buffer, offset, length);
    }
    if (neth.kind() != Neth.Kind.ACK) {
      inbound.receive(neth.psn(), buffer, offset, length);
    }
  }

  /** Asks for a call of {@link #serve} at the end of this poll or the next. */
  void schedule() {
    if (!scheduled) {
      scheduled = true;
      shared.scheduled.add(this);
    }
  }

  /** Runs the timers and sends what is owed. */
  void serve(long nowNs) {
    scheduled = false;
    try {
      work(nowNs);
    } finally {
      shared.alarms.set(alarm, inFlight() == 0 ? keepaliveNs : outbound.deadlineNs());
    }
  }

  void end(CloseReason reason) {
    if (state == State.CLOSED) {
      return;
    }
    int unacknowledged = inFlight();
    state = State.CLOSED;
    keepaliveNs = Deadlines.NEVER;
    shared.alarms.cancel(alarm);
    outbound.close();
    inbound.close();
    connections.remove(this);
    shared.settings.closeHandler().onClose(this, reason, unacknowledged);
  }

  private void work(long nowNs) {
    inbound.drain();
    if (state == State.CLOSED) {
      return;
    }
    if (heard) {
      heard = false;
      keepaliveNs = Deadlines.after(nowNs, shared.settings.keepaliveNs());
    } else if (inFlight() == 0 && nowNs >= keepaliveNs) {
      int slot = shared.sent.spare(Neth.LENGTH + PutHeader.LENGTH);
      writePut(slot, 0, Neth.ACK_REQ);
      outbound.sendControl(slot, Neth.ACK_REQ);
    }
    outbound.stamp(nowNs);
    if (outbound.hasTimedOut(nowNs)) {
      end(CloseReason.TIMED_OUT);
      return;
    }
    outbound.runTimer(nowNs);
    boolean done = outbound.resendIfDue();
    if (state == State.CONNECTED && (inbound.owesAck() || outbound.wantsAck())) {
      done &= outbound.sendAck(peerId);
    }
    if (!done) {
      schedule();
    }
  }

  private void bind(int endpointId, int lastPsn) {
    if (inFlight() > 0) {
      outbound.onAck(Neth.FIRST_PSN);
    }
    peerId = endpointId;
    state = State.CONNECTED;
    inbound.startAfter(lastPsn);
    heard = true;
    schedule();
  }

  /** Copies a payload behind room for its headers, and returns its slot or -1. */
  private int copyIn(int headerLength, MemorySegment buffer, long offset, int length) {
    Arguments.within("length", length, 0, shared.mtu - headerLength);
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    if (state != State.CONNECTED || !outbound.hasRoom()) {
      return -1;
    }
    int slot = shared.sent.spare(headerLength + length);
    MemorySegment.copy(buffer, offset, shared.sent.buffer(slot), headerLength, length);
    return slot;
  }

  private Result sendData(int slot, int flags) {
    schedule();
    return outbound.send(slot, flags) ? Result.OK : Result.BACK_PRESSURED;
  }

  private Result refusal() {
    if (state == State.CONNECTED) {
      outbound.requestAck();
      schedule();
    }
    return state == State.CLOSED ? Result.CLOSED : Result.BACK_PRESSURED;
  }

  private void writePut(int slot, long rva, int flags) {
    MemorySegment packet = shared.sent.buffer(slot);
    shared.writer.wrap(packet, 0).put(peerId, flags);
    PutHeader.write(packet, Neth.LENGTH, rva);
  }

  private ControlHeaderWriter writeControl(int slot, int flags) {
    MemorySegment packet = shared.sent.buffer(slot);
    shared.writer.wrap(packet, 0).control(peerId, flags);
    int pid = (int) ProcessHandle.current().pid();
    return new ControlHeaderWriter().wrap(packet, Neth.LENGTH).sender(shared.settings.name(), pid);
  }

  private void sendControl(int slot, int flags) {
    schedule();
    outbound.sendControl(slot, flags);
  }
}
