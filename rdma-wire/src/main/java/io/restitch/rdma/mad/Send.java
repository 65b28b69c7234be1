package io.restitch.rdma.mad;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.reassembly.Segmenter;
import io.restitch.sequencing.SendWindow;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An outgoing message that waits for ACKs or for a response, with its own copy of the bytes. A
 * single request is a window of one packet that is never acknowledged. The object is used again.
 */
final class Send implements SendWindow.Transmitter {
  private static final long MAX_ACK_TIMEOUT_NS = TimeUnit.SECONDS.toNanos(2);

  final boolean rmpp;
  final long timeoutNs;
  final Address to = new Address();
  final MadMessage message = new MadMessage();
  final SessionKey identity = new SessionKey();
  final SendWindow window;

  private final Link link;
  private final MemorySegment packet;
  private final Segmenter segmenter = new Segmenter();
  private final RmppHeaderWriter writer = new RmppHeaderWriter();
  private MemorySegment bytes = MemorySegment.NULL;
  private int dataOffset;
  private int responseTime;

  boolean awaitsResponse;
  long windowLast;

  /** Until when a request waits for its response, even with no retries left. */
  long patientUntilNs;

  // Its place in the table of sends.
  boolean live;
  boolean ownsIdentity;
  long bucket;
  @Nullable Send nextInBucket;
  @Nullable Send olderUnanswered;
  @Nullable Send newerUnanswered;

  // Its place in the sender's queues, which it may keep from one use to the next.
  boolean timed;
  long wakeNs;
  boolean blocked;

  /** Creates a send that builds its segments in {@code packet}, which other sends share. */
  Send(Link link, MemorySegment packet, boolean rmpp, long wantedTimeoutNs, int retries) {
    this.rmpp = rmpp;
    this.packet = packet;
    this.link = link;
    timeoutNs = rmpp ? Math.min(wantedTimeoutNs, MAX_ACK_TIMEOUT_NS) : wantedTimeoutNs;
    // A smaller capacity could stall below the receiver's window, where no ACK is due.
    window =
        SendWindow.builder(SerialSpace.BITS_32)
            .capacity(RmppAssembler.MAX_SEGMENTS)
            .timeoutNs(timeoutNs, timeoutNs)
            .maxRetries(retries)
            .firstSequence(1)
            .build();
  }

  /** Copies a message into {@code buffer}, and stands before its first packet. */
  void load(
      Address to,
      MadMessage original,
      MemorySegment buffer,
      boolean awaitsResponse,
      int firstWindow) {
    int length = original.length();
    bytes = buffer;
    MemorySegment.copy(original.buffer(), original.offset(), bytes, 0, length);
    if (rmpp) {
      dataOffset = MgmtClass.dataOffset(original.header().mgmtClass());
      responseTime = RmppHeader.responseTime(bytes, 0);
      segmenter.wrap(bytes, dataOffset, length - dataOffset, Mad.LENGTH - dataOffset);
    }
    message.wrap(bytes, 0, length, length, rmpp ? segmenter.count() : 0);
    this.to.set(to);
    this.awaitsResponse = awaitsResponse;
    patientUntilNs = Long.MIN_VALUE;
    allowUpTo(firstWindow);
  }

  /** Gets ready for the next use, and returns the buffer, which no view here then holds on to. */
  MemorySegment unload() {
    MemorySegment buffer = bytes;
    bytes = MemorySegment.NULL;
    segmenter.wrap(bytes, 0, 0, 1);
    message.unwrap();
    window.reset(1);
    return buffer;
  }

  MadHeader header() {
    return message.header();
  }

  int acked() {
    return window.oldestSequence() - 1;
  }

  boolean isAllAcked() {
    return rmpp && acked() == segmenter.count();
  }

  /**
   * Applies an ACK within the window, and returns false if its segment has not been sent. One that
   * shuts the window leaves its own segment in flight: the timer then runs on, and resending that
   * segment draws the receiver's newest window.
   */
  boolean acknowledge(long segment, long newWindowLast, long nowNs) {
    boolean shuts = segment == newWindowLast && segment < segmenter.count();
    return window.ack((int) segment - (shuts ? 1 : 0), nowNs) != SendWindow.Ack.UNSENT;
  }

  void allowUpTo(long lastSegment) {
    windowLast = lastSegment;
    window.limitTo((int) Math.min(lastSegment, rmpp ? segmenter.count() : 1));
  }

  /** Sends what is due and what the window allows. Returns false if the link pushed back. */
  boolean pump(long nowNs) {
    if (rmpp) {
      MemorySegment.copy(bytes, 0, packet, 0, dataOffset);
    }
    window.resend(this);
    if (window.dueForResend() > 0) {
      return false;
    }
    while (window.available() > 0) {
      if (!transmit(window.nextSequence(), 0)) {
        if (window.inFlight() == 0) { // the timer must run, in case the link never clears
          window.send(0, nowNs);
          window.rewind();
        }
        return false;
      }
      window.send(0, nowNs);
    }
    return true;
  }

  @Override
  public boolean transmit(int segment, long handle) {
    if (!rmpp) {
      return link.send(to, bytes, 0, Mad.LENGTH);
    }
    segmenter.moveTo(segment - 1).copyTo(packet, dataOffset);
    int count = segmenter.count();
    long payloadLength = 0;
    if (segment == count) {
      int end = dataOffset + segmenter.length();
      Fields.zero(packet, end, Mad.LENGTH - end);
      payloadLength = (long) end - RmppHeader.LENGTH;
    } else if (segment == 1) { // it counts the class header once for each segment
      payloadLength = message.dataLength() + (long) count * (dataOffset - RmppHeader.LENGTH);
    }
    writer.wrapData(packet, 0, segment, segment == count, payloadLength);
    if (responseTime != 0) {
      writer.responseTime(responseTime);
    }
    return link.send(to, packet, 0, Mad.LENGTH);
  }
}
