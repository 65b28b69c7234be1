package io.restitch.rdma.mad;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.sequencing.Deadlines;
import io.restitch.sequencing.SendWindow;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;

/** Takes each send from its start to its end: ACKs, timeouts and resends, by the rules of Linux. */
final class Sender {
  private static final int SEND_OVERHEAD_BYTES = 1024;

  private final Link link;
  private final long timeoutNs;
  private final int retries;
  private final MadAgent.MessageHandler sentHandler;
  private final MadAgent.FailureHandler failureHandler;
  private final SendTable table;
  private final Replies replies;
  private final AgentCounters counters;
  private final MemorySegment packet = MemorySegment.ofArray(new byte[Mad.LENGTH]);
  private final SpareBuffers buffers = new SpareBuffers();
  private final ArrayDeque<Send> spareSingles = new ArrayDeque<>();
  private final ArrayDeque<Send> spareTransfers = new ArrayDeque<>();
  private final ArrayDeque<Send> blocked = new ArrayDeque<>();

  // Deadlines only move later, so a send waits here for an old one and is then put back. Every
  // send under way is here, with those that ended since they last woke.
  private final PriorityQueue<Send> timers =
      new PriorityQueue<>(Comparator.comparingLong(send -> send.wakeNs));

  // These are reported from the next poll, so that no handler runs inside a call that sends.
  private final ArrayDeque<Send> evicted = new ArrayDeque<>();
  private final long maxEvictedBytes;
  private long evictedBytes;

  Sender(MadAgentBuilder settings, SendTable table, Replies replies, AgentCounters counters) {
    link = settings.link;
    timeoutNs = settings.timeoutNs;
    retries = settings.retries;
    maxEvictedBytes = settings.maxSendBytes;
    sentHandler = settings.sentHandler;
    failureHandler = settings.failureHandler;
    this.table = table;
    this.replies = replies;
    this.counters = counters;
  }

  /** Tells whether a message fits, at the cost of responses that no peer has acknowledged. */
  boolean hasRoomFor(int length) {
    return table.hasRoomFor(length)
        || (evictedBytes <= maxEvictedBytes && table.canMakeRoomFor(length));
  }

  /** Starts a transfer that there is room for. */
  void startTransfer(
      Address to, MadMessage message, boolean awaitsResponse, int window, long nowNs) {
    counters.transfers++;
    pump(enlist(to, message, awaitsResponse, window, nowNs), nowNs);
  }

  /** Starts to wait for the response to a single MAD that has room, and has just been sent. */
  void awaitResponse(Address to, MadMessage request, long nowNs) {
    enlist(to, request, true, 1, nowNs).window.send(0, nowNs);
  }

  /** Takes an ACK that has no fault. */
  void onAck(
      Send send, RmppHeader ack, Address from, MemorySegment buffer, long offset, long nowNs) {
    long segment = ack.segmentNumber();
    if (send.isAllAcked()) {
      replies.ack(from, buffer, offset, 0, 1);
    } else if (segment > Math.min(send.message.segmentCount(), send.windowLast)) {
      replies.refuse(from, buffer, offset, RmppStatus.SEGMENT_TOO_BIG);
      fail(send, SendFailure.PROTOCOL_ERROR, RmppStatus.SEGMENT_TOO_BIG);
    } else if (ack.newWindowLast() < send.windowLast
        || segment < send.acked()
        || !send.acknowledge(segment, ack.newWindowLast(), nowNs)) {
      counters.staleAcks++;
    } else if (!send.isAllAcked()) {
      if (segment > 0) {
        table.markAnswered(send);
      }
      send.allowUpTo(ack.newWindowLast());
      pump(send, nowNs);
    } else if (send.awaitsResponse) {
      send.patientUntilNs =
          Math.max(send.patientUntilNs, Deadlines.after(nowNs, timeoutNs * (retries + 1)));
      replies.ack(from, buffer, offset, 0, 1); // the turnaround, which opens the response's window
    } else {
      table.remove(send);
      try {
        sentHandler.onMessage(send.to, send.message);
      } finally {
        recycle(send);
      }
    }
  }

