package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.cm.Bits.fits;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * Asks to disconnect. Either side may send it.
 *
 * @param remoteQp the recipient's queue pair
 */
public record Dreq(int localCommId, int remoteCommId, int remoteQp, Bytes privateData)
    implements CmMessage.OfConnection {

  /** Checks that each field fits its place, and pads the private data. */
  public Dreq {
    fits("remoteQp", remoteQp, 24);
    privateData = CmType.DREQ.pad(privateData);
  }

  @Override
  public CmType type() {
    return CmType.DREQ;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    return CmText.start(text, this).append(" qp=").append(remoteQp);
  }

  static Dreq read(MemorySegment buffer, long body) {
    return new Dreq(
        i32(buffer, body),
        i32(buffer, body + 4),
        i32(buffer, body + 8) >>> 8,
        CmType.DREQ.readPrivateData(buffer, body));
  }

  void write(MemorySegment buffer, long body) {
    put32(buffer, body + 8, remoteQp << 8);
  }
}
