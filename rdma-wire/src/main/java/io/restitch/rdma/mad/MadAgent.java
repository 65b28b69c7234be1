package io.restitch.rdma.mad;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.sequencing.Arguments;
import io.restitch.sequencing.Deadlines;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Sends requests, matches their responses and serves requests on a link, with an RMPP that talks to
 * the Linux kernel's.
 *
 * <p><b>Messages.</b> As in libibumad, a message is its class's headers followed by all of its
 * data. If its RMPP header is active (and of type DATA, or none) it goes as a transfer, of any
 * length, and the agent fills in that header. Otherwise it is one MAD, padded with zeros. The agent
 * copies what it must keep, so the caller has its buffer back at once.
 *
 * <p><b>Duplicate sessions.</b> A transfer is refused with {@link SendResult#DUPLICATE} while a
 * send with the same TID, class and requester is under way, since ACKs could not tell the two
 * apart. So a server may answer every retry of a request, and only one response is sent at a time.
 *
 * <p><b>Threads and handlers.</b> An agent belongs to one thread, has no clock, and allocates
 * nothing per packet once warm. A handler's arguments are valid until it returns. It may send and
 * cancel, but not poll or close. If it throws, the exception reaches the caller and the agent stays
 * usable.
 *
 * {@snippet :
 * var server = MadAgent.builder(link)
 *     .onRequest((agent, from, request) -> agent.respond(from, table, 0, fill(table, request)))
 *     .build();
 * while (running) {
 *   server.poll(System.nanoTime());
 * }
 * }
 */
public final class MadAgent implements AutoCloseable {
  private static final int POLL_LIMIT = 256;

  /** Serves requests. */
  @FunctionalInterface
  public interface RequestHandler {
    /** Receives a request: a transfer once, but a single MAD as often as it comes. */
    void onRequest(MadAgent agent, Address from, MadMessage request);
  }

  /** Receives messages. */
  @FunctionalInterface
  public interface MessageHandler {
    /** Receives a message that came from {@code peer}, or that went to it. */
    void onMessage(Address peer, MadMessage message);
  }

  /** Hears of sends that failed. */
  @FunctionalInterface
  public interface FailureHandler {
    /** Receives the message back, with the {@link RmppStatus} of a STOP or ABORT, or else 0. */
    void onFailure(Address to, MadMessage message, SendFailure failure, int rmppStatus);
  }

  /** Hears of incoming transfers that were given up. */
  @FunctionalInterface
  public interface IncompleteHandler {
    /** Receives what is known of the transfer. */
    void onIncomplete(Address from, IncompleteTransfer transfer);
  }

  private final Link link;
  private final long maxSendBytes;
  private final AgentCounters counters = new AgentCounters();
  private final SendTable sends;
  private final Sender sender;
  private final Dispatcher dispatcher;
  private final RmppAssembler<Address> assembler;
  private final MadMessage outgoing = new MadMessage();
  private final RmppHeader rmpp = new RmppHeader();
  private final MemorySegment padded = MemorySegment.ofArray(new byte[Mad.LENGTH]);

  private long nowNs = Long.MIN_VALUE;
  private boolean busy;
  private boolean closed;

  MadAgent(MadAgentBuilder settings) {
    link = settings.link;
    maxSendBytes = settings.maxSendBytes;
    var replies = new Replies(link, counters);
    sends = new SendTable(settings);
    sender = new Sender(settings, sends, replies, counters);
    dispatcher = new Dispatcher(this, settings, sends, sender, replies, counters);
    assembler = dispatcher.receiver().assembler();
  }

  /** Starts with the default settings on {@code link}, which stays the caller's to close. */
  public static MadAgentBuilder builder(Link link) {
    return new MadAgentBuilder(link);
  }

  /**
   * Sends a request, and again on each timeout. Once accepted it ends in exactly one response or
   * failure, unless it is cancelled. Give each new request a new TID.
   */
  public SendResult request(Address to, MemorySegment buffer, long offset, int length, long nowNs) {
    if (wrap(buffer, offset, length).isResponse()) {
      throw new IllegalArgumentException("not a request: " + outgoing);
    }
    setTime(nowNs);
    return submit(to, true);
  }

  /** Sends the response to a request that {@link #poll} delivered, as of that poll or a later. */
  public SendResult respond(Address to, MemorySegment buffer, long offset, int length) {
    if (!wrap(buffer, offset, length).isResponse()) {
      throw new IllegalArgumentException("not a response: " + outgoing);
    }
    if (nowNs == Long.MIN_VALUE) {
      throw new IllegalStateException("there is no request to respond to before the first poll");
    }
    return submit(to, false);
  }

  /**
   * Sends any message that awaits no response. A single MAD goes once and is forgotten; a transfer
   * that is accepted ends as sent or as failed, unless it is cancelled.
   */
  public SendResult send(Address to, MemorySegment buffer, long offset, int length, long nowNs) {
    wrap(buffer, offset, length);
    setTime(nowNs);
    return submit(to, false);
  }

  /**
   * Ends the oldest send to {@code to} that has the TID, class and direction of {@code header}. No
   * handler hears of it, and it blocks no later session. Returns false if there is none.
   */
  public boolean cancel(Address to, MadHeader header) {
    Send send = sends.like(to, header);
    if (send != null) {
      sender.finish(send);
    }
    return send != null;
  }

  /** Takes up to 256 MADs from the link and runs the timers. Returns 0 if there was no work. */
  public int poll(long nowNs) {
    checkOpen();
    enter();
    try {
      setTime(nowNs);
      assembler.advance(this.nowNs);
      return link.poll(dispatcher, POLL_LIMIT) + sender.poll(this.nowNs);
    } finally {
      busy = false;
    }
  }

  /** Returns how many requests and outgoing transfers are under way. */
  public int activeSends() {
    return sends.count();
  }

  /** Returns how many incoming transfers are under way. */
  public int activeReceives() {
    return assembler.openCount();
  }

  /** Returns the running totals. */
  public AgentCounters counters() {
    return counters;
  }

  /** Fails every send and gives up every incoming transfer. It leaves the link alone. */
  @Override
  public void close() {
    enter();
    closed = true;
    try {
      sender.close();
      assembler.close();
    } finally {
      busy = false;
    }
  }

  @Override
  public String toString() {
    return "activeSends=" + activeSends() + " activeReceives=" + activeReceives() + " " + counters;
  }

  long nowNs() {
    return nowNs;
  }

  /** Aims {@link #outgoing} at a caller's message, or at its padded copy, and checks its length. */
  private MadHeader wrap(MemorySegment buffer, long offset, int length) {
    checkOpen();
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    Arguments.within("length", length, MadHeader.LENGTH, maxSendBytes);
    int mgmtClass = outgoing.wrap(buffer, offset, length, length, 0).header().mgmtClass();
    if (MgmtClass.usesRmpp(mgmtClass)
        && rmpp.wrap(buffer, offset, length)
        && rmpp.isActive()
        && rmpp.type() <= RmppHeader.DATA) {
      Arguments.within("length", length, MgmtClass.dataOffset(mgmtClass), maxSendBytes);
      return outgoing.wrap(buffer, offset, length, length, 1).header();
    }
    if (Arguments.within("length without RMPP", length, 0, Mad.LENGTH) < Mad.LENGTH) {
      MemorySegment.copy(buffer, offset, padded, 0, length);
      Fields.zero(padded, length, Mad.LENGTH - length);
      outgoing.wrap(padded, 0, Mad.LENGTH, Mad.LENGTH, 0);
    }
    return outgoing.header();
  }

  private SendResult submit(Address to, boolean awaitsResponse) {
    MadHeader header = outgoing.header();
    boolean transfer = outgoing.isRmpp();
    if (transfer && sends.isTaken(to, header)) {
      counters.duplicatesRefused++;
      return SendResult.DUPLICATE;
    }
    if ((transfer || awaitsResponse) && !sender.hasRoomFor(outgoing.length())) {
      return SendResult.BACK_PRESSURED;
    }
    if (transfer) {
      int window = header.isResponse() ? dispatcher.receiver().replyWindow(to, header) : 1;
      sender.startTransfer(to, outgoing, awaitsResponse, window, nowNs);
    } else if (!link.send(to, outgoing.buffer(), outgoing.offset(), Mad.LENGTH)) {
      return SendResult.BACK_PRESSURED;
    } else if (awaitsResponse) {
      sender.awaitResponse(to, outgoing, nowNs);
    }
    return SendResult.ACCEPTED;
  }

  private void setTime(long timeNs) {
    nowNs = Math.clamp(timeNs, nowNs, Deadlines.NEVER - 1);
  }

  private void enter() {
    if (busy) {
      throw new IllegalStateException("a handler may not poll or close its agent");
    }
    busy = true;
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the agent is closed");
    }
  }
}