  /** Runs the timers and goes on where the link pushed back. Returns how many timers fired. */
  int poll(long nowNs) {
    reportEvicted();
    for (int turns = blocked.size(); turns > 0; turns--) {
      Send send = blocked.remove();
      send.blocked = false;
      if (send.live) {
        pump(send, nowNs);
      }
    }
    int fired = 0;
    while (!timers.isEmpty() && timers.element().wakeNs <= nowNs) {
      Send send = timers.remove();
      send.timed = false;
      if (send.live && wake(send, nowNs)) {
        fired++;
      }
    }
    return fired;
  }

  /** Ends a send without a word to anyone. */
  void finish(Send send) {
    table.remove(send);
    recycle(send);
  }

  void fail(Send send, SendFailure failure, int rmppStatus) {
    table.remove(send);
    report(send, failure, rmppStatus);
  }

  /** Fails every send. If a handler throws, the next call goes on. */
  void close() {
    reportEvicted();
    for (Send send; (send = timers.poll()) != null; ) {
      if (send.live) {
        fail(send, SendFailure.CLOSED, 0);
      }
    }
    blocked.clear();
    buffers.clear();
    spareSingles.clear();
    spareTransfers.clear();
  }

  private void reportEvicted() {
    for (int turns = evicted.size(); turns > 0; turns--) {
      Send send = evicted.remove();
      evictedBytes -= send.message.length() + SEND_OVERHEAD_BYTES;
      report(send, SendFailure.EVICTED, 0);
    }
  }

  private void report(Send send, SendFailure failure, int rmppStatus) {
    counters.failures++;
    try {
      failureHandler.onFailure(send.to, send.message, failure, rmppStatus);
    } finally {
      recycle(send);
    }
  }

  private boolean wake(Send send, long nowNs) {
    SendWindow.Timer timer =
        send.isAllAcked() ? SendWindow.Timer.EXHAUSTED : send.window.poll(nowNs);
    if (timer != SendWindow.Timer.EXHAUSTED) {
      schedule(send, send.window.deadlineNs(), nowNs);
      if (timer == SendWindow.Timer.QUIET) {
        return false;
      }
      pump(send, nowNs);
    } else if (nowNs < send.patientUntilNs) {
      schedule(send, send.patientUntilNs, nowNs);
      return false;
    } else {
      fail(send, SendFailure.TIMED_OUT, 0);
    }
    return true;
  }

  private void pump(Send send, long nowNs) {
    long resent = send.window.resent();
    if (!send.pump(nowNs) && !send.blocked) {
      send.blocked = true;
      blocked.add(send);
    }
    counters.resent += send.window.resent() - resent;
  }

  private Send enlist(
      Address to, MadMessage message, boolean awaitsResponse, int window, long nowNs) {
    while (!table.hasRoomFor(message.length())) {
      Send stalest = table.oldestUnanswered();
      table.remove(stalest);
      evicted.add(stalest);
      evictedBytes += stalest.message.length() + SEND_OVERHEAD_BYTES;
    }
    Send send = (message.isRmpp() ? spareTransfers : spareSingles).pollLast();
    if (send == null) {
      send = new Send(link, packet, message.isRmpp(), timeoutNs, retries);
    }
    send.load(to, message, buffers.take(message.length()), awaitsResponse, window);
    table.add(send);
    if (!send.timed) {
      schedule(send, Deadlines.NEVER, nowNs);
    }
    return send;
  }

  /** Wakes a send within one timeout, so that this is not too late for the object's next use. */
  private void schedule(Send send, long deadlineNs, long nowNs) {
    send.wakeNs = Math.min(deadlineNs, Deadlines.after(nowNs, send.timeoutNs));
    send.timed = true;
    timers.add(send);
  }

  private void recycle(Send send) {
    buffers.give(send.unload());
    (send.rmpp ? spareTransfers : spareSingles).addLast(send);
  }
}
