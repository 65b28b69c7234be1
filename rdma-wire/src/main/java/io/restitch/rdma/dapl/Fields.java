package io.restitch.rdma.dapl;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.value.Bytes;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The fields that both forms of the message share, and the version at which each one appears. */
final class Fields {
  static final int READS_SINCE = 7;
  static final int WIDE_PORTS_SINCE = 8;
  static final int MTU_SINCE = 9;

  /** The bytes up to the end of the private data length, which say how long a message is. */
  static final int PREFIX_LENGTH = 18;

  private static final int OP = 2;
  private static final int PRIVATE_DATA_LENGTH = 16;
  private static final int READS_IN = 28;
  private static final int MTU = 32;

  private static final OptionalInt[] BYTE_VALUES = new OptionalInt[256];

  static {
    Arrays.setAll(BYTE_VALUES, OptionalInt::of);
  }

  private Fields() {}

  static int version(MemorySegment buffer, long offset) {
    return BigEndian.u16(buffer, offset);
  }

  static @Nullable DaplOp op(MemorySegment buffer, long offset) {
    return DaplOp.of(BigEndian.u16(buffer, offset + OP));
  }

  static int privateDataLength(MemorySegment buffer, long offset) {
    return BigEndian.u16(buffer, offset + PRIVATE_DATA_LENGTH);
  }

  static OptionalInt readsIn(int version, MemorySegment buffer, long offset) {
    return since(READS_SINCE, version, BigEndian.u8(buffer, offset + READS_IN));
  }

  static OptionalInt mtuCode(int version, MemorySegment buffer, long offset) {
    return since(MTU_SINCE, version, BigEndian.u8(buffer, offset + MTU));
  }

  /** Returns a one-byte field if the version has it. */
  static OptionalInt since(int since, int version, int value) {
    return version >= since ? BYTE_VALUES[value] : OptionalInt.empty();
  }

  /** Returns what is wrong with the first {@link #PREFIX_LENGTH} bytes, or null if nothing is. */
  static @Nullable DaplRefusal checkPrefix(MemorySegment buffer, long offset, int length) {
    if (length < PREFIX_LENGTH) {
      return DaplRefusal.TRUNCATED;
    }
    int version = version(buffer, offset);
    if (version < DaplMessage.MIN_VERSION) {
      return DaplRefusal.VERSION_TOO_OLD;
    }
    if (op(buffer, offset) == null) {
      return DaplRefusal.UNKNOWN_OP;
    }
    boolean fits = privateDataLength(buffer, offset) <= DaplMessage.maxPrivateData(version);
    return fits ? null : DaplRefusal.PRIVATE_DATA_TOO_LONG;
  }

  /**
   * Writes the shared fields, and zeros in the rest of the header but for its two addresses. The
   * filler may come before or after the private data, so that must be written last.
   *
   * @return the length of the message
   */
  static int write(DaplMessage message, MemorySegment buffer, long offset, DaplLayout layout) {
    int version = message.version();
    if (!layout.suits(version)) {
      throw new IllegalArgumentException("version " + version + " has no layout " + layout);
    }
    int privateLength = message.privateData().length();
    int length = layout.headerLength() + privateLength;
    Objects.checkFromIndexSize(offset, length, buffer.byteSize());
    BigEndian.put64(buffer, offset, (long) start(version, message.op()) << 32);
    BigEndian.put64(buffer, offset + 8, 0);
    BigEndian.put64(buffer, offset + PRIVATE_DATA_LENGTH, (long) privateLength << 48);
    BigEndian.put64(buffer, offset + READS_IN - 4, (long) message.readsIn().orElse(0) << 24);
    BigEndian.put32(buffer, offset + MTU, message.mtuCode().orElse(0) << 24);
    long alternates = offset + layout.destinationOffset() + DaplAddress.LENGTH;
    for (int at = 0; at < 2 * DaplAddress.LENGTH; at += Long.BYTES) {
      BigEndian.put64(buffer, alternates + at, 0);
    }
    if (layout.headerLength() > layout.fieldsLength()) {
      BigEndian.put16(buffer, offset + layout.fieldsLength(), 0);
      BigEndian.put16(buffer, offset + length - 2, 0);
    }
    return length;
  }

  /** Returns the first four bytes of a message, which are all of an scm RTU. */
  static int start(int version, DaplOp op) {
    return version << 16 | op.code();
  }

  /** Throws unless the version has exactly these fields, and room for the private data. */
  static void require(int version, OptionalInt readsIn, OptionalInt mtuCode, Bytes privateData) {
    Arguments.within("version", version, DaplMessage.MIN_VERSION, 0xFFFF);
    require("readsIn", readsIn, READS_SINCE, version);
    require("mtuCode", mtuCode, MTU_SINCE, version);
    Arguments.within("privateData", privateData.length(), 0, DaplMessage.maxPrivateData(version));
  }

  static void require(String name, OptionalInt field, int since, int version) {
    if (field.isPresent() != (version >= since)) {
      throw new IllegalArgumentException(
          name + " is there from version " + since + ", but is " + field + " in " + version);
    }
    Arguments.within(name, field.orElse(0), 0, 0xFF);
  }
}
