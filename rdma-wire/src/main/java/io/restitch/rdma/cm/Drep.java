package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/** Confirms a disconnect. */
public record Drep(int localCommId, int remoteCommId, Bytes privateData)
    implements CmMessage.OfConnection {

  /** Pads the private data. */
  public Drep {
    privateData = CmType.DREP.pad(privateData);
  }

  @Override
  public CmType type() {
    return CmType.DREP;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    return CmText.start(text, this);
  }

  static Drep read(MemorySegment buffer, long body) {
    return new Drep(
        i32(buffer, body), i32(buffer, body + 4), CmType.DREP.readPrivateData(buffer, body));
  }
}
