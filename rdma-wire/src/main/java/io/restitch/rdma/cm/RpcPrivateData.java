package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.bytes.BigEndian.put8;
import static io.restitch.rdma.bytes.BigEndian.u8;
import static io.restitch.rdma.cm.Bits.bit;
import static io.restitch.rdma.cm.Bits.flag;

import io.restitch.rdma.value.Bytes;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * What one side of an RPC-over-RDMA connection announces in its REQ or REP (RFC 8797).
 *
 * @param remoteInvalidation whether it accepts SEND with Invalidate
 * @param sendBytes the most that it sends inline: a multiple of 1024, up to 256 KiB
 * @param receiveBytes the most that it receives inline, likewise
 */
public record RpcPrivateData(boolean remoteInvalidation, int sendBytes, int receiveBytes) {
  /** The encoded length. */
  public static final int LENGTH = 8;

  /** What holds for a side that announces nothing. */
  public static final RpcPrivateData DEFAULT = new RpcPrivateData(false, 1024, 1024);

  private static final int MAGIC = 0xF6AB0E18;
  private static final int VERSION = 1;
  private static final int UNIT = 1024;

  /** Checks that the sizes can be encoded. */
  public RpcPrivateData {
    requireSize("sendBytes", sendBytes);
    requireSize("receiveBytes", receiveBytes);
  }

  /** Finds the block at any offset, since other layers may put their own data before it. */
  public static Optional<RpcPrivateData> find(Bytes privateData) {
    MemorySegment buffer = privateData.toSegment();
    for (int at = 0; at <= privateData.length() - LENGTH; at++) {
      if (i32(buffer, at) == MAGIC && u8(buffer, at + 4) == VERSION) {
        return Optional.of(
            new RpcPrivateData(
                flag(u8(buffer, at + 5), 0),
                (u8(buffer, at + 6) + 1) * UNIT,
                (u8(buffer, at + 7) + 1) * UNIT));
      }
    }
    return Optional.empty();
  }

  /** Returns the block's bytes. */
  public Bytes encode() {
    var buffer = MemorySegment.ofArray(new byte[LENGTH]);
    put32(buffer, 0, MAGIC);
    put8(buffer, 4, VERSION);
    put8(buffer, 5, bit(remoteInvalidation, 0));
    put8(buffer, 6, sendBytes / UNIT - 1);
    put8(buffer, 7, receiveBytes / UNIT - 1);
    return Bytes.copyOf(buffer, 0, LENGTH);
  }

  /** Returns the inline threshold from this side to {@code receiver}. */
  public int inlineBytesTo(RpcPrivateData receiver) {
    return Math.min(sendBytes, receiver.receiveBytes);
  }

  /** Prints the block, as in {@code rpcSend=4096 rpcReceive=4096 rpcInvalidate}. */
  public StringBuilder appendTo(StringBuilder text) {
    text.append("rpcSend=").append(sendBytes).append(" rpcReceive=").append(receiveBytes);
    return remoteInvalidation ? text.append(" rpcInvalidate") : text;
  }

  private static void requireSize(String name, int bytes) {
    if (Arguments.within(name, bytes, UNIT, 256 * UNIT) % UNIT != 0) {
      throw new IllegalArgumentException(name + " must be a multiple of 1024: " + bytes);
    }
  }
}
