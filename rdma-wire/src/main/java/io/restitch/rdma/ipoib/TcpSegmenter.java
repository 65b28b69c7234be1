package io.restitch.rdma.ipoib;

import static io.restitch.rdma.ipoib.Scratch.i32;
import static io.restitch.rdma.ipoib.Scratch.put16;
import static io.restitch.rdma.ipoib.Scratch.put32;
import static io.restitch.rdma.ipoib.Scratch.u16;
import static io.restitch.rdma.ipoib.TcpHeaders.CWR;
import static io.restitch.rdma.ipoib.TcpHeaders.FIN;
import static io.restitch.rdma.ipoib.TcpHeaders.FLAGS;
import static io.restitch.rdma.ipoib.TcpHeaders.IPV4_CHECKSUM;
import static io.restitch.rdma.ipoib.TcpHeaders.IPV4_ID;
import static io.restitch.rdma.ipoib.TcpHeaders.PSH;
import static io.restitch.rdma.ipoib.TcpHeaders.SEQUENCE;
import static io.restitch.rdma.ipoib.TcpHeaders.TCP_CHECKSUM;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.restitch.reassembly.BufferChain;
import io.restitch.reassembly.Position;
import io.restitch.reassembly.Segmenter;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.agrona.BitUtil;

/**
 * Cuts a {@link LargeSend} into finished TCP segments, as an adapter or Linux's GSO would: a
 * reusable cursor that writes each one wherever the caller likes.
 *
 * <p>The frame, and the caller's chain if it came in one, must stay as they are until the last
 * segment is written; the {@code LargeSend} is free for another frame at once. An instance belongs
 * to one thread and makes no garbage.
 *
 * {@snippet :
 * segmenter.wrap(send);
 * while (segmenter.next()) {
 *   transmit(slot, 0, segmenter.writeTo(slot, 0));
 * }
 * }
 */
public final class TcpSegmenter {
  private final Framing framing;
  private final IdRule idRule;
  private final Segmenter payload = new Segmenter();

  /** The segment being built. Of its headers, only the fields that vary are written each time. */
  private byte[] segment = new byte[0];

  private MemorySegment segmentView = MemorySegment.NULL;
  private int headerLength;
  private int ipAt;
  private int tcpAt;
  private boolean ipv6;
  private int emptyIpLength;
  private int firstId;
  private int idStep;
  private int firstSequence;
  private int flags;
  private long ipSum;
  private long tcpSum;

  /** Creates a segmenter that writes {@code framing} and numbers IPv4 packets as Linux does. */
  public TcpSegmenter(Framing framing) {
    this(framing, IdRule.LINUX);
  }

  /** Creates a segmenter that writes {@code framing} and numbers IPv4 packets by {@code idRule}. */
  public TcpSegmenter(Framing framing, IdRule idRule) {
    this.framing = Objects.requireNonNull(framing, "framing");
    this.idRule = Objects.requireNonNull(idRule, "idRule");
  }

  /**
   * Stands before the first segment of an accepted frame.
   *
   * @throws IllegalArgumentException if Ethernet is to be written and the frame has no such header
   */
  public TcpSegmenter wrap(LargeSend send) {
    TcpHeaders headers = send.headers();
    boolean ipoib = framing == Framing.IPOIB;
    if (!ipoib && send.framing() == Framing.IPOIB) {
      throw new IllegalArgumentException("an IPoIB frame has no addresses for an Ethernet header");
    }
    wrapPayload(send);
    ipAt = ipoib ? IpoibHeader.LENGTH : headers.ipAt;
    tcpAt = ipAt + headers.tcpAt - headers.ipAt;
    headerLength = ipAt + headers.payloadAt - headers.ipAt;
    ipv6 = headers.ipv6;
    emptyIpLength = headers.emptyIpLength();
    int longest = headerLength + Math.min(send.mss(), send.payloadLength());
    if (segment.length < longest + Long.BYTES) {
      segment = Scratch.allocate(BitUtil.findNextPositivePowerOfTwo(longest));
      segmentView = MemorySegment.ofArray(segment);
    }
    if (ipoib) {
      MemorySegment.copy(send.template(), JAVA_BYTE, 0, segment, 0, headerLength);
    } else {
      System.arraycopy(headers.bytes, 0, segment, 0, headerLength);
    }
    prepareIp(headers);
    prepareTcp(headers);
    return this;
  }

