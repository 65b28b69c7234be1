package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.cm.Bits.bits;
import static io.restitch.rdma.cm.Bits.fits;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * Load alternate path: proposes a path for the connection to migrate to.
 *
 * @param remoteQp the recipient's queue pair
 */
public record Lap(
    int localCommId,
    int remoteCommId,
    int remoteQp,
    int remoteCmResponseTimeout,
    CmPath path,
    Bytes privateData)
    implements CmMessage.OfConnection {

  /** Checks that each field fits its place, and pads the private data. */
  public Lap {
    fits("remoteQp", remoteQp, 24);
    fits("remoteCmResponseTimeout", remoteCmResponseTimeout, 5);
    privateData = CmType.LAP.pad(privateData);
  }

  @Override
  public CmType type() {
    return CmType.LAP;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    CmText.start(text, this).append(" qp=").append(remoteQp);
    return path.appendTo(text.append(" path="));
  }

  static Lap read(MemorySegment buffer, long body) {
    int word = i32(buffer, body + 12);
    return new Lap(
        i32(buffer, body),
        i32(buffer, body + 4),
        word >>> 8,
        bits(word, 3, 5),
        CmPath.read(buffer, body + 20, CmPath.Order.LAP),
        CmType.LAP.readPrivateData(buffer, body));
  }

  void write(MemorySegment buffer, long body) {
    put32(buffer, body + 8, 0);
    put32(buffer, body + 12, (remoteQp << 8) | (remoteCmResponseTimeout << 3));
    put32(buffer, body + 16, 0);
    path.write(buffer, body + 20, CmPath.Order.LAP, 0);
  }
}
