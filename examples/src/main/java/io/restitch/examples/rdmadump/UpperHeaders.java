package io.restitch.examples.rdmadump;

import io.restitch.rdma.cm.CmMad;
import io.restitch.rdma.ipoib.IpoibPacket;
import io.restitch.rdma.mad.MadPrinter;
import io.restitch.rdma.rpc.RpcHeader;
import io.restitch.rdma.transport.MessageKind;
import io.restitch.rdma.transport.Operation;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.Service;
import io.restitch.rdma.ud.Neth;
import io.restitch.rdma.ud.UdTrace;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Offers one packet's payload to the views of the upper protocols, and keeps what one prints. */
final class UpperHeaders {
  private final StringBuilder description = new StringBuilder();
  private final MadPrinter mad = new MadPrinter();
  private final UdTrace ucx = new UdTrace();
  private final RpcHeader rpc = new RpcHeader();
  private final IpoibPacket ipoib = new IpoibPacket();

  /** Returns the name of the protocol that the payload starts with, or null for plain data. */
  @Nullable String describe(Packet packet) {
    Operation operation = packet.opcode().operation();
    if (operation.kind() != MessageKind.SEND || !operation.position().starts()) {
      return null;
    }
    description.setLength(0);
    MemorySegment buffer = packet.buffer();
    long offset = packet.payloadOffset();
    int length = packet.payloadLength();
    Service service = packet.opcode().service();
    if (service == Service.UD && packet.destQp() <= 1) {
      Optional<CmMad> cm = CmMad.decode(buffer, offset, length);
      if (cm.isPresent()) {
        cm.get().appendTo(description);
        return "cm";
      }
      mad.appendTo(description, buffer, offset, length);
      return "mad";
    }
    if (service == Service.UD && packet.deth().qkey() == Neth.QKEY) {
      ucx.appendTo(description.append("UCX "), buffer, offset, length, packet.payloadWireLength());
      return "ucx";
    }
    if (service == Service.RC
        && rpc.wrapIfRpc(buffer, offset, length, packet.payloadWireLength())) {
      rpc.appendTo(description.append("RPC/RDMA "));
      return "rpc";
    }
    if (ipoib.wrap(buffer, offset, length)) {
      ipoib.appendTo(description);
      return "ipoib";
    }
    return null;
  }

  /** Returns the headers that {@link #describe} last found. */
  CharSequence description() {
    return description;
  }
}
