package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.put16;
import static io.restitch.rdma.bytes.BigEndian.u8;
import static io.restitch.rdma.cm.Bits.fits;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * Acknowledges a message, and asks for more time to answer it.
 *
 * @param messageAcknowledged 0 for a REQ, 1 for a REP, 2 for a LAP
 * @param serviceTimeout how long the answer may take
 */
public record Mra(
    int localCommId,
    int remoteCommId,
    int messageAcknowledged,
    int serviceTimeout,
    Bytes privateData)
    implements CmMessage.OfConnection {

  /** Checks that each field fits its place, and pads the private data. */
  public Mra {
    fits("messageAcknowledged", messageAcknowledged, 2);
    fits("serviceTimeout", serviceTimeout, 5);
    privateData = CmType.MRA.pad(privateData);
  }

  @Override
  public CmType type() {
    return CmType.MRA;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    CmText.step(CmText.start(text, this), messageAcknowledged);
    return text.append(" timeout=").append(serviceTimeout);
  }

  static Mra read(MemorySegment buffer, long body) {
    return new Mra(
        i32(buffer, body),
        i32(buffer, body + 4),
        u8(buffer, body + 8) >>> 6,
        u8(buffer, body + 9) >>> 3,
        CmType.MRA.readPrivateData(buffer, body));
  }

  void write(MemorySegment buffer, long body) {
    put16(buffer, body + 8, (messageAcknowledged << 14) | (serviceTimeout << 3));
  }
}
