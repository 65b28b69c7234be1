package io.restitch.examples.rdmadump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.security.MessageDigest;
import java.util.HexFormat;

/** A reusable view of a message's bytes, read in pieces so that no message is held twice. */
final class Payload {
  private final byte[] piece = new byte[16 * 1024];
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private int length;
  private long wireLength;

  /** Aims at the first {@code length} bytes of a message that had {@code wireLength}. */
  Payload wrap(MemorySegment buffer, long offset, int length, long wireLength) {
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    this.wireLength = wireLength;
    return this;
  }

  int length() {
    return length;
  }

  long wireLength() {
    return wireLength;
  }

  boolean isCut() {
    return length < wireLength;
  }

  void writeTo(OutputStream out) throws IOException {
    for (int from = 0; from < length; from += piece.length) {
      out.write(piece, 0, load(from));
    }
  }

  void writeHexTo(Output out) {
    for (int from = 0; from < length; from += piece.length) {
      byte[] hex = HexFormat.of().formatHex(piece, 0, load(from)).getBytes(ISO_8859_1);
      out.write(hex, 0, hex.length);
    }
  }

  void update(MessageDigest digest) {
    for (int from = 0; from < length; from += piece.length) {
      digest.update(piece, 0, load(from));
    }
  }

  /** Loads the piece that starts at byte {@code from}, and returns its length. */
  private int load(int from) {
    int count = Math.min(piece.length, length - from);
    MemorySegment.copy(buffer, ValueLayout.JAVA_BYTE, offset + from, piece, 0, count);
    return count;
  }
}
