package io.restitch.rdma.dapl;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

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
    return read(buffer, offset, length, null);
  }

  /**
   * Reads a message in a given layout, or in its usual one if its version has no such layout. Bytes
   * after its end are left alone.
   */
  public static DaplResult<ScmMessage> decode(
      MemorySegment buffer, long offset, int length, DaplLayout layout) {
    return read(buffer, offset, length, layout);
  }

  private static DaplResult<ScmMessage> read(
      MemorySegment buffer, long offset, int length, @Nullable DaplLayout given) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    DaplRefusal refusal = Fields.checkPrefix(buffer, offset, length);
    if (refusal != null) {
      return new DaplResult.Refused<>(refusal);
    }
    int version = Fields.version(buffer, offset);
    DaplLayout layout = given != null && given.suits(version) ? given : DaplLayout.of(version);
    int privateLength = Fields.privateDataLength(buffer, offset);
    if (length < layout.headerLength() + privateLength) {
      return new DaplResult.Refused<>(DaplRefusal.TRUNCATED);
    }
    // The parts come first: stores into the newest object need no garbage collector's barrier.
    DaplOp op = Objects.requireNonNull(Fields.op(buffer, offset));
    OptionalInt readsIn = Fields.readsIn(version, buffer, offset);
    OptionalInt mtuCode = Fields.mtuCode(version, buffer, offset);
    DaplAddress source = DaplAddress.read(buffer, offset + layout.sourceOffset());
    ScmSocket socket = ScmSocket.read(buffer, offset + layout.destinationOffset());
    Bytes privateData = Bytes.copyOf(buffer, offset + layout.headerLength(), privateLength);
    var message = new ScmMessage(version, op, source, socket, readsIn, mtuCode, privateData);
    return new DaplResult.Ok<>(message);
  }

  @Override
  public int encode(MemorySegment buffer, long offset, DaplLayout layout) {
    int length = Fields.write(this, buffer, offset, layout);
    source.write(buffer, offset + layout.sourceOffset());
    socket.write(buffer, offset + layout.destinationOffset());
    privateData.copyTo(buffer, offset + layout.headerLength());
    return length;
  }

  /** Returns the rejection of this request: its own header, with another op and private data. */
  ScmMessage rejection(DaplOp op, Bytes privateData) {
    return new ScmMessage(version, op, source, socket, readsIn, mtuCode, privateData);
  }
}
