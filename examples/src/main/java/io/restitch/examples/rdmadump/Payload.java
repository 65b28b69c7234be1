package io.restitch.examples.rdmadump;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A reusable view of a message's bytes, read in pieces so that no message is held twice. */
final class Payload {
  private final byte[] piece = new byte[16 * 1024];
  private final byte[] hex = new byte[2 * piece.length];
  private final StringBuilder digest = new StringBuilder();
  private @Nullable MessageDigest sha256;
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
      out.write(hex, 0, toHex(load(from)));
    }
  }

  /** Returns the SHA-256 in hex, which is valid until the next call. */
  CharSequence sha256() {
    try {
      if (sha256 == null) {
        sha256 = MessageDigest.getInstance("SHA-256");
      }
      for (int from = 0; from < length; from += piece.length) {
        sha256.update(piece, 0, load(from));
      }
      int count = toHex(sha256.digest(piece, 0, piece.length));
      digest.setLength(0);
      for (int i = 0; i < count; i++) {
        digest.append((char) hex[i]);
      }
      return digest;
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every Java platform has SHA-256", e);
    }
  }

  /** Spells the first bytes of the piece in hex, and returns the number of digits. */
  private int toHex(int count) {
    for (int i = 0; i < count; i++) {
      hex[2 * i] = (byte) HexFormat.of().toHighHexDigit(piece[i]);
      hex[2 * i + 1] = (byte) HexFormat.of().toLowHexDigit(piece[i]);
    }
    return 2 * count;
  }

  /** Loads the piece that starts at byte {@code from}, and returns its length. */
  private int load(int from) {
    int count = Math.min(piece.length, length - from);
    MemorySegment.copy(buffer, ValueLayout.JAVA_BYTE, offset + from, piece, 0, count);
    return count;
  }
}
