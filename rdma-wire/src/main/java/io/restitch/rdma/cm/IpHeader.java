package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.bytes.BigEndian.u16;
import static io.restitch.rdma.bytes.BigEndian.u8;
import static io.restitch.rdma.cm.Bits.fits;

import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.Gid;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * The addresses that the RDMA IP CM puts before the private data of a REQ or SIDR_REQ. The
 * destination port is in the {@link ServiceId}.
 *
 * @param ipVersion 4 or 6
 */
public record IpHeader(int ipVersion, Gid source, int sourcePort, Gid destination) {
  /** The encoded length. */
  public static final int LENGTH = 36;

  private static final int SOURCE = 4;
  private static final int DESTINATION = 20;

  /** Checks that the version suits the addresses. */
  public IpHeader {
    fits("sourcePort", sourcePort, 16);
    if (ipVersion != 6 && !(ipVersion == 4 && source.isIpv4() && destination.isIpv4())) {
      throw new IllegalArgumentException(
          "ipVersion " + ipVersion + " does not suit " + source + " and " + destination);
    }
  }

  /** Creates a header of version 4 if both addresses are IPv4, and otherwise of version 6. */
  public IpHeader(Gid source, int sourcePort, Gid destination) {
    this(source.isIpv4() && destination.isIpv4() ? 4 : 6, source, sourcePort, destination);
  }

  /** Reads the start of some private data. Native InfiniBand addressing has no header there. */
  public static Optional<IpHeader> decode(Bytes privateData) {
    MemorySegment buffer = privateData.toSegment();
    if (buffer.byteSize() < LENGTH || u8(buffer, 0) != 0) {
      return Optional.empty();
    }
    int ipVersion = u8(buffer, 1) >>> 4;
    if (ipVersion != 4 && ipVersion != 6) {
      return Optional.empty();
    }
    return Optional.of(
        new IpHeader(
            ipVersion,
            read(buffer, SOURCE, ipVersion),
            u16(buffer, 2),
            read(buffer, DESTINATION, ipVersion)));
  }

  /** Returns private data made of this header and the application's bytes. */
  public Bytes followedBy(Bytes applicationData) {
    byte[] bytes = new byte[LENGTH + applicationData.length()];
    var buffer = MemorySegment.ofArray(bytes);
    put32(buffer, 0, (ipVersion << 20) | sourcePort);
    write(source, buffer, SOURCE);
    write(destination, buffer, DESTINATION);
    applicationData.copyTo(buffer, LENGTH);
    return Bytes.of(bytes);
  }

  /** Prints the header, as in {@code from=192.0.2.1 port=51234 to=192.0.2.2}. */
  public StringBuilder appendTo(StringBuilder text) {
    source.appendTo(text.append("from=")).append(" port=").append(sourcePort);
    return destination.appendTo(text.append(" to="));
  }

  private static Gid read(MemorySegment buffer, int offset, int ipVersion) {
    return ipVersion == 4 ? Gid.ofIpv4(i32(buffer, offset + 12)) : Gid.read(buffer, offset);
  }

  private void write(Gid address, MemorySegment buffer, int offset) {
    if (ipVersion == 4) {
      // Twelve zeros come first, not the ::ffff: of a GID.
      put32(buffer, offset + 12, (int) address.low());
    } else {
      address.write(buffer, offset);
    }
  }
}
