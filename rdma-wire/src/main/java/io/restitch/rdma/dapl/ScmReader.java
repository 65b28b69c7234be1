package io.restitch.rdma.dapl;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Finds the messages of a handshake in a stream, however it is split. It never reads past one. */
final class ScmReader {
  /** The length of an RTU and of a disconnect. */
  static final int SHORT_LENGTH = 4;

  /** A stream of bytes from the peer. */
  interface Source {
    /** Waits for up to {@code length} bytes, and returns how many: 0 on timeout, -1 at the end. */
    int read(byte[] into, int offset, int length) throws IOException;

    /** Returns how many bytes can be read without waiting. */
    int available() throws IOException;
  }

  private final byte[] bytes = new byte[DaplMessage.MAX_LENGTH];
  private final MemorySegment buffer = MemorySegment.ofArray(bytes);
  private final Source source;
  private int filled;

  ScmReader(Source source) {
    this.source = source;
  }

  DaplResult<ScmMessage> request() throws IOException {
    DaplRefusal refusal = prefix();
    if (refusal != null) {
      return new DaplResult.Refused<>(refusal);
    }
    if (Fields.op(buffer, 0) != DaplOp.REQ) {
      return new DaplResult.Refused<>(DaplRefusal.UNEXPECTED_OP);
    }
    DaplLayout layout = DaplLayout.of(Fields.version(buffer, 0));
    refusal = fill(length(layout));
    // On its second attempt a new initiator pads its header, and keeps its version. It is silent
    // until it is answered, so two more bytes can only be that. Should they come later, they spoil
    // the RTU, and the handshake fails there.
    if (refusal == null && source.available() > 0) {
      layout = DaplLayout.PADDED;
      refusal = fill(length(layout));
    }
    return decode(refusal, layout);
  }

  /** Reads the answer to a request of the given version. */
  DaplResult<ScmMessage> reply(int requestVersion) throws IOException {
    DaplRefusal refusal = prefix();
    if (refusal != null) {
      return new DaplResult.Refused<>(refusal);
    }
    DaplOp op = Fields.op(buffer, 0);
    boolean rejects = op != null && op.rejects();
    if (op != DaplOp.REP && !rejects) {
      return new DaplResult.Refused<>(DaplRefusal.UNEXPECTED_OP);
    }
    DaplLayout layout = DaplLayout.of(Math.min(requestVersion, Fields.version(buffer, 0)));
    refusal = fill(length(layout));
    // A new listener leaves the filler out of a rejection, even for an old initiator.
    return rejects && filled == length(DaplLayout.COMPACT)
        ? decode(null, DaplLayout.COMPACT)
        : decode(refusal, layout);
  }

  /** Reads an RTU, and returns null, or why there was none. */
  @Nullable DaplRefusal readyToUse() throws IOException {
    filled = 0;
    DaplRefusal refusal = fill(SHORT_LENGTH);
    return refusal != null || Fields.op(buffer, 0) == DaplOp.RTU
        ? refusal
        : DaplRefusal.UNEXPECTED_OP;
  }

  /** Tells whether any of the last message came. */
  boolean heardAnything() {
    return filled > 0;
  }

  private @Nullable DaplRefusal prefix() throws IOException {
    filled = 0;
    DaplRefusal refusal = fill(Fields.PREFIX_LENGTH);
    return refusal != null ? refusal : Fields.checkPrefix(buffer, 0, filled);
  }

  private int length(DaplLayout layout) {
    return layout.headerLength() + Fields.privateDataLength(buffer, 0);
  }

  private @Nullable DaplRefusal fill(int length) throws IOException {
    while (filled < length) {
      int count = source.read(bytes, filled, length - filled);
      if (count <= 0) {
        return count == 0 ? DaplRefusal.TIMED_OUT : DaplRefusal.CLOSED;
      }
      filled += count;
    }
    return null;
  }

  private DaplResult<ScmMessage> decode(@Nullable DaplRefusal refusal, DaplLayout layout) {
    return refusal != null
        ? new DaplResult.Refused<>(refusal)
        : ScmMessage.decode(buffer, 0, filled, layout);
  }
}
