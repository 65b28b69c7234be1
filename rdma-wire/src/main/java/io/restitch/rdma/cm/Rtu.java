package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/** Ready to use: the active side completes the handshake. */
public record Rtu(int localCommId, int remoteCommId, Bytes privateData)
    implements CmMessage.OfConnection {

  /** Pads the private data. */
  public Rtu {
    privateData = CmType.RTU.pad(privateData);
  }

  @Override
  public CmType type() {
    return CmType.RTU;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    return CmText.start(text, this);
  }

  static Rtu read(MemorySegment buffer, long body) {
    return new Rtu(
        i32(buffer, body), i32(buffer, body + 4), CmType.RTU.readPrivateData(buffer, body));
  }
}
