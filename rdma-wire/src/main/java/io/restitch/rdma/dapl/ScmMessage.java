package io.restitch.rdma.dapl;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.Gid;
import java.lang.foreign.MemorySegment;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A request, reply or rejection of the scm provider, which travels over TCP. Its RTU and disconnect
 * are four bytes each, which {@link ScmConnection} sends and receives.
 *
 * @param socketAddress the sender's own end of the socket, if it is IPv4
 */
public record ScmMessage(
    int version,
    DaplOp op,
    DaplAddress source,
    Optional<InetSocketAddress> socketAddress,
    OptionalInt readsIn,
    OptionalInt mtuCode,
    Bytes privateData)
    implements DaplMessage {
  /** AF_INET is in the sender's byte order. It is written as a little-endian host would. */
  private static final int AF_INET_LITTLE = 0x0200;

  private static final int AF_INET_BIG = 0x0002;

  /** Checks that the version has exactly the fields that are present. */
  public ScmMessage {
    Fields.require(version, readsIn, mtuCode, privateData);
    if (socketAddress.isPresent() && !(socketAddress.get().getAddress() instanceof Inet4Address)) {
      throw new IllegalArgumentException("socketAddress must be IPv4: " + socketAddress.get());
    }
  }

  /** Reads a message in the usual layout of its version. */
  public static DaplResult<ScmMessage> decode(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    return length < Fields.PREFIX_LENGTH
        ? new DaplResult.Refused<>(DaplRefusal.TRUNCATED)
        : decode(buffer, offset, length, DaplLayout.of(Fields.version(buffer, offset)));
  }

  /** Reads a message in a given layout. Bytes after its end are left alone. */
  public static DaplResult<ScmMessage> decode(
      MemorySegment buffer, long offset, int length, DaplLayout layout) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    DaplRefusal refusal = Fields.checkPrefix(buffer, offset, length);
    if (refusal != null) {
      return new DaplResult.Refused<>(refusal);
    }
    int privateLength = Fields.privateDataLength(buffer, offset);
    if (length < layout.headerLength() + privateLength) {
      return new DaplResult.Refused<>(DaplRefusal.TRUNCATED);
    }
    return new DaplResult.Ok<>(
        new ScmMessage(
            Fields.version(buffer, offset),
            Objects.requireNonNull(Fields.op(buffer, offset)),
            DaplAddress.read(buffer, offset + layout.sourceOffset()),
            readSocketAddress(buffer, offset + layout.destinationOffset()),
            Fields.readsIn(buffer, offset),
            Fields.mtuCode(buffer, offset),
            Bytes.copyOf(buffer, offset + layout.headerLength(), privateLength)));
  }

  @Override
  public int encode(MemorySegment buffer, long offset, DaplLayout layout) {
    int length = Fields.write(this, buffer, offset, layout);
    if (socketAddress.isPresent()) {
      long at = offset + layout.destinationOffset();
      BigEndian.put16(buffer, at, AF_INET_LITTLE);
      BigEndian.put16(buffer, at + 2, socketAddress.get().getPort());
      BigEndian.put32(buffer, at + 4, (int) Gid.of(socketAddress.get().getAddress()).low());
    }
    privateData.copyTo(buffer, offset + layout.headerLength());
    return length;
  }

  /** Returns the rejection of this request: its own header, with another op and private data. */
  ScmMessage rejection(DaplOp op, Bytes privateData) {
    return new ScmMessage(version, op, source, socketAddress, readsIn, mtuCode, privateData);
  }

  private static Optional<InetSocketAddress> readSocketAddress(MemorySegment buffer, long at) {
    int family = BigEndian.u16(buffer, at);
    if (family != AF_INET_LITTLE && family != AF_INET_BIG) {
      return Optional.empty();
    }
    Gid host = Gid.ofIpv4(BigEndian.i32(buffer, at + 4));
    return Optional.of(new InetSocketAddress(host.toInetAddress(), BigEndian.u16(buffer, at + 2)));
  }
}
