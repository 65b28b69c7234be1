package io.restitch.rdma.ud;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;

/**
 * Prints any UCX UD packet on one line of printable ASCII, with the field names of UCX's own log.
 * It reads nothing past the length given, and says so when a packet is malformed or cut.
 *
 * {@snippet :
 * new UdTrace().appendTo(line, buffer, offset, length); // dst 5 psn 1 apsn 0 r- am 3 len 64
 * }
 *
 * <p>An instance is reusable and belongs to one thread.
 */
public final class UdTrace {
  private final Neth neth = new Neth();
  private final PutHeader put = new PutHeader();
  private final ControlHeader control = new ControlHeader();
  private final ControlHeader2015 control2015 = new ControlHeader2015();
  private boolean rawNeth;
  private boolean assume2015;

  /** Creates a trace with both settings off. */
  public UdTrace() {}

  /** Ends each line with the neth's bytes, as in {@code NETH 05 00 00 1b 01 00 00 00}. */
  public UdTrace rawNeth(boolean rawNeth) {
    this.rawNeth = rawNeth;
    return this;
  }

  /**
   * Reads a 52-byte CREQ that fits both layouts in the 2015 one. No field tells them apart, and a
   * packet that fits only one is always read in that.
   */
  public UdTrace assume2015(boolean assume2015) {
    this.assume2015 = assume2015;
    return this;
  }

  /** Prints a whole packet. */
  public StringBuilder appendTo(StringBuilder out, MemorySegment buffer, long offset, int length) {
    return appendTo(out, buffer, offset, length, length);
  }

  /** Prints a packet of {@code wireLength} bytes, of which only {@code length} were captured. */
  public StringBuilder appendTo(
      StringBuilder out, MemorySegment buffer, long offset, int length, int wireLength) {
    if (neth.wrap(buffer, offset, length)) {
      neth.appendTo(out).append(' ');
      appendBody(out, buffer, offset + Neth.LENGTH, length - Neth.LENGTH, wireLength - Neth.LENGTH);
    } else {
      appendUnread(out, "packet", length, wireLength);
    }
    if (rawNeth) {
      out.append(" NETH");
      for (int i = 0; i < Math.min(length, Neth.LENGTH); i++) {
        HexFormat.of().toHexDigits(out.append(' '), (byte) BigEndian.u8(buffer, offset + i));
      }
    }
    return out;
  }

  private void appendBody(
      StringBuilder out, MemorySegment buffer, long offset, int length, int wireLength) {
    switch (neth.kind()) {
      case ACTIVE_MESSAGE ->
          out.append("am ").append(neth.amId()).append(" len ").append(wireLength);
      case ACK -> {
        out.append(neth.nack() ? "NACK" : "ACK");
        if (wireLength > 0) {
          out.append(" with ").append(wireLength).append(" stray bytes");
        }
      }
      case PUT -> {
        if (length >= PutHeader.LENGTH && put.wrap(buffer, offset, wireLength)) {
          put.appendTo(out);
        } else {
          appendUnread(out, "PUT", length, wireLength);
        }
      }
      case CONTROL -> {
        boolean old = length == wireLength && control2015.wrap(buffer, offset, length);
        if (!(old && assume2015) && length == wireLength && control.wrap(buffer, offset, length)) {
          control.appendTo(out);
        } else if (old) {
          control2015.appendTo(out);
        } else {
          appendUnread(out, "CTL", length, wireLength);
        }
      }
    }
  }

  private static void appendUnread(StringBuilder out, String what, int length, int wireLength) {
    out.append(length < wireLength ? "cut " : "malformed ").append(what);
    out.append(" len ").append(wireLength);
  }
}
