package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.i64;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.bytes.BigEndian.put64;
import static io.restitch.rdma.bytes.BigEndian.u16;
import static io.restitch.rdma.cm.Bits.fits;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/** Service id resolution: asks for the UD queue pair of a service, without connecting. */
public record SidrReq(int requestId, int pkey, ServiceId serviceId, Bytes privateData)
    implements CmMessage.ForService {

  /** Checks that each field fits its place, and pads the private data. */
  public SidrReq {
    fits("pkey", pkey, 16);
    privateData = CmType.SIDR_REQ.pad(privateData);
  }

  @Override
  public CmType type() {
    return CmType.SIDR_REQ;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    return CmText.service(CmText.hex(text, "SIDR_REQ request=", requestId), serviceId, ipHeader());
  }

  static SidrReq read(MemorySegment buffer, long body) {
    return new SidrReq(
        i32(buffer, body),
        u16(buffer, body + 4),
        new ServiceId(i64(buffer, body + 8)),
        CmType.SIDR_REQ.readPrivateData(buffer, body));
  }

  void write(MemorySegment buffer, long body) {
    put32(buffer, body, requestId);
    put32(buffer, body + 4, pkey << 16);
    put64(buffer, body + 8, serviceId.value());
  }
}
