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

  private final Link link;
  private final SendWindow.Builder windowSettings;
  private final MemorySegment packet;
  private final Segmenter segmenter = new Segmenter();
  private final RmppHeader given = new RmppHeader();
  private final RmppHeaderWriter writer = new RmppHeaderWriter();
  private MemorySegment bytes = MemorySegment.NULL;
  private int dataOffset;

  SendWindow window;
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
    windowSettings =
        SendWindow.builder(SerialSpace.BITS_32)
            .capacity(
                RmppAssembler.MAX_SEGMENTS) // any less could stall below the receiver's window
            .timeoutNs(timeoutNs, timeoutNs)
            .maxRetries(retries);
    window = windowSettings.build();
  }

  /** Takes a copy of a message, and stands before its first packet. */
  void load(Address to, MadMessage original, boolean awaitsResponse, int firstWindow) {
    int length = original.length();
    if (bytes.byteSize() < length || bytes.byteSize() > 2L * length + Mad.LENGTH) {
      resize(length);
    }
    MemorySegment.copy(original.buffer(), original.offset(), bytes, 0, length);
    if (rmpp) {
      dataOffset = MgmtClass.dataOffset(original.header().mgmtClass());
      segmenter.wrap(bytes, dataOffset, length - dataOffset, Mad.LENGTH - dataOffset);
      given.wrap(bytes, 0, length);
    }
    message.wrap(bytes, 0, length, length, rmpp ? segmenter.count() : 0);
    this.to.set(to);
    this.awaitsResponse = awaitsResponse;
    patientUntilNs = Long.MIN_VALUE;
    window.reset(1);
    allowUpTo(firstWindow);
  }

  /** Returns the size of the buffer that is kept for the next use. */
  long footprint() {
    return bytes.byteSize();
  }

  /** Lets go of the buffer, which every view holds on to. */
  void dropBuffer() {
    resize(Mad.LENGTH);
    segmenter.wrap(bytes, 0, 0, 1);
    given.wrap(bytes, 0, Mad.LENGTH);
    message.wrap(bytes, 0, Mad.LENGTH, Mad.LENGTH, 0);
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
    if (given.responseTime() != 0) {
      writer.responseTime(given.responseTime());
    }
    return link.send(to, packet, 0, Mad.LENGTH);
  }

  private void resize(int length) {
    if (length < bytes.byteSize()) {
      window = windowSettings.build(); // the old one has grown with the old message
    }
    bytes = MemorySegment.ofArray(new byte[length]);
  }
}
