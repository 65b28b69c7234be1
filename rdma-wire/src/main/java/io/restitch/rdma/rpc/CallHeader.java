package io.restitch.rdma.rpc;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;

/** What a call asks for, from its RPC header (RFC 5531). */
final class CallHeader {
  private static final int RPCSEC_GSS = 6;
  private static final int GSS_SERVICE_NONE = 1;

  boolean known;
  int program;
  int version;
  int number;

  /** Whether RPCSEC_GSS wraps the results, so that no binding can read them. */
  boolean sealed;

  /** Reads as much of a call as is there. */
  void read(MemorySegment call, long offset, long length) {
    known = length >= 24;
    if (known) {
      program = BigEndian.i32(call, offset + 12);
      version = BigEndian.i32(call, offset + 16);
      number = BigEndian.i32(call, offset + 20);
      sealed =
          length >= 48
              && BigEndian.i32(call, offset + 24) == RPCSEC_GSS
              && BigEndian.i32(call, offset + 44) != GSS_SERVICE_NONE;
    }
  }

  void set(CallHeader other) {
    known = other.known;
    program = other.program;
    version = other.version;
    number = other.number;
    sealed = other.sealed;
  }

  boolean agreesWith(CallHeader other) {
    return known
        && other.known
        && program == other.program
        && version == other.version
        && number == other.number
        && sealed == other.sealed;
  }
}
