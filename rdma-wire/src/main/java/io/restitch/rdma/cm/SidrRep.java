package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.i64;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.bytes.BigEndian.put64;
import static io.restitch.rdma.cm.Bits.bits;
import static io.restitch.rdma.cm.Bits.fits;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * Answers a {@link SidrReq}.
 *
 * @param status 0 if the queue pair and Q_Key are valid
 * @param vendorId the vendor for enhanced connection establishment, or 0
 * @param infoLength how many bytes of {@code info} count
 * @param info additional information, padded to 72 bytes
 */
public record SidrRep(
    int requestId,
    int status,
    ServiceId serviceId,
    int qp,
    int qkey,
    int vendorId,
    int infoLength,
    Bytes info,
    Bytes privateData)
    implements CmMessage {
  private static final int INFO_LENGTH = 72;
  private static final String[] STATUSES = {
    "success", "unsupported-service", "rejected", "no-qp", "redirect", "unsupported-version"
  };

  /** Checks that each field fits its place, and pads the private data. */
  public SidrRep {
    fits("status", status, 8);
    fits("qp", qp, 24);
    fits("vendorId", vendorId, 24);
    fits("infoLength", infoLength, 8);
    info = info.paddedTo(INFO_LENGTH);
    privateData = CmType.SIDR_REP.pad(privateData);
  }

  @Override
  public CmType type() {
    return CmType.SIDR_REP;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    CmText.hex(text, "SIDR_REP request=", requestId);
    CmText.name(text, " status=", status, STATUSES);
    serviceId.appendTo(text.append(" service="));
    return CmText.hex(text.append(" qp=").append(qp), " qkey=", qkey);
  }

  static SidrRep read(MemorySegment buffer, long body) {
    int statusWord = i32(buffer, body + 4);
    int qpWord = i32(buffer, body + 8);
    return new SidrRep(
        i32(buffer, body),
        statusWord >>> 24,
        new ServiceId(i64(buffer, body + 12)),
        qpWord >>> 8,
        i32(buffer, body + 20),
        (bits(statusWord, 0, 16) << 8) | bits(qpWord, 0, 8),
        bits(statusWord, 16, 8),
        Bytes.copyOf(buffer, body + 24, INFO_LENGTH),
        CmType.SIDR_REP.readPrivateData(buffer, body));
  }

  void write(MemorySegment buffer, long body) {
    put32(buffer, body, requestId);
    put32(buffer, body + 4, (status << 24) | (infoLength << 16) | (vendorId >>> 8));
    put32(buffer, body + 8, (qp << 8) | bits(vendorId, 0, 8));
    put64(buffer, body + 12, serviceId.value());
    put32(buffer, body + 20, qkey);
    info.copyTo(buffer, body + 24);
  }
}
