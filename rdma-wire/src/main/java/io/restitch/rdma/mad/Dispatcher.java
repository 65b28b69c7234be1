package io.restitch.rdma.mad;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.reassembly.DropReason;
import io.restitch.sequencing.Deadlines;
import java.lang.foreign.MemorySegment;

/** Checks each MAD that reaches an agent, and takes it to the receiver, a send or a handler. */
final class Dispatcher implements Link.Receiver, RmppReceiver.Handler {
  private final MadAgent agent;
  private final SendTable sends;
  private final Sender sender;
  private final Replies replies;
  private final RmppReceiver receiver;
  private final AgentCounters counters;
  private final MadAgent.RequestHandler requestHandler;
  private final MadAgent.MessageHandler responseHandler;
  private final MadAgent.IncompleteHandler incompleteHandler;
  private final long transferTimeoutNs;
  private final MadHeader header = new MadHeader();
  private final RmppHeader rmpp = new RmppHeader();
  private final MadMessage single = new MadMessage();

  Dispatcher(
      MadAgent agent,
      MadAgentBuilder settings,
      SendTable sends,
      Sender sender,
      Replies replies,
      AgentCounters counters) {
    this.agent = agent;
    this.sends = sends;
    this.sender = sender;
    this.replies = replies;
    this.counters = counters;
    requestHandler = settings.requestHandler;
    responseHandler = settings.responseHandler;
    incompleteHandler = settings.incompleteHandler;
    transferTimeoutNs = settings.transferTimeoutNs;
    receiver = new RmppReceiver(settings, this, replies, counters);
  }

  RmppReceiver receiver() {
    return receiver;
  }

  @Override
  public void onDatagram(Address from, MemorySegment buffer, long offset, int length) {
    if (length != Mad.LENGTH
        || !header.wrap(buffer, offset, length)
        || header.baseVersion() != Mad.BASE_VERSION) {
      counters.malformed++;
      return;
    }
    int mgmtClass = header.mgmtClass();
    if (!MgmtClass.usesRmpp(mgmtClass) || !rmpp.wrap(buffer, offset, length) || !rmpp.isActive()) {
      deliver(from, single.wrap(buffer, offset, length, length, 0));
      return;
    }
    int fault = rmpp.fault(MgmtClass.dataOffset(mgmtClass));
    if (fault != 0) {
      counters.malformed++;
      replies.refuse(from, buffer, offset, fault);
      if (rmpp.type() != RmppHeader.DATA || fault == RmppStatus.UNSUPPORTED_VERSION) {
        failTransfer(from, SendFailure.PROTOCOL_ERROR, fault);
      }
    } else if (rmpp.type() == RmppHeader.DATA) {
      receiver.onData(from, header, rmpp, buffer, offset);
    } else if (rmpp.type() == RmppHeader.ACK) {
      onAck(from, buffer, offset);
    } else if (!failTransfer(
        from,
        rmpp.type() == RmppHeader.STOP ? SendFailure.STOPPED : SendFailure.ABORTED,
        rmpp.status())) {
      counters.unmatched++;
    }
  }

  @Override
  public boolean admit(Address from, MadHeader first) {
    if (!first.isResponse()) {
      return true;
    }
    Send request = sends.requestFor(from, first);
    if (request == null) {
      return false;
    }
    // It keeps retrying, as in Linux, but does not time out while its response is under way.
    request.patientUntilNs = Deadlines.after(agent.nowNs(), transferTimeoutNs);
    return true;
  }

  @Override
  public void deliver(Address from, MadMessage message) {
    if (!message.header().isResponse()) {
      counters.requests++;
      requestHandler.onRequest(agent, from, message);
      return;
    }
    Send request = sends.requestFor(from, message.header());
    if (request == null) {
      counters.unmatched++;
      return;
    }
    sender.finish(request);
    counters.responses++;
    responseHandler.onMessage(from, message);
  }

  @Override
  public void giveUp(Address from, IncompleteTransfer incomplete) {
    try {
      incompleteHandler.onIncomplete(from, incomplete);
    } finally {
      if (incomplete.header().isResponse() && incomplete.reason() != DropReason.CLOSED) {
        Send request = sends.requestFor(from, incomplete.header());
        if (request != null) {
          sender.fail(request, SendFailure.RESPONSE_INCOMPLETE, 0);
        }
      }
    }
  }

  private void onAck(Address from, MemorySegment buffer, long offset) {
    Send send = sends.transferFor(from, header);
    if (send != null) {
      sender.onAck(send, rmpp, from, buffer, offset, agent.nowNs());
    } else if (rmpp.segmentNumber() != 0
        || !receiver.onTurnaround(from, header, rmpp.newWindowLast())) {
      counters.unmatched++;
    }
  }

  private boolean failTransfer(Address from, SendFailure failure, int status) {
    Send send = sends.transferFor(from, header);
    if (send == null || send.isAllAcked()) {
      return false;
    }
    sender.fail(send, failure, status);
    return true;
  }
}
