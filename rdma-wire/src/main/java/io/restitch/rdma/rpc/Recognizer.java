package io.restitch.rdma.rpc;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** Tells RPC from other SENDs, and calls from replies, by every rule that a real sender keeps. */
final class Recognizer {
  /** What a SEND holds. */
  enum Kind {
    CALL,
    REPLY,
    ERROR,
    DONE,
    /** A call or a reply with chunks, which the snap length cut inside its lists. */
    CUT_IN_LISTS,
    /** A call or a reply cut between its lists and the word that says which it is. */
    CUT_AFTER_LISTS,
    OTHER
  }

  private static final int CALL = 0;
  private static final int REPLY = 1;
  private static final int RPC_VERSION = 2;
  private static final int MIN_CALL_BYTES = 40;
  private static final int MIN_REPLY_BYTES = 20;

  private Recognizer() {}

  /** Aims a header at a SEND, of which the first {@code length} bytes are there, and judges it. */
  static Kind recognize(
      RpcHeader header, MemorySegment buffer, long offset, int length, int wireLength) {
    RpcHeader.Result result = header.wrap(buffer, offset, length);
    if (result != RpcHeader.Result.OK) {
      boolean cut = RpcHeader.CHUNKLESS_LENGTH <= length && length < wireLength;
      return cut && result == RpcHeader.Result.TRUNCATED ? Kind.CUT_IN_LISTS : Kind.OTHER;
    }
    int start = header.encodedLength();
    RpcHeader.Proc proc = header.proc();
    if (proc == RpcHeader.Proc.MSG || proc == RpcHeader.Proc.MSGP) {
      return inline(header, buffer, offset + start, length - start, wireLength - start);
    }
    if (wireLength != start) {
      return Kind.OTHER;
    }
    if (proc != RpcHeader.Proc.NOMSG) {
      return proc == RpcHeader.Proc.ERROR ? Kind.ERROR : Kind.DONE;
    }
    if (header.readList().count() > 0) {
      return positionZeroBytes(header.readList()) >= 8 ? Kind.CALL : Kind.OTHER;
    }
    return header.replyChunk().totalLength() >= MIN_REPLY_BYTES ? Kind.REPLY : Kind.OTHER;
  }

  /** Tells whether a SEND says enough to be taken for RPC with nothing known of its connection. */
  static boolean standsAlone(Kind kind, RpcHeader header, int length) {
    return switch (kind) {
      case CALL -> true;
      case REPLY -> header.credits() != 0; // RFC 8166 3.3.1: a grant is never zero
      case ERROR -> header.error() == RpcHeader.ERR_VERS && refusesSensibly(header);
      case CUT_AFTER_LISTS ->
          header.hasChunks() && header.credits() != 0 && length >= header.encodedLength() + 4;
      case DONE, CUT_IN_LISTS, OTHER -> false;
    };
  }

  /** Tells whether what is there of a chunk's content starts as the header promised. */
  static boolean isBodyOf(int xid, boolean isCall, MemorySegment body, int length) {
    return length < 8
        || (BigEndian.i32(body, 0) == xid && BigEndian.i32(body, 4) == (isCall ? CALL : REPLY));
  }

  private static Kind inline(
      RpcHeader header, MemorySegment buffer, long at, int length, int wireLength) {
    Segments reads = header.readList();
    if (length >= 4 && BigEndian.i32(buffer, at) != header.xid()) {
      return Kind.OTHER;
    }
    if (reads.count() > 0) {
      long lead = Math.min(length, firstPosition(reads));
      boolean isCall =
          wireLength >= 4
              && firstPosition(reads) > 0
              && (lead < 8 || BigEndian.i32(buffer, at + 4) == CALL)
              && (lead < 12 || BigEndian.i32(buffer, at + 8) == RPC_VERSION);
      return isCall ? Kind.CALL : Kind.OTHER;
    }
    if (length < 8) {
      return wireLength >= MIN_REPLY_BYTES ? Kind.CUT_AFTER_LISTS : Kind.OTHER;
    }
    int type = BigEndian.i32(buffer, at + 4);
    if (type == CALL && wireLength >= MIN_CALL_BYTES) {
      return length < 12 || BigEndian.i32(buffer, at + 8) == RPC_VERSION ? Kind.CALL : Kind.OTHER;
    }
    boolean acceptedOrDenied = length < 12 || BigEndian.u32(buffer, at + 8) <= 1;
    return type == REPLY && acceptedOrDenied && wireLength >= MIN_REPLY_BYTES
        ? Kind.REPLY
        : Kind.OTHER;
  }

  /** Returns how many bytes of a call precede its first read chunk. */
  static long firstPosition(Segments reads) {
    long first = Long.MAX_VALUE;
    for (int i = 0; i < reads.count(); i++) {
      first = Math.min(first, reads.position(i));
    }
    return first;
  }

  private static long positionZeroBytes(Segments reads) {
    long bytes = 0;
    for (int i = 0; i < reads.count(); i++) {
      bytes += reads.position(i) == 0 ? reads.length(i) : 0;
    }
    return bytes;
  }

  private static boolean refusesSensibly(RpcHeader error) {
    int lowest = error.lowestVersion();
    int highest = error.highestVersion();
    return 1 <= lowest
        && lowest <= highest
        && highest <= 0xFF
        && (error.version() < lowest || error.version() > highest);
  }
}
