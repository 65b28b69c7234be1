package io.restitch.rdma.dapl;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.OptionalInt;

/**
 * A request, reply or rejection of the scm provider, which travels over TCP. Its RTU and disconnect
 * are four bytes each, which {@link ScmConnection} sends and receives.
 *
 * @param socket the sender's own end of the socket
 */
public record ScmMessage(
    int version,
    DaplOp op,
    DaplAddress source,
    ScmSocket socket,
    OptionalInt readsIn,
    OptionalInt mtuCode,
    Bytes privateData)
    implements DaplMessage {
  /** Checks that the version has exactly the fields that are present. */
  public ScmMessage {
    Fields.require(version, readsIn, mtuCode, privateData);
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
            ScmSocket.read(buffer, offset + layout.destinationOffset()),
            Fields.readsIn(buffer, offset),
            Fields.mtuCode(buffer, offset),
            Bytes.copyOf(buffer, offset + layout.headerLength(), privateLength)));
  }

  @Override
  public int encode(MemorySegment buffer, long offset, DaplLayout layout) {
    int length = Fields.write(this, buffer, offset, layout);
    socket.write(buffer, offset + layout.destinationOffset());
    privateData.copyTo(buffer, offset + layout.headerLength());
    return length;
  }

  /** Returns the rejection of this request: its own header, with another op and private data. */
  ScmMessage rejection(DaplOp op, Bytes privateData) {
    return new ScmMessage(version, op, source, socket, readsIn, mtuCode, privateData);
  }
}