  /** Moves to the next segment, or returns false and stays at the last. */
  public boolean next() {
    return payload.next();
  }

  /** Moves to any segment, counted from 0, as for a resend. */
  public TcpSegmenter moveTo(int index) {
    payload.moveTo(index);
    return this;
  }

  /** Returns the segment's index, from 0. */
  public int index() {
    return payload.index();
  }

  /** Returns the segment's length with all its headers. No segment is longer than the first. */
  public int length() {
    return headerLength + payload.length();
  }

  /** Writes the segment, to memory apart from the frame's, and returns its {@link #length()}. */
  public int writeTo(MemorySegment target, long offset) {
    int payloadLength = payload.length();
    // The fields go first: the last copy's wide loads would stall on narrow stores just before it.
    finishIp(emptyIpLength + payloadLength);
    long sum = tcpSum + payloadLength + finishTcp();
    payload.copyTo(segmentView, headerLength);
    sum += Checksum.sum(segment, headerLength, payloadLength);
    put16(segment, tcpAt + TCP_CHECKSUM, Checksum.finish(sum));
    MemorySegment.copy(segment, 0, target, JAVA_BYTE, offset, headerLength + payloadLength);
    return headerLength + payloadLength;
  }

  private void wrapPayload(LargeSend send) {
    BufferChain frame = send.frame();
    if (frame.pieceCount() == 1) {
      // The chain may be the view's own, which its next frame overwrites.
      long offset = frame.offset(0) + send.payloadOffset();
      payload.wrap(frame.buffer(0), offset, send.payloadLength(), send.mss());
    } else {
      payload.wrap(frame, send.payloadOffset(), send.payloadLength(), send.mss());
    }
  }

  /** Sums the fields that all segments share, with zeros in the others. */
  private void prepareIp(TcpHeaders headers) {
    if (ipv6) {
      return;
    }
    firstId = u16(segment, ipAt + IPV4_ID);
    idStep = idRule == IdRule.FIXED && headers.dontFragment() ? 0 : 1;
    TcpHeaders.putIpLength(segment, ipAt, false, 0);
    put16(segment, ipAt + IPV4_ID, 0);
    put16(segment, ipAt + IPV4_CHECKSUM, 0);
    ipSum = Checksum.sumHeader(segment, ipAt, tcpAt);
  }

  private void prepareTcp(TcpHeaders headers) {
    firstSequence = i32(segment, tcpAt + SEQUENCE);
    flags = headers.flags();
    put32(segment, tcpAt + SEQUENCE, 0);
    put16(segment, tcpAt + FLAGS, 0);
    put16(segment, tcpAt + TCP_CHECKSUM, 0);
    int tcpBytes = headerLength - tcpAt;
    tcpSum = headers.pseudoSum() + tcpBytes + Checksum.sumHeader(segment, tcpAt, headerLength);
  }

  private void finishIp(int ipLength) {
    TcpHeaders.putIpLength(segment, ipAt, ipv6, ipLength);
    if (!ipv6) {
      int id = (firstId + idStep * payload.index()) & (idRule == IdRule.LSO_V2 ? 0x7FFF : 0xFFFF);
      put16(segment, ipAt + IPV4_ID, id);
      put16(segment, ipAt + IPV4_CHECKSUM, Checksum.finish(ipSum + ipLength + id));
    }
  }

  /** Writes the sequence number and the flags, and returns their sum. */
  private long finishTcp() {
    Position position = payload.position();
    int own = flags & ~((position.starts() ? 0 : CWR) | (position.ends() ? 0 : FIN | PSH));
    int sequence = SerialSpace.BITS_32.add(firstSequence, payload.messageOffset());
    put32(segment, tcpAt + SEQUENCE, sequence);
    put16(segment, tcpAt + FLAGS, own);
    return Integer.toUnsignedLong(sequence) + own;
  }
}
