package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.bytes.BigEndian.u8;
import static io.restitch.rdma.cm.Bits.fits;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * Answers a {@link Lap}.
 *
 * @param status 0 if the alternate path was loaded
 * @param infoLength how many bytes of {@code info} count
 * @param info additional information, padded to 72 bytes
 */
public record Apr(
    int localCommId, int remoteCommId, int status, int infoLength, Bytes info, Bytes privateData)
    implements CmMessage.OfConnection {
  private static final int INFO_LENGTH = 72;
  private static final String[] STATUSES = {
    "success",
    "bad-comm-id",
    "unsupported",
    "rejected",
    "redirect",
    "same-path",
    "bad-qp",
    "bad-lid",
    "bad-gid",
    "bad-flow-label",
    "bad-traffic-class",
    "bad-hop-limit",
    "bad-packet-rate",
    "bad-sl"
  };

  /** Checks that each field fits its place, and pads the private data. */
  public Apr {
    fits("status", status, 8);
    fits("infoLength", infoLength, 8);
    info = info.paddedTo(INFO_LENGTH);
    privateData = CmType.APR.pad(privateData);
  }

  @Override
  public CmType type() {
    return CmType.APR;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    return CmText.name(CmText.start(text, this), " status=", status, STATUSES);
  }

  static Apr read(MemorySegment buffer, long body) {
    return new Apr(
        i32(buffer, body),
        i32(buffer, body + 4),
        u8(buffer, body + 9),
        u8(buffer, body + 8),
        Bytes.copyOf(buffer, body + 12, INFO_LENGTH),
        CmType.APR.readPrivateData(buffer, body));
  }

  void write(MemorySegment buffer, long body) {
    put32(buffer, body + 8, (infoLength << 24) | (status << 16));
    info.copyTo(buffer, body + 12);
  }
}
