package io.restitch.rdma.dapl;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Bytes;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.OptionalInt;

/**
 * A message of the ucm provider: one UD datagram between the connection managers' queue pairs.
 *
 * @param from the sender
 * @param to the recipient
 * @param retransmissions how often the message was sent before; there from version 8
 */
public record UcmMessage(
    int version,
    DaplOp op,
    End from,
    End to,
    OptionalInt readsIn,
    OptionalInt retransmissions,
    OptionalInt mtuCode,
    Bytes privateData)
    implements DaplMessage {
  /** The Q_Key of every ucm datagram. */
  public static final int QKEY = 0x78654321;

  private static final int RETRANSMISSIONS = 31;

  /**
   * One end of a connection.
   *
   * @param port the connection qualifier: 16 bits, or 24 from version 8
   * @param cmQp the queue pair of that end's connection manager
   * @param id that end's number for the connection; 0 if unknown, and in {@link DaplLayout#EARLY}
   * @param family the address family, in the byte order of a little-endian host
   * @param serviceLevel the path's service level
   * @param address the data queue pair
   */
  public record End(int port, int cmQp, int id, int family, int serviceLevel, DaplAddress address) {
    /** Checks that each field fits its place. */
    public End {
      Arguments.within("port", port, 0, 0xFFFFFF);
      Arguments.within("family", family, 0, 0xFFFF);
      Arguments.within("serviceLevel", serviceLevel, 0, 0xFF);
    }
  }

  /** Where the fields of one end are. */
  private enum Place {
    FROM(4, 29, 8, 20),
    TO(6, 30, 12, 24);

    private static final int SERVICE_LEVEL = 26;

    private final int port;
    private final int portHigh;
    private final int cmQp;
    private final int id;

    Place(int port, int portHigh, int cmQp, int id) {
      this.port = port;
      this.portHigh = portHigh;
      this.cmQp = cmQp;
      this.id = id;
    }

    End read(int version, MemorySegment buffer, long offset, DaplLayout layout) {
      long address = offset + address(layout);
      int high = version >= Fields.WIDE_PORTS_SINCE ? BigEndian.u8(buffer, offset + portHigh) : 0;
      return new End(
          (high << 16) | BigEndian.u16(buffer, offset + port),
          BigEndian.i32(buffer, offset + cmQp),
          layout == DaplLayout.EARLY ? 0 : BigEndian.i32(buffer, offset + id),
          Character.reverseBytes((char) BigEndian.u16(buffer, address)),
          BigEndian.u8(buffer, address + SERVICE_LEVEL),
          DaplAddress.read(buffer, address));
    }

    void write(End end, MemorySegment buffer, long offset, DaplLayout layout) {
      long address = offset + address(layout);
      BigEndian.put16(buffer, offset + port, end.port);
      BigEndian.put8(buffer, offset + portHigh, end.port >> 16);
      BigEndian.put32(buffer, offset + cmQp, end.cmQp);
      BigEndian.put32(buffer, offset + id, layout == DaplLayout.EARLY ? 0 : end.id);
      end.address.write(buffer, address);
      BigEndian.put16(buffer, address, Character.reverseBytes((char) end.family));
      BigEndian.put8(buffer, address + SERVICE_LEVEL, end.serviceLevel);
    }

    private int address(DaplLayout layout) {
      return this == FROM ? layout.sourceOffset() : layout.destinationOffset();
    }
  }

  /** Checks that the version has exactly the fields that are present, and room for the ports. */
  public UcmMessage {
    Fields.require(version, readsIn, mtuCode, privateData);
    Fields.require("retransmissions", retransmissions, Fields.WIDE_PORTS_SINCE, version);
    if (version < Fields.WIDE_PORTS_SINCE) {
      Arguments.within("port", Math.max(from.port, to.port), 0, 0xFFFF);
    }
  }

  /** Reads one whole datagram. Its length tells the two layouts of version 6 apart. */
  public static DaplResult<UcmMessage> decode(MemorySegment buffer, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    DaplRefusal refusal = Fields.checkPrefix(buffer, offset, length);
    if (refusal != null) {
      return new DaplResult.Refused<>(refusal);
    }
    int version = Fields.version(buffer, offset);
    int privateLength = Fields.privateDataLength(buffer, offset);
    int headerLength = length - privateLength;
    boolean early = version == MIN_VERSION && headerLength == DaplLayout.EARLY.headerLength();
    DaplLayout layout = early ? DaplLayout.EARLY : DaplLayout.of(version);
    if (headerLength < layout.fieldsLength()) {
      return new DaplResult.Refused<>(DaplRefusal.TRUNCATED);
    }
    return new DaplResult.Ok<>(
        new UcmMessage(
            version,
            Objects.requireNonNull(Fields.op(buffer, offset)),
            Place.FROM.read(version, buffer, offset, layout),
            Place.TO.read(version, buffer, offset, layout),
            Fields.readsIn(version, buffer, offset),
            Fields.since(
                Fields.WIDE_PORTS_SINCE, version, BigEndian.u8(buffer, offset + RETRANSMISSIONS)),
            Fields.mtuCode(version, buffer, offset),
            Bytes.copyOf(buffer, offset + layout.fieldsLength(), privateLength)));
  }

  @Override
  public DaplAddress source() {
    return from.address;
  }

  @Override
  public int encode(MemorySegment buffer, long offset, DaplLayout layout) {
    int length = Fields.write(this, buffer, offset, layout);
    Place.FROM.write(from, buffer, offset, layout);
    Place.TO.write(to, buffer, offset, layout);
    BigEndian.put8(buffer, offset + RETRANSMISSIONS, retransmissions.orElse(0));
    // Unlike on a stream, the filler follows the private data.
    privateData.copyTo(buffer, offset + layout.fieldsLength());
    return length;
  }
}
