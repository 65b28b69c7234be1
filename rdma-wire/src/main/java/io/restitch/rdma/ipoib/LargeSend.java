package io.restitch.rdma.ipoib;

import io.restitch.reassembly.BufferChain;
import io.restitch.reassembly.Segmenter;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Header extraction for large send offload: a reusable view that takes a TCP frame in any chain of
 * buffers, makes its IPoIB + IP + TCP template and finds its payload.
 *
 * <p>An adapter, or a {@link TcpSegmenter}, does the cutting. Only the headers are copied. The
 * frame is never changed, and must stay valid while its payload is read. An instance belongs to one
 * thread and makes no garbage.
 */
@SuppressWarnings("EnumOrdinal") // Counters are an array by constant, which boxes nothing.
public final class LargeSend {
  private final Framing framing;
  private final int maxHeaderBytes;
  private final int maxPayloadBytes;
  private final int minSegments;
  private final MemorySegment front;
  private final MemorySegment template;
  private final TcpHeaders headers;
  private final IpoibHeader.Writer ipoib = new IpoibHeader.Writer();
  private final BufferChain single = new BufferChain();
  private final long[] counts = new long[Verdict.values().length];
  private BufferChain frame = single;
  private int mss;
  private boolean accepted;

  private LargeSend(Builder builder) {
    framing = builder.framing;
    maxHeaderBytes = builder.maxHeaderBytes;
    maxPayloadBytes = builder.maxPayloadBytes;
    minSegments = builder.minSegments;
    headers = new TcpHeaders(framing, TcpHeaders.MAX_LINK_BYTES + maxHeaderBytes);
    front = MemorySegment.ofArray(headers.bytes);
    template = MemorySegment.ofArray(new byte[maxHeaderBytes]);
  }

  /** Returns a view of Ethernet frames with the default limits. */
  public static LargeSend create() {
    return builder().build();
  }

  /** Starts a view with other settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** Aims the view at a frame in one buffer, to be cut into payloads of {@code mss} bytes. */
  public Verdict wrap(MemorySegment buffer, long offset, int length, int mss) {
    accepted = false;
    return wrap(single.clear().add(buffer, offset, length), mss);
  }

  /**
   * Aims the view at a frame split anywhere, to be cut into payloads of {@code mss} bytes. An IP
   * length of 0 stands for the rest of the frame, and the checksum fields may hold anything. After
   * any answer but {@link Verdict#OK} the view shows no frame, and its accessors throw.
   */
  public Verdict wrap(BufferChain frame, int mss) {
    accepted = false;
    this.frame = frame;
    this.mss = mss;
    int present = Math.min(frame.length(), TcpHeaders.MAX_LINK_BYTES + maxHeaderBytes);
    frame.copyTo(0, present, front, 0);
    Verdict verdict = headers.parse(present, frame.length());
    if (verdict == Verdict.OK) {
      verdict = checkLimits();
    }
    if (verdict == Verdict.OK) {
      ipoib.etherType(headers.etherType()).writeTo(template, 0);
      int length = headers.payloadAt - headers.ipAt;
      MemorySegment.copy(front, headers.ipAt, template, IpoibHeader.LENGTH, length);
      accepted = true;
    }
    counts[verdict.ordinal()]++;
    return verdict;
  }

  /**
   * Returns the memory that holds the template from offset 0: an IPoIB header, then the frame's IP
   * and TCP headers as they are. The next {@code wrap} overwrites it.
   */
  public MemorySegment template() {
    checkAccepted();
    return template;
  }

  /** Returns the length of the template. */
  public int templateLength() {
    return IpoibHeader.LENGTH + headers().payloadAt - headers.ipAt;
  }

  /** Returns where in the template the TCP header starts. */
  public int tcpOffset() {
    return IpoibHeader.LENGTH + headers().tcpAt - headers.ipAt;
  }

  /** Returns the frame, in which the payload lies. */
  public BufferChain frame() {
    checkAccepted();
    return frame;
  }

  /** Returns where in the frame the payload starts. */
  public int payloadOffset() {
    return headers().payloadAt;
  }

  /** Returns the length of the TCP payload, which is also what an LSOv1 completion reports. */
  public int payloadLength() {
    return headers().payloadLength();
  }

  /** Returns the payload length of every segment but the last. */
  public int mss() {
    checkAccepted();
    return mss;
  }

  /** Returns how many segments the frame makes. */
  public int segmentCount() {
    return Segmenter.count(payloadLength(), mss);
  }

  /** Returns how many frames have been given {@code verdict}. */
  public long count(Verdict verdict) {
    return counts[verdict.ordinal()];
  }

  @Override
  public String toString() {
    if (!accepted) {
      return "no frame";
    }
    return "template=" + templateLength() + " payload=" + payloadLength() + " mss=" + mss;
  }

  Framing framing() {
    return framing;
  }

  TcpHeaders headers() {
    checkAccepted();
    return headers;
  }

  private Verdict checkLimits() {
    int payload = headers.payloadLength();
    if (IpoibHeader.LENGTH + headers.payloadAt - headers.ipAt > maxHeaderBytes) {
      return Verdict.HEADER_TOO_LONG;
    }
    if (payload > maxPayloadBytes) {
      return Verdict.PAYLOAD_TOO_LONG;
    }
    if (mss < 1 || Math.min(mss, payload) > TcpHeaders.MAX_IP_LENGTH - headers.emptyIpLength()) {
      return Verdict.BAD_MSS;
    }
    int segments = Segmenter.count(payload, mss);
    if (segments < minSegments) {
      return Verdict.TOO_FEW_SEGMENTS;
    }
    boolean control = (headers.flags() & (TcpHeaders.SYN | TcpHeaders.RST | TcpHeaders.URG)) != 0;
    return control && segments > 1 ? Verdict.CONTROL_FLAGS : Verdict.OK;
  }

  private void checkAccepted() {
    if (!accepted) {
      throw new IllegalStateException("the view shows no frame: wrap did not answer OK");
    }
  }

  /** The settings of a {@link LargeSend}. The default limits are those of the WinOF driver. */
  public static final class Builder {
    private static final int MIN_HEADER_BYTES =
        IpoibHeader.LENGTH + TcpHeaders.IPV4_BYTES + TcpHeaders.TCP_BYTES;

    private Framing framing = Framing.ETHERNET;
    private int maxHeaderBytes = 136;
    private int maxPayloadBytes = 60_000;
    private int minSegments = 2;

    private Builder() {}

    /** Sets what the frames start with; Ethernet by default. */
    public Builder framing(Framing framing) {
      this.framing = Objects.requireNonNull(framing, "framing");
      return this;
    }

    /** Sets the longest template; 136 by default. */
    public Builder maxHeaderBytes(int bytes) {
      maxHeaderBytes = Arguments.within("maxHeaderBytes", bytes, MIN_HEADER_BYTES, 0xFFFF);
      return this;
    }

    /** Sets the longest TCP payload; 60000 by default. */
    public Builder maxPayloadBytes(int bytes) {
      maxPayloadBytes = Arguments.within("maxPayloadBytes", bytes, 1, Integer.MAX_VALUE);
      return this;
    }

    /**
     * Sets the fewest segments; 2 by default. With 1, any TCP frame gets its checksums finished.
     */
    public Builder minSegments(int segments) {
      minSegments = Arguments.within("minSegments", segments, 1, Integer.MAX_VALUE);
      return this;
    }

    /** Returns the view. */
    public LargeSend build() {
      return new LargeSend(this);
    }
  }
}
